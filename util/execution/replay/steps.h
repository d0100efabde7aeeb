// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *step graph* is what the threads of a window did, without the scheduler's part in it. Each
 * thread is a list of *steps*: bursts of work, delays, and waits for a point in another thread.
 * Time spent waiting for a CPU is left out, so the graph can be run on any number of CPUs
 * (scheduler.h).
 *
 * A wake-up shows only the last thing that a thread waited for. So a thread that releases a barrier
 * also waits for all who had come to it, and one that joins a child waits for all that have ended.
 *
 * A wait for a lock becomes one of three things:
 *
 * - While CPUs were free, it shows what the lock costs, and stays as a delay.
 * - While CPUs were short, it mostly shows that the holder had none. The lock is then a resource,
 *   which a thread holds from when another was first seen to wait for it. A holder that was
 *   preempted counts as having held it for that whole turn on the CPU: a preemption is a random
 *   look at a thread, so those turns add up to about the time for which the lock is really held.
 * - If the thread comes to the lock only once, or does no work, it depends on that one holder.
 */
#pragma once

#include "execution/replay/demand.h"

#define NO_STEP UINT32_MAX

enum step_kind {
	DO_WORK,
	DO_DELAY,
	DO_AWAIT, /* It lasts until the signal with its number has been given. */
	DO_SIGNAL,
	DO_TAKE, /* It lasts until no other thread has taken the object. */
	DO_RELEASE,
	DO_ENTER, /* It starts a critical section whose waits are delays, and so never waits. */
	DO_LEAVE,
};

struct step {
	enum step_kind kind;
	u32 next;   /* the position of the thread's next step, or NO_STEP */
	u32 object; /* The step would not be there without this; or NO_OBJECT. */
	union {
		u32 signal;
		struct {
			float ns;
			float spare_ns; /* of work: the part that ran while CPUs were spare */
		};
	};
};

struct graph_thread {
	u32 actor;
	u32 first; /* the position of its first step, or NO_STEP */
	double work_ns;
	bool works; /* as in execution__works() */
	bool ends_in_exit;
};

struct step_graph {
	VECTOR(struct step) steps;
	VECTOR(struct graph_thread) threads; /* by lane */
	u32 signal_count, object_count;
};

/* The window's demand and its dependencies must have been found. */
struct step_graph step_graph__of(const struct window *window, const struct windows *windows,
				 const struct cpu_demand *demand);
void step_graph__exit(struct step_graph *graph);
