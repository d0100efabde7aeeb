// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows which addresses are executable in each recorded process, while it is being recorded.
 *
 * Records reach the recorder out of order, since each CPU has its own ring. So they are first
 * noted, and are applied in the order of their times when a sample asks. Every record that is older
 * than a sample must be noted before that sample asks. All zeros knows no process.
 */
#pragma once

#include "base/map.h"
#include "data/sample.h"

struct code_range {
	u64 start, end;
};

/* Ascending, and apart from each other. */
typedef VECTOR(struct code_range) code_range_list;

struct process_code {
	code_range_list now;
	code_range_list before_exec; /* for samples that are older than `exec_time` */
	u64 exec_time;
	bool has_gone;
};

/* A mapping, a fork or an exec that has been noted but not applied. */
struct code_change {
	u64 time, serial;
	u32 type; /* of its record */
	u32 pid, parent_pid;
	struct code_range range;
};

DEFINE_MAP(code_by_pid, u32, struct process_code);

struct code_ranges {
	struct code_by_pid processes;
	VECTOR(struct code_change) pending;
	size_t applied; /* of those */
	u64 noted;
	bool is_sorted;
	size_t count_after_sweep;
};

void code_ranges__exit(struct code_ranges *code);

/* Ignores all records but executable mappings, forks and execs. */
void code_ranges__note(struct code_ranges *code, const struct record *record, u64 time);

/*
 * Returns the executable ranges of @pid at @time, and perhaps some that it mapped later. The list
 * is valid until the next call.
 */
const code_range_list *code_ranges__at(struct code_ranges *code, u32 pid, u64 time);

/* Call this between two rounds of draining the rings. It forgets processes that are long gone. */
void code_ranges__sweep(struct code_ranges *code);

static inline bool code_range_list__has(const code_range_list *ranges, u64 address)
{
	size_t before = PARTITION_POINT(i, ranges->count, ranges->items[i].start <= address);

	return before && address < ranges->items[before - 1].end;
}
