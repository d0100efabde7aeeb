// SPDX-License-Identifier: GPL-2.0-only
#include "record/omissions.h"

#include "data/side_band.h"

void omission_finder__exit(struct omission_finder *finder)
{
	vector__for_each(reported, &finder->exits)
		free(reported->name);
	vector__exit(&finder->exits);
}

void omission_finder__note(struct omission_finder *finder, const struct record *record, u64 time)
{
	struct task_record task;

	if (record->type == PERF_RECORD_EXIT && task_record__decode(&task, record) &&
	    task.pid == task.tid)
		vector__push(&finder->exits, (struct reported_exit){ (pid_t)task.pid, time, NULL });
}

/* A leader also exits when another thread executes a program, and the recording then goes on. */
static bool has_started_again(const struct reported_exit *reported,
			      const struct recorded_threads *threads)
{
	const struct recorded_thread *leader =
		recorded_by_tid__find(&threads->by_tid, (u32)reported->pid);

	return leader && leader->start_time > reported->time;
}

void omission_finder__poll(struct omission_finder *finder, const struct recorded_threads *threads)
{
	for (size_t i = finder->exits.count; i--;) {
		struct reported_exit *reported = &finder->exits.items[i];

		if (has_started_again(reported, threads))
			free(MOVE(reported->name));
		else if (!reported->name)
			reported->name = procfs__name_if_running(reported->pid);
		if (!reported->name)
			*reported = finder->exits.items[--finder->exits.count];
	}
}

void omission_finder__add_privileged(const struct omission_finder *finder, struct env *env)
{
	vector__for_each(reported, &finder->exits)
		env__add_omission(env, OMITTED_PRIVILEGED, (u32)reported->pid, reported->name);
}

static void add_if_running(struct env *env, enum omission_reason reason, pid_t pid)
{
	AUTO_FREE char *name = procfs__name_if_running(pid);

	if (name)
		env__add_omission(env, reason, (u32)pid, name);
}

void env__add_refused(struct env *env, const pid_list *pids)
{
	vector__for_each(pid, pids)
		add_if_running(env, OMITTED_REFUSED, *pid);
}

void env__add_left_running(struct env *env, const struct recorded_threads *threads)
{
	map__for_each(entry, &threads->by_tid) {
		if (entry->key == entry->value.pid && recorded_thread__is_alive(&entry->value))
			add_if_running(env, OMITTED_LEFT_RUNNING, (pid_t)entry->value.pid);
	}
}
