// SPDX-License-Identifier: GPL-2.0-only
/*
 * The pass that works out, moment by moment, how many CPUs a program left unused, and what kept it
 * from them.
 *
 * A CPU is *unused* while fewer threads run or are runnable than the program could keep busy. It is
 * charged to a waiting thread that would otherwise have used it: first to those that wait for a
 * lock, then for a barrier, then for I/O. A thread whose wait is unknown comes next, and makes that
 * CPU's time unknown. Only what remains is charged to the code that runs meanwhile. So a wait costs
 * nothing while all CPUs are busy, however long it is.
 *
 * A thread that does next to no work would not have used a CPU either, so its waits count only
 * while nothing runs at all. The same holds for waits on pipes and sockets.
 */
#pragma once

#include "execution/execution.h"

struct awaited_object {
	struct lock_id id;
	u64 type; /* enum lock_type */
};

struct object_idleness {
	double ns;
	u64 sleeps;
	bool stops_work; /* Threads that do much of the work waited for it. */
};

DEFINE_MAP(idleness_by_object, struct awaited_object, struct object_idleness);
DEFINE_MAP(time_by_sample, const struct stack *, double);

/* Times are in nanoseconds. All zeros is empty. */
struct idle_cpus {
	u64 usable;   /* the CPUs that the program was allowed */
	u64 capacity; /* those of them that it had threads for */
	struct idleness_by_object by_object;
	struct time_by_sample by_running_stack;
	double unknown_ns; /* CPUs that threads left unused in waits that are not understood */
	double asleep_ns;  /* the rest, while no thread ran or wanted to */
	double taken_ns;   /* CPUs that it did not get, although threads were runnable */
	struct cpu_sweep *sweep; /* private */
};

/* The times of a damaged recording can add up to anything. */
static inline u64 whole_ns(double ns)
{
	return (u64)MIN(MAX(ns, 0), 1e18);
}

void idle_cpus__add_pass(struct idle_cpus *idle, struct execution *execution);
void idle_cpus__exit(struct idle_cpus *idle);
