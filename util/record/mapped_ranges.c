// SPDX-License-Identifier: GPL-2.0-only
#include "record/mapped_ranges.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>

#include "data/side_band.h"

enum {
	FEWEST_TO_SWEEP = 1024
};

static void program_ranges__exit(struct program_ranges *ranges)
{
	vector__exit(&ranges->code);
	vector__exit(&ranges->data);
}

static void process_ranges__exit(struct process_ranges *process)
{
	program_ranges__exit(&process->now);
	program_ranges__exit(&process->before_exec);
}

void mapped_ranges__exit(struct mapped_ranges *mapped)
{
	map__for_each(process, &mapped->processes)
		process_ranges__exit(&process->value);
	ranges_by_pid__exit(&mapped->processes);
	vector__exit(&mapped->pending);
}

static bool decode_change(struct mapping_change *change, const struct record *record)
{
	struct mmap_record mapping;
	struct comm_record comm;
	struct task_record task;

	if (record->type == PERF_RECORD_MMAP2 && mmap_record__decode(&mapping, record)) {
		change->pid = mapping.pid;
		change->range =
			(struct mapped_range){ mapping.start, mapping.start + mapping.length };
		change->is_code = mapping.protection & PROT_EXEC;
		return mapping.protection != PROT_NONE;
	}
	if (record->type == PERF_RECORD_COMM && comm_record__decode(&comm, record)) {
		change->pid = comm.pid;
		return comm.is_exec;
	}
	if (record->type == PERF_RECORD_FORK && task_record__decode(&task, record)) {
		change->pid = task.pid;
		change->parent_pid = task.parent_pid;
		return task.pid != task.parent_pid && !(record->misc & PERF_RECORD_MISC_FORK_EXEC);
	}
	return false;
}

void mapped_ranges__note(struct mapped_ranges *mapped, const struct record *record, u64 time)
{
	struct mapping_change change = { time, mapped->noted++, .type = record->type };

	if (!decode_change(&change, record))
		return;
	vector__push(&mapped->pending, change);
	mapped->is_sorted = false;
}

/* Replaces the ranges that @range touches with their union, and returns its length. */
static u64 add_range(mapped_range_list *ranges, struct mapped_range range)
{
	size_t first = PARTITION_POINT(i, ranges->count, ranges->items[i].end < range.start);
	size_t past = PARTITION_POINT(i, ranges->count, ranges->items[i].start <= range.end);

	if (first < past) {
		range.start = MIN(range.start, ranges->items[first].start);
		range.end = MAX(range.end, ranges->items[past - 1].end);
	}
	vector__reserve(ranges, 1);
	memmove(ranges->items + first + 1, ranges->items + past,
		(ranges->count - past) * sizeof(range));
	ranges->items[first] = range;
	ranges->count += first + 1 - past;
	return range.end - range.start;
}

static void program_ranges__add(struct program_ranges *ranges, struct mapped_range range,
				bool is_code)
{
	u64 length = add_range(is_code ? &ranges->code : &ranges->data, range);

	if (!is_code)
		ranges->longest_data = MAX(ranges->longest_data, length);
}

static void program_ranges__copy(struct program_ranges *copy, const struct program_ranges *ranges)
{
	vector__for_each(range, &ranges->code)
		vector__push(&copy->code, *range);
	vector__for_each(range, &ranges->data)
		vector__push(&copy->data, *range);
	copy->longest_data = ranges->longest_data;
}

static void apply(struct mapped_ranges *mapped, const struct mapping_change *change)
{
	struct process_ranges *process = ranges_by_pid__at(&mapped->processes, change->pid);
	const struct process_ranges *parent =
		ranges_by_pid__find(&mapped->processes, change->parent_pid);

	if (change->type == PERF_RECORD_MMAP2) {
		program_ranges__add(&process->now, change->range, change->is_code);
		return;
	}

	/* After a fork, the earlier ranges are those of the last process with this pid. */
	program_ranges__exit(&process->before_exec);
	*process =
		(struct process_ranges){ .before_exec = process->now, .exec_time = change->time };
	if (change->type == PERF_RECORD_FORK && parent)
		program_ranges__copy(&process->now, &parent->now);
}

static int compare_changes(const void *left, const void *right)
{
	const struct mapping_change *a = left, *b = right;

	return ORDER_BY(COMPARE(a->time, b->time), COMPARE(a->serial, b->serial));
}

static void sort_pending(struct mapped_ranges *mapped)
{
	if (mapped->applied) {
		mapped->pending.count -= mapped->applied;
		memmove(mapped->pending.items, mapped->pending.items + mapped->applied,
			mapped->pending.count * sizeof(*mapped->pending.items));
		mapped->applied = 0;
	}
	vector__sort(&mapped->pending, compare_changes);
	mapped->is_sorted = true;
}

const struct program_ranges *mapped_ranges__at(struct mapped_ranges *mapped, u32 pid, u64 time)
{
	if (!mapped->is_sorted)
		sort_pending(mapped);
	while (mapped->applied < mapped->pending.count &&
	       mapped->pending.items[mapped->applied].time <= time)
		apply(mapped, &mapped->pending.items[mapped->applied++]);

	const struct process_ranges *process = ranges_by_pid__at(&mapped->processes, pid);

	return time < process->exec_time ? &process->before_exec : &process->now;
}

/* A process that has gone may have samples left in the rings, so it stays until the next sweep. */
void mapped_ranges__sweep(struct mapped_ranges *mapped)
{
	struct ranges_by_pid *processes = &mapped->processes;

	if (map__count(processes) < mapped->count_after_sweep * 3 / 2 + FEWEST_TO_SWEEP)
		return;
	for (size_t i = map__count(processes); i--;) {
		struct ranges_by_pid_entry *process = &processes->entries.items[i];

		if (process->value.has_gone) {
			process_ranges__exit(&process->value);
			ranges_by_pid__remove(processes, process->key);
		} else {
			process->value.has_gone = kill((pid_t)process->key, 0) && errno == ESRCH;
		}
	}
	mapped->count_after_sweep = map__count(processes);
}
