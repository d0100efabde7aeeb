// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the processes that can't share a cache line with anyone, outside the kernel. Such a process
 * is *isolated*: it has one thread, and no shared mapping of an object that any process may write.
 * The compilers of a parallel build are an example. What can't be examined in them hides nothing.
 */
#pragma once

#include "session/session.h"

/* Returns a flag for each task, by its id, that says if it is isolated. The caller frees it. */
bool *isolated_tasks__find(const struct session *session);
