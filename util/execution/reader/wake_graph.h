// SPDX-License-Identifier: GPL-2.0-only
/*
 * The *wake graph* says who waited where, and who woke them from where. The survey collects it, and
 * contention.h then decides from it which waits are for a lock, and for which.
 *
 * A *place* is one stack that sleeps on one futex word, or on something else. An *edge* sums the
 * sleeps of one thread at one place that one thread ended from one stack.
 */
#pragma once

#include "base/disjoint_sets.h"
#include "execution/period.h"
#include "execution/reader/sleep.h"
#include "hists/hists.h"

struct place_key {
	const struct stack *stack;
	struct lock_id word; /* its address is 0 if that is no futex */
	u64 call_type; /* enum lock_type; without its kernel frames, one stack may have several */
};

struct wait_place {
	struct futex_call call; /* of its first sleep */
	u32 task;		/* likewise */
	u64 time;
	bool has_many_waiters, is_off_own_stack, has_other_values;

	/*
	 * An *outsider* wakes the threads at a stack but has not slept there. A sleep is *passed
	 * over* if an outsider woke another thread meanwhile, and no insider ended it.
	 */
	u64 total_ns, passed_over_ns;
	u64 between_ns;	       /* before each sleep, since the thread's last one at that stack */
	u64 wakes, broadcasts; /* So many of its sleeps were ended by a thread, and by a call for
				  all. */

	/* A *retry* is a sleep that follows the thread's last one there at once. */
	u64 retries, retried_ns;
	u64 beside_work_ns;   /* For so much of its sleeps, some thread was on a CPU. */
	bool is_retried_lock; /* See retried_locks.h. */

	/* What contention.h decides. */
	enum lock_type type;
	struct lock_id lock;
	enum wait_purpose purpose;
};

static inline bool wait_place__has_broadcasts(const struct wait_place *place)
{
	return 2 * place->broadcasts > place->wakes;
}

struct wake_edge {
	struct waker waker;
	u32 place;  /* its position */
	u32 thread; /* that slept */
};

struct stack_and_thread {
	const struct stack *stack;
	u64 thread;
};

DEFINE_MAP(insiders, struct stack_and_thread, u64);
DEFINE_MAP(time_by_stack, const struct stack *, u64);
DEFINE_MAP(wait_places, struct place_key, struct wait_place);
DEFINE_MAP(wake_edges, struct wake_edge, struct hist_count);
DEFINE_MAP(futex_words, struct lock_id, bool);

/* All zeros but for the first two members is empty. */
struct wake_graph {
	const struct machine *machine;
	bool lacks_wakers; /* as a polled recording does */
	struct wait_places places;
	struct wake_edges edges;
	struct insiders insiders;	     /* when a thread's last sleep at a stack ended */
	struct time_by_stack outsider_wakes; /* the latest */

	struct futex_words words; /* a word's position is its number */
	disjoint_sets same_words; /* in memory that processes share */
};

/*
 * Adds a sleep that was seen and that ended at @time, and returns the position of its edge. Other
 * threads were on a CPU for @beside_work_ns of it.
 */
u32 wake_graph__add(struct wake_graph *graph, const struct sleep *sleep, u64 time,
		    u64 beside_work_ns);
void wake_graph__exit(struct wake_graph *graph);

static inline struct place_key sleep__place(const struct sleep *sleep)
{
	return (struct place_key){ sleep->stack,
				   { sleep->call.address, sleep->task->space->id },
				   sleep->call_type };
}

/* Returns a flag for each edge, to be freed: whether threads came back to sleep at its stack. */
bool *wake_graph__find_recurring(const struct wake_graph *graph);
