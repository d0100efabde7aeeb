// SPDX-License-Identifier: GPL-2.0-only
/*
 * One recording, ready to be questioned.
 *
 * Opening it makes one pass over the records. That counts them, notes where events were lost, cuts
 * the file into chunks for scan.h, and replays mmap, comm and fork into a history of the machine,
 * with which resolver.h places any sample without the samples being sorted. From then on the
 * session does not change, apart from its dsos, so threads share it freely.
 */
#pragma once

#include "base/progress.h"
#include "data/perf_data.h"
#include "session/stack_ends.h"
#include "symbol/dso.h"

struct session_options {
	const char *input;
	bool force;	      /* read a file that belongs to another user */
	unsigned int threads; /* 0: one for each CPU */
	bool needs_gaps;      /* placing losses in time costs a pass, so only then are they */
	struct symbol_options symbols;
	struct progress *progress; /* of each pass, or NULL */
};

struct event_totals {
	u64 samples; /* records: the members of a group that its leader samples have none */
	u64 lost_samples;
	u64 final_count; /* the counter's total, where our recorder saved it; else 0 */
};

struct session_totals {
	u64 records;
	u64 by_type[RECORD_TYPE_LIMIT];
	u64 lost; /* events that the kernel dropped, each counted once */
	u64 first_sample_time, last_sample_time;
	struct event_totals *by_event; /* by the evsel's index */
};

/* A time in which a ring was full, so that anything may have happened unseen. */
struct gap {
	u64 from, until;
};

struct session {
	struct perf_data *data;
	struct notes *notes;
	struct progress *progress;
	unsigned int threads;
	bool needs_gaps;
	bool has_told_of_stacks;
	struct session_totals totals;
	VECTOR(struct gap) gaps;    /* ascending, and apart from each other */
	struct machine *machine;    /* see machine.h */
	struct chunk_index *chunks; /* private to the scans */
};

MUST_CHECK struct error *session__open(const struct session_options *options, struct notes *notes,
				       struct session **opened);
void session__close(struct session **opened);

#define AUTO_SESSION GUARD(session__close) struct session

/* As stack_ends__tell(), but only for the first scan that walked any stacks. */
void session__tell_of_stacks(struct session *session, const struct stack_ends *ends);

/* Whether events may have been lost at any time from @from to @until. */
bool session__has_gap(const struct session *session, u64 from, u64 until);
