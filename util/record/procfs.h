// SPDX-License-Identifier: GPL-2.0-only
/* Lists the processes and threads that are running now, from /proc. */
#pragma once

#include <sys/types.h>

#include "base/vector.h"

typedef VECTOR(pid_t) pid_list;

void procfs__add_processes(pid_list *pids);

/* Adds nothing if there is no such process. */
void procfs__add_threads(pid_list *tids, pid_t pid);

/* Adds the processes that the thread @tid has started. */
void procfs__add_children(pid_list *pids, pid_t tid);
