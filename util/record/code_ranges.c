// SPDX-License-Identifier: GPL-2.0-only
#include "record/code_ranges.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>

#include "data/side_band.h"

enum {
	FEWEST_TO_SWEEP = 1024
};

static void process_code__exit(struct process_code *process)
{
	vector__exit(&process->now);
	vector__exit(&process->before_exec);
}

void code_ranges__exit(struct code_ranges *code)
{
	map__for_each(process, &code->processes)
		process_code__exit(&process->value);
	code_by_pid__exit(&code->processes);
	vector__exit(&code->pending);
}

static bool decode_change(struct code_change *change, const struct record *record)
{
	struct mmap_record mapping;
	struct comm_record comm;
	struct task_record task;

	if (record->type == PERF_RECORD_MMAP2 && mmap_record__decode(&mapping, record)) {
		change->pid = mapping.pid;
		change->range =
			(struct code_range){ mapping.start, mapping.start + mapping.length };
		return mapping.protection & PROT_EXEC;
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

void code_ranges__note(struct code_ranges *code, const struct record *record, u64 time)
{
	struct code_change change = { time, code->noted++, .type = record->type };

	if (!decode_change(&change, record))
		return;
	vector__push(&code->pending, change);
	code->is_sorted = false;
}

/* Replaces the ranges that @range touches with their union. */
static void add_range(code_range_list *ranges, struct code_range range)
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
}

static void apply(struct code_ranges *code, const struct code_change *change)
{
	struct process_code *process = code_by_pid__at(&code->processes, change->pid);
	const struct process_code *parent = code_by_pid__find(&code->processes, change->parent_pid);

	if (change->type == PERF_RECORD_MMAP2) {
		add_range(&process->now, change->range);
		return;
	}

	/* After a fork, the earlier code is that of the last process with this pid. */
	vector__exit(&process->before_exec);
	*process = (struct process_code){ .before_exec = process->now, .exec_time = change->time };
	if (change->type == PERF_RECORD_FORK && parent) {
		vector__for_each(range, &parent->now)
			vector__push(&process->now, *range);
	}
}

static int compare_changes(const void *left, const void *right)
{
	const struct code_change *a = left, *b = right;

	return ORDER_BY(COMPARE(a->time, b->time), COMPARE(a->serial, b->serial));
}

static void sort_pending(struct code_ranges *code)
{
	if (code->applied) {
		code->pending.count -= code->applied;
		memmove(code->pending.items, code->pending.items + code->applied,
			code->pending.count * sizeof(*code->pending.items));
		code->applied = 0;
	}
	vector__sort(&code->pending, compare_changes);
	code->is_sorted = true;
}

const code_range_list *code_ranges__at(struct code_ranges *code, u32 pid, u64 time)
{
	if (!code->is_sorted)
		sort_pending(code);
	while (code->applied < code->pending.count &&
	       code->pending.items[code->applied].time <= time)
		apply(code, &code->pending.items[code->applied++]);

	const struct process_code *process = code_by_pid__at(&code->processes, pid);

	return time < process->exec_time ? &process->before_exec : &process->now;
}

/* A process that has gone may have samples left in the rings, so it stays until the next sweep. */
void code_ranges__sweep(struct code_ranges *code)
{
	struct code_by_pid *processes = &code->processes;

	if (map__count(processes) < code->count_after_sweep * 3 / 2 + FEWEST_TO_SWEEP)
		return;
	for (size_t i = map__count(processes); i--;) {
		struct code_by_pid_entry *process = &processes->entries.items[i];

		if (process->value.has_gone) {
			process_code__exit(&process->value);
			code_by_pid__remove(processes, process->key);
		} else {
			process->value.has_gone = kill((pid_t)process->key, 0) && errno == ESRCH;
		}
	}
	code->count_after_sweep = map__count(processes);
}
