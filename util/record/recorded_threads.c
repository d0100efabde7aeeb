// SPDX-License-Identifier: GPL-2.0-only
#include "record/recorded_threads.h"

#include "data/side_band.h"

enum {
	FEWEST_TO_SWEEP = 1024
};

void recorded_threads__exit(struct recorded_threads *threads)
{
	recorded_by_tid__exit(&threads->by_tid);
}

static void note_start(struct recorded_threads *threads, u32 pid, u32 tid, u64 time)
{
	struct recorded_thread *thread = recorded_by_tid__at(&threads->by_tid, tid);

	if (time >= thread->start_time)
		*thread = (struct recorded_thread){ pid, time, thread->exit_time, false };
}

static void note_exit(struct recorded_threads *threads, u32 pid, u32 tid, u64 time)
{
	struct recorded_thread *thread = recorded_by_tid__at(&threads->by_tid, tid);

	thread->pid = thread->pid ?: pid;
	thread->exit_time = MAX(thread->exit_time, time);
}

/* The old id of the thread that executes a program gets no record of an exit. */
static void note_exec(struct recorded_threads *threads, u32 pid, u64 time)
{
	map__for_each(entry, &threads->by_tid) {
		struct recorded_thread *thread = &entry->value;

		if (thread->pid == pid && entry->key != pid && thread->start_time < time &&
		    recorded_thread__is_alive(thread))
			thread->exit_time = time;
	}
	note_start(threads, pid, pid, time);
}

void recorded_threads__note(struct recorded_threads *threads, const struct record *record, u64 time)
{
	struct task_record task;
	struct comm_record comm;

	/* The forks that the recorder makes up for existing threads have no time. */
	if (record->type == PERF_RECORD_FORK && (threads->follows_forks || !time) &&
	    task_record__decode(&task, record))
		note_start(threads, task.pid, task.tid, time);
	else if (record->type == PERF_RECORD_EXIT && task_record__decode(&task, record))
		note_exit(threads, task.pid, task.tid, time);
	else if (record->type == PERF_RECORD_COMM && comm_record__decode(&comm, record) &&
		 comm.is_exec)
		note_exec(threads, comm.pid, time);
}

bool recorded_threads__have(const struct recorded_threads *threads, u32 pid, u32 tid, u64 time)
{
	const struct recorded_thread *thread =
		recorded_by_tid__find(&threads->by_tid, tid)
			?: recorded_by_tid__find(&threads->by_tid, pid);

	return thread && thread->pid == pid &&
	       (recorded_thread__is_alive(thread) || time <= thread->exit_time);
}

size_t recorded_threads__count(const struct recorded_threads *threads)
{
	size_t count = 0;

	map__for_each(entry, &threads->by_tid)
		count += recorded_thread__is_alive(&entry->value);
	return count;
}

void recorded_threads__add_processes(const struct recorded_threads *threads, pid_list *pids)
{
	map__for_each(entry, &threads->by_tid) {
		if (recorded_thread__is_alive(&entry->value))
			vector__push(pids, (pid_t)entry->value.pid);
	}
	pid_list__keep_distinct(pids);
}

/* A thread that has exited may have samples left in the rings, so it stays until the next sweep. */
void recorded_threads__sweep(struct recorded_threads *threads)
{
	struct recorded_by_tid *by_tid = &threads->by_tid;

	if (map__count(by_tid) < threads->count_after_sweep * 3 / 2 + FEWEST_TO_SWEEP)
		return;
	for (size_t i = map__count(by_tid); i--;) {
		struct recorded_by_tid_entry *entry = &by_tid->entries.items[i];

		if (entry->value.is_stale)
			recorded_by_tid__remove(by_tid, entry->key);
		else
			entry->value.is_stale = !recorded_thread__is_alive(&entry->value);
	}
	threads->count_after_sweep = map__count(by_tid);
}
