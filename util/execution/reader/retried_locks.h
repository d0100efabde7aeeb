// SPDX-License-Identifier: GPL-2.0-only
/*
 * Recognizes a *retried lock*: one that a thread tries, and for which it sleeps on a timer if it is
 * taken. No wake-up and no futex shows such a lock, so the sleeps themselves must.
 *
 * The thread sleeps again and again with next to nothing in between, while others work. It does
 * much work of its own at other times. A thread that polls for a task behaves so too, so there must
 * be one more sign. Either the code tries a lock by name, or the thread and its equals never work
 * at the same time. Its *equals* are sibling processes of its name, or threads that sleep there
 * too.
 */
#pragma once

#include "execution/execution.h"
#include "execution/reader/wake_graph.h"

/*
 * Sets `is_retried_lock` in the places of @graph. The actors of @execution must have been summed
 * up.
 */
void wake_graph__find_retried_locks(struct wake_graph *graph, struct execution *execution);
