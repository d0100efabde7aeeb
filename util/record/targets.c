// SPDX-License-Identifier: GPL-2.0-only
#include "record/targets.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <unistd.h>

#include "record/sampler.h"

static struct error *parse_ids(const char *list, pid_list *ids)
{
	for (const char *at = list; at;) {
		char *end;
		long id = strtol(at, &end, 10);

		if (id <= 0 || id > INT_MAX || (*end && *end != ','))
			return error__usage("'%s' is not a list of process or thread ids", list);
		if (kill((pid_t)id, 0) && errno == ESRCH)
			return error__new("there is no process or thread %ld", id);
		vector__push(ids, (pid_t)id);
		at = *end ? end + 1 : NULL;
	}
	return NULL;
}

void targets__exit(struct targets *targets)
{
	vector__exit(&targets->threads);
	vector__exit(&targets->processes);
	vector__exit(&targets->refused);
}

/* The recorder may be among the descendants, as with `-p $$`. */
static void add_descendants(struct targets *targets, pid_list *pids)
{
	for (size_t i = 0; i < pids->count; i++) {
		AUTO_FREE pid_list children = { 0 };

		procfs__add_children(&children, pids->items[i]);
		vector__for_each(child, &children) {
			pid_list *list = procfs__may_inspect(*child) ? pids : &targets->refused;

			if (*child != getpid())
				vector__push(list, *child);
		}
	}
	pid_list__keep_distinct(&targets->refused);
}

static struct error *add_processes(struct targets *targets, const struct record_settings *settings)
{
	AUTO_FREE pid_list pids = { 0 };
	struct error *error = parse_ids(settings->pids, &pids);

	if (settings->wants_whole_program && !settings->no_inherit)
		add_descendants(targets, &pids);
	vector__for_each(pid, &pids) {
		vector__push(&targets->processes, *pid);
		procfs__add_threads(&targets->threads, *pid);
	}
	pid_list__keep_distinct(&targets->processes);
	pid_list__keep_distinct(&targets->threads);
	return error;
}

struct error *targets__choose(struct targets *targets, const struct record_settings *settings,
			      pid_t command)
{
	if (!record_settings__attaches(settings))
		vector__push(&targets->threads,
			     record_settings__is_system_wide(settings) ? ALL_THREADS : command);
	TRY(parse_ids(settings->tids, &targets->threads));
	TRY(parse_ids(settings->tids, &targets->processes));
	return add_processes(targets, settings);
}

bool targets__refresh(struct targets *targets, const struct record_settings *settings)
{
	size_t known = targets->threads.count;

	/* Whoever has gone since is no news. */
	error__free(add_processes(targets, settings));
	return targets->threads.count > known;
}
