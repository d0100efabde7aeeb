// SPDX-License-Identifier: GPL-2.0-only
/*
 * Remembers what each thread has been doing lately. A lock's holder is known only once it releases
 * the lock, and this then tells what it did while the others waited.
 */
#pragma once

#include "hists/hists.h"
#include "session/thread_states.h"

/* The thread is in this state from this time on. A running one has an entry for each timer sample.
 */
struct activity_entry {
	u64 time;
	const struct stack *stack; /* where it sleeps or was sampled, or NULL */
	enum thread_state state;
};

/* The latest entries of one thread, in time order. All zeros is empty. */
typedef VECTOR(struct activity_entry) activity_log;

/* Forgets the oldest entries, if there are many. */
void activity_log__add(activity_log *log, struct activity_entry entry);

/*
 * Adds to @sums the time from @from to @until, with the state as a key's tag. Running time is under
 * the stack @release, since samples are too rare to divide it. The samples are counted beside it.
 */
void activity_log__sum(const activity_log *log, u64 from, u64 until, const struct stack *release,
		       struct hists *sums);
