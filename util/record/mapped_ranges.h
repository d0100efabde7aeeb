// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows which addresses hold code or data in each recorded process, while it is being recorded.
 *
 * Records reach the recorder out of order, since each CPU has its own ring. So they are first
 * noted, and are applied in the order of their times when a sample asks. Every record that is older
 * than a sample must be noted before that sample asks. All zeros knows no process.
 */
#pragma once

#include "base/map.h"
#include "data/sample.h"

struct mapped_range {
	u64 start, end;
};

/* Ascending, and apart from each other. */
typedef VECTOR(struct mapped_range) mapped_range_list;

struct program_ranges {
	mapped_range_list code;
	mapped_range_list data; /* has only the mappings that the events ask the kernel for */
	u64 longest_data;	/* of those ranges */
};

struct process_ranges {
	struct program_ranges now;
	struct program_ranges before_exec; /* for samples that are older than `exec_time` */
	u64 exec_time;
	bool has_gone;
};

/* A mapping, a fork or an exec that has been noted but not applied. */
struct mapping_change {
	u64 time, serial;
	u32 type; /* of its record */
	u32 pid, parent_pid;
	bool is_code;
	struct mapped_range range;
};

DEFINE_MAP(ranges_by_pid, u32, struct process_ranges);

struct mapped_ranges {
	struct ranges_by_pid processes;
	VECTOR(struct mapping_change) pending;
	size_t applied; /* of those */
	u64 noted;
	bool is_sorted;
	size_t count_after_sweep;
};

void mapped_ranges__exit(struct mapped_ranges *mapped);

/* Ignores all records but mappings, forks and execs. */
void mapped_ranges__note(struct mapped_ranges *mapped, const struct record *record, u64 time);

/*
 * Returns the ranges of @pid at @time, and perhaps some that it mapped later. They are
 * valid until the next call.
 */
const struct program_ranges *mapped_ranges__at(struct mapped_ranges *mapped, u32 pid, u64 time);

/* Call this between two rounds of draining the rings. It forgets processes that are long gone. */
void mapped_ranges__sweep(struct mapped_ranges *mapped);

/* Returns the length of the range that has @address, or 0. */
static inline u64 mapped_range_list__length_at(const mapped_range_list *ranges, u64 address)
{
	size_t before = PARTITION_POINT(i, ranges->count, ranges->items[i].start <= address);
	const struct mapped_range *range = before ? &ranges->items[before - 1] : NULL;

	return range && address < range->end ? range->end - range->start : 0;
}

static inline bool mapped_range_list__has(const mapped_range_list *ranges, u64 address)
{
	return mapped_range_list__length_at(ranges, address);
}
