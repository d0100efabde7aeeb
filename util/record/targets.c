// SPDX-License-Identifier: GPL-2.0-only
#include "record/targets.h"

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>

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

static int compare_ids(const void *a, const void *b)
{
	return COMPARE(*(const pid_t *)a, *(const pid_t *)b);
}

static void keep_distinct(pid_list *tids)
{
	size_t distinct = 0;

	vector__sort(tids, compare_ids);
	vector__for_each(tid, tids) {
		if (!distinct || *tid != tids->items[distinct - 1])
			tids->items[distinct++] = *tid;
	}
	tids->count = distinct;
}

struct error *targets__choose(const struct record_settings *settings, pid_t command, pid_list *tids,
			      pid_list *existing)
{
	assert(!tids->count);
	TRY(parse_ids(settings->pids, existing));
	vector__for_each(pid, existing)
		procfs__add_threads(tids, *pid);
	TRY(parse_ids(settings->tids, tids));
	TRY(parse_ids(settings->tids, existing));
	if (!record_settings__attaches(settings))
		vector__push(tids,
			     record_settings__is_system_wide(settings) ? ALL_THREADS : command);

	keep_distinct(tids);
	return NULL;
}

bool targets__add_new_threads(const struct record_settings *settings, pid_list *tids)
{
	AUTO_FREE pid_list pids = { 0 };
	size_t known = tids->count;

	/* Whoever has gone since is no news. */
	error__free(parse_ids(settings->pids, &pids));
	vector__for_each(pid, &pids)
		procfs__add_threads(tids, *pid);
	keep_distinct(tids);
	return tids->count > known;
}
