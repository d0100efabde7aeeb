// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *session* is one open recording: its events, its totals, and the history of its threads and
 * their memory.
 *
 * Opening it makes one pass over the records (first_pass.h). Afterwards scan.h visits the samples,
 * and resolver.h tells in which thread and binary any sample lies, without the samples being
 * sorted. An open session does not change, apart from its dsos, so threads share it freely.
 */
#pragma once

#include "base/progress.h"
#include "data/perf_data.h"
#include "symbol/dso.h"

struct session_options {
	const char *input;
	bool force;	      /* read a file that belongs to another user */
	unsigned int threads; /* 0: one for each CPU */
	bool needs_gaps;      /* find when events were lost, which costs another pass */
	bool sums_samples;    /* the scan will take sums, which saves a pass: see sample_sums.h */
	bool needs_stacks;    /* then there are sums only of a recording that has none */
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
	u64 first_time; /* of any record that has a time, or 0 */
	u64 last_time;	/* of any record, which is the best that is known of the recording's end */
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
	bool sums_samples;
	unsigned int threads;
	bool needs_gaps;
	struct session_totals totals;
	VECTOR(struct gap) gaps;    /* ascending, and apart from each other */
	struct machine *machine;    /* see machine.h */
	struct chunk_index *chunks; /* private to the scans */
};

MUST_CHECK struct error *session__open(const struct session_options *options, struct notes *notes,
				       struct session **opened);
void session__close(struct session **opened);

#define AUTO_SESSION GUARD(session__close) struct session

/* Whether events may have been lost at any time from @from to @until. */
bool session__has_gap(const struct session *session, u64 from, u64 until);
