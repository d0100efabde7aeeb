// SPDX-License-Identifier: GPL-2.0-only
/* Writes what one method of recording would show of a simulated program (simulator.h). */
#pragma once

#include "tests/unit/support/simulated_program.h"

struct simulated_recorder {
	const struct simulation_options *options;
	const struct simulated_program *program;
	struct recording *recording;
};

/* What one thread is doing at one moment. */
struct simulated_moment {
	u64 time;
	u32 thread, cpu, function;
	const struct action *action;
};

/* Also records the start of the main thread. */
void simulated_recorder__init(struct simulated_recorder *recorder,
			      const struct simulation_options *options, u64 time);

void simulated_recorder__fork(const struct simulated_recorder *recorder, u32 thread, u64 time);
void simulated_recorder__exit_thread(const struct simulated_recorder *recorder,
				     struct simulated_moment at);
void simulated_recorder__switch(const struct simulated_recorder *recorder,
				struct simulated_moment at, enum built_switch_kind kind);

/* The thread is about to sleep, or is back from its sleep. */
void simulated_recorder__sleep(const struct simulated_recorder *recorder,
			       struct simulated_moment at);
void simulated_recorder__return(const struct simulated_recorder *recorder,
				struct simulated_moment at);

/* The thread makes the call that wakes others, and then wakes each. A timer's @at has no action. */
void simulated_recorder__wake_call(const struct simulated_recorder *recorder,
				   struct simulated_moment at);
void simulated_recorder__wake(const struct simulated_recorder *recorder, struct simulated_moment at,
			      u32 sleeper);

void simulated_recorder__tick(const struct simulated_recorder *recorder,
			      struct simulated_moment at);

/* Polling finds the thread asleep. @owner_tid is that of its lock, or 0. */
void simulated_recorder__poll(const struct simulated_recorder *recorder, struct simulated_moment at,
			      bool is_new, u32 owner_tid);

/* Writes how long the quota has stopped the threads so far, if there is one. */
void simulated_recorder__quota(const struct simulated_recorder *recorder, u64 time,
			       u64 throttled_ns);
