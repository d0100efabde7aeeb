// SPDX-License-Identifier: GPL-2.0-only
/* Tells in which cgroup each task ran, from a recording that was made with --all-cgroups. */
#pragma once

#include "base/map.h"
#include "session/session.h"

DEFINE_MAP(cgroup_paths, u64, const char *);

/* All zeros knows no cgroup. */
struct task_cgroups {
	struct cgroup_paths paths; /* by id */
	u64 *by_task;
	struct interner texts;
};

/* Scans the recording. Fails if its samples have no cgroups. */
MUST_CHECK struct error *task_cgroups__read(struct task_cgroups *cgroups, struct session *session);
void task_cgroups__exit(struct task_cgroups *cgroups);

/* Each returns a path such as "/system.slice", or "unknown". Equal paths are one pointer. */
const char *task_cgroups__path(const struct task_cgroups *cgroups, u64 id);

/* A task that moved counts for the cgroup of its last sample. */
static inline const char *task_cgroups__of(const struct task_cgroups *cgroups, u32 task)
{
	return task_cgroups__path(cgroups, cgroups->by_task[task]);
}
