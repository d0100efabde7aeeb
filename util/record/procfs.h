// SPDX-License-Identifier: GPL-2.0-only
/* Lists the processes and threads that are running now, from /proc. */
#pragma once

#include <sys/types.h>

#include "base/vector.h"

typedef VECTOR(pid_t) pid_list;

/* Sorts the list, and drops repeated ids. */
void pid_list__keep_distinct(pid_list *ids);

/* The list must be sorted. */
static inline bool pid_list__has(const pid_list *ids, pid_t id)
{
	size_t before = PARTITION_POINT(i, ids->count, ids->items[i] < id);

	return before < ids->count && ids->items[before] == id;
}

void procfs__add_processes(pid_list *pids);

/* Adds nothing if there is no such process. */
void procfs__add_threads(pid_list *tids, pid_t pid);

/* Adds the processes that any thread of process @pid has started. */
void procfs__add_children(pid_list *pids, pid_t pid);

/* Whether this user may read the process's mappings, which takes the rights that events do. */
bool procfs__may_inspect(pid_t pid);

/* Returns the name of the process, for the caller to free, or NULL if it has gone or is exiting. */
char *procfs__name_if_running(pid_t pid);
