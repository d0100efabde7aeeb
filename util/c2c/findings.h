// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns the classifier's conflicts into *findings*. A finding is sharing that deserves a
 * programmer's attention, with the program's own names and a remedy. Conflicts with the same
 * verdict on the same object make one finding.
 */
#pragma once

#include "c2c/conflicts.h"
#include "c2c/measurement.h"
#include "c2c/remedies.h"
#include "hists/hists.h"
#include "ui/view.h"

/* One thread's use of one member, from one source line. */
struct member_use {
	const char *member;
	u64 offset, size; /* of its first access, in the line */
	u64 tid;
	const char *comm;
	const char *access; /* "reads", "writes" and so on */
	const char *function, *source;
	struct source_line line; /* that `source` names */
	struct code_ref code;
	u64 samples;
	double percent;
};

/* The blocks of one size that one line allocated. */
struct finding_allocation {
	const char *function, *file, *source, *variable;
	u64 line, size, blocks;
	u64 address; /* of the first */
	struct code_ref code;
};

enum cost_evidence {
	COST_CONTRADICTED,
	COST_UNPROVEN,
	COST_STALLS,
	COST_HITMS,
	COST_MEASURED, /* although it has few stalls */
};

struct finding {
	enum verdict kind;
	const char *verdict;
	const char *object;
	VECTOR(const char *) members;
	u64 address, lines, threads;
	bool is_array;
	double percent;
	double stall_percent;	   /* the part of that which is evidence of cost */
	double late_stall_percent; /* the part of that which showed at a barrier after a store */
	enum cost_evidence cost;
	const char *evidence, *cost_text; /* the same as a word, and in full */
	struct remedy remedy;
	VECTOR(struct member_use) uses; /* costliest first */
	VECTOR(struct finding_allocation) allocations;
};

struct findings {
	struct evidence *evidence;
	struct measurement measurement;
	VECTOR(struct finding)
	list;			  /* worst first, and those that the measurement contradicts last */
	double scheduler_percent; /* of sharing within a task scheduler, which is no finding */
	struct hists stacks;	  /* if the evidence keeps them; a subject is a text's id */
	struct namer *namer;
	struct interner texts;
};

/*
 * @conflicts must be sealed, and may be reordered and split. @evidence must outlive @findings,
 * which must outlive their view.
 */
void findings__init(struct findings *findings, struct evidence *evidence,
		    struct conflicts *conflicts);
void findings__exit(struct findings *findings);

/* Fills in the object, the members, the uses and the allocations of @finding, and names @uses. */
void finding__describe(struct finding *finding, struct findings *findings,
		       struct object_namer *objects, named_use_list *uses);

static inline double findings__percent(const struct findings *findings, double cost)
{
	return 100 * cost / (double)MAX(findings->evidence->total_cost, 1);
}

/* What a share of the recording amounts to: CPU time for timer samples, and else HITMs. */
struct amount findings__amount(const struct findings *findings, double percent);

/* The number of findings that the measurement does not contradict. */
size_t findings__count_upheld(const struct findings *findings);

/* The share of all false sharing that has evidence of cost. */
double findings__costly_percent(const struct findings *findings);

/* Why the recording can't show that there is no (further) sharing, or NULL if it can. */
const char *findings__doubt(const struct findings *findings);

/* Adds "conclusion", and "summary" with the outcome and "unexamined" after it. */
void findings__add_conclusion(const struct findings *findings, struct view *view);
void findings__add_summary(const struct findings *findings, struct view *view);

/* Adds those two and "findings", and for timer samples "timer". */
void findings__view(const struct findings *findings, struct view *view);
