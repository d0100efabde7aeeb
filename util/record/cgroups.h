// SPDX-License-Identifier: GPL-2.0-only
/* Finds the control groups in which perf events can count, by name or all at once. */
#pragma once

#include "base/error.h"

/* Opens the folder of the cgroup @name, which counts from the root of the hierarchy. */
MUST_CHECK struct error *cgroup__open(const char *name, int *fd);

/* Calls @visit for each cgroup, with the id that samples carry and a path such as "/a/b". */
void cgroups__visit(void (*visit)(void *context, u64 id, const char *path), void *context);
