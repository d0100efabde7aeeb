// SPDX-License-Identifier: GPL-2.0-only
/*
 * Who waited where, and who woke them from where. A first scan of the recording collects this, and
 * contention.h then decides from it which waits are for a lock, and for which.
 *
 * A *place* is one stack that sleeps on one futex word, or on something else. An *edge* sums the
 * sleeps of one thread at one place that one thread ended from one stack. The graph also keeps a
 * few *examples* of each thread's sleeps of each length, which stand in for those that have no
 * stack.
 */
#pragma once

#include "base/disjoint_sets.h"
#include "hists/hists.h"
#include "hists/input.h"
#include "lock/sleeps/tracker.h"
#include "lock/tracepoints.h"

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
	u64 between_ns; /* before each sleep, since the thread's last one at that stack */

	/* What contention.h decides. */
	enum lock_type type;
	struct lock_id lock;
};

struct wake_edge {
	struct waker waker;
	u32 place;  /* its position */
	u32 thread; /* that slept */
};

struct sleep_example {
	u32 edge;	     /* its position */
	float blocked_share; /* the part of the sleep before the wake-up */
};

enum {
	MOST_EXAMPLES = 16
};

struct example_key {
	u32 thread;
	u32 magnitude; /* of the length, in bits */
};

struct example_pool {
	struct sleep_example items[MOST_EXAMPLES];
	u32 offered, used;
};

DEFINE_MAP(wait_places, struct place_key, struct wait_place);
DEFINE_MAP(wake_edges, struct wake_edge, struct hist_count);
DEFINE_MAP(example_pools, struct example_key, struct example_pool);
DEFINE_MAP(futex_words, struct lock_id, bool);

/* All zeros is empty. */
struct wake_graph {
	bool lacks_wakers; /* as a polled recording does */
	struct wait_places places;
	struct wake_edges edges;
	struct example_pools examples;

	struct futex_words words; /* a word's position is its number */
	disjoint_sets same_words; /* in memory that processes share */
};

MUST_CHECK struct error *wake_graph__collect(struct wake_graph *graph, struct analysis_input *input,
					     const struct lock_tracepoints *tracepoints,
					     struct sites *sites);
void wake_graph__exit(struct wake_graph *graph);

static inline struct place_key sleep__place(const struct sleep *sleep)
{
	return (struct place_key){ sleep->stack,
				   { sleep->call.address, sleep->task->space->id },
				   sleep->call_type };
}

/* Returns, in turn, the thread's examples that were about @ns long. NULL if it has none. */
const struct sleep_example *wake_graph__next_example(struct wake_graph *graph, u32 thread, u64 ns);
