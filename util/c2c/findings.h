// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns the classifier's conflicts into *findings*. A finding is sharing that deserves a
 * programmer's attention, with the program's own names and a remedy. Conflicts with the same
 * verdict on the same object make one finding.
 */
#pragma once

#include "c2c/classifier.h"
#include "ui/view.h"

/* One thread's use of one member, from one source line. */
struct member_use {
	const char *member;
	u64 offset, size; /* of its first access, in the line */
	u64 tid;
	const char *comm;
	const char *access; /* "reads", "writes" and so on */
	const char *function, *source;
	struct code_ref code;
	u64 samples;
	double percent;
};

struct finding {
	enum verdict kind;
	const char *verdict;
	const char *object;
	VECTOR(const char *) members;
	u64 address, lines, threads;
	double percent;
	double stall_percent; /* the part of that which is evidence of cost */
	bool has_cost;
	const char *evidence; /* "stalls", "hitm" or "unproven" */
	const char *remedy;
	VECTOR(struct member_use) uses; /* costliest first */
};

/* The uses of one thread at one offset of one line. */
struct use_place {
	u64 subject, task;
};

DEFINE_MAP(names_by_use, struct use_place, const char *);

struct findings {
	const struct evidence *evidence;
	VECTOR(struct finding) list;   /* worst first */
	struct names_by_use use_names; /* "traffic.rx", if the evidence keeps stacks */
	struct namer *namer;
	struct interner texts;
};

/* @evidence must outlive @findings, which must outlive their view. */
void findings__init(struct findings *findings, const struct evidence *evidence);
void findings__exit(struct findings *findings);

/* The share of all false sharing that has evidence of cost. */
double findings__costly_percent(const struct findings *findings);

/* Why the recording can't show that there is no (further) sharing, or NULL if it can. */
const char *findings__doubt(const struct findings *findings);

/* Adds "findings", "conclusion" and "summary", and for timer samples "timer". */
void findings__view(const struct findings *findings, struct view *view);
