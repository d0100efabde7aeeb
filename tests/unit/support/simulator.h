// SPDX-License-Identifier: GPL-2.0-only
/*
 * A simulated scheduler. It runs a described program on a described machine, and writes the
 * synthetic recording that perfline would have made of it. It also keeps the true answers.
 *
 *	const struct simulated_threads workers = {
 *		.count = 3, .rounds = 10,
 *		ACTIONS(TAKE(0), WORK(2 * MS), RELEASE(0), WORK(MS)),
 *	};
 *	AUTO_SIMULATION simulation = simulate(.cpus = 4, THREADS(workers));
 *	OPEN_SIMULATION(input, &simulation);
 *
 * The main thread, number 0, starts all the others and then joins them. A lock is handed to its
 * waiters in turn. Threads take turns on the CPUs, from one queue. The program is an x86-64 one
 * with real code and unwind tables. Its locks are called lock_0 and so on, and the threads of the
 * Nth description run in function_N, unless an action names another.
 */
#pragma once

#include "tests/unit/support/opened.h"

#define US 1000ULL
#define MS 1000000ULL
#define QUOTA_PERIOD_NS (100 * MS)

enum {
	SIMULATED_PID = 1000,  /* Thread N has this id plus N. */
	SIMULATED_OBJECTS = 8, /* There are so many locks, barriers, pipes and functions. */
	MOST_SIMULATED_CPUS = 256,
};

enum action_kind {
	ACTION_WORK,
	ACTION_TAKE,
	ACTION_RELEASE,
	ACTION_MEET,	/* waits at a barrier */
	ACTION_RECEIVE, /* reads one item from a pipe */
	ACTION_SEND,	/* writes one, and never blocks */
	ACTION_NAP,	/* sleeps on a timer */
	ACTION_JOIN,
	ACTION_KINDS,
};

struct action {
	enum action_kind kind;
	u32 object;   /* the number of a lock, barrier, pipe or thread */
	u64 amount;   /* nanoseconds; or the threads that meet at a barrier */
	u32 function; /* its number plus one, or 0 for the thread's own */
};

/* clang-format off */
#define WORK(ns, ...) { ACTION_WORK, .amount = (ns), __VA_ARGS__ }
#define TAKE(lock, ...) { ACTION_TAKE, .object = (lock), __VA_ARGS__ }
#define RELEASE(lock, ...) { ACTION_RELEASE, .object = (lock), __VA_ARGS__ }
#define MEET(barrier, threads) { ACTION_MEET, .object = (barrier), .amount = (threads) }
#define RECEIVE(pipe) { ACTION_RECEIVE, .object = (pipe) }
#define SEND(pipe) { ACTION_SEND, .object = (pipe) }
#define NAP(ns) { ACTION_NAP, .amount = (ns) }
/* clang-format on */

/* So many threads each do the actions, in so many rounds. */
struct simulated_threads {
	u32 count, rounds;
	const struct action *actions;
	size_t action_count;
	size_t opening_actions; /* The first so many are done only once. */
};

#define ACTIONS(...)                                       \
	.actions = (const struct action[]){ __VA_ARGS__ }, \
	.action_count = ARRAY_SIZE(((const struct action[]){ __VA_ARGS__ }))
#define THREADS(...)                                                  \
	.threads = (const struct simulated_threads[]){ __VA_ARGS__ }, \
	.description_count = ARRAY_SIZE(((const struct simulated_threads[]){ __VA_ARGS__ }))

enum recording_method {
	METHOD_TRACEPOINTS,
	METHOD_POLLED,
	METHOD_FUTEX_CALLS, /* as the first release recorded */
	RECORDING_METHODS,
};

struct simulation_options {
	const struct simulated_threads *threads;
	size_t description_count;
	enum recording_method method;

	u32 cpus;
	u32 allowed_cpus; /* The program's affinity is the last so many; 0 for all. */
	u64 quota_ns;	  /* of CPU time in each 100 ms; 0 for no limit */

	/* With a period, the tracepoints are on only for the first so long of each. */
	u64 window_ns, window_period_ns;

	u64 seed; /* Unless it is 0, each stretch of work varies by up to a half. */
};

/* The times that the threads spent in each state add up to their lifetimes. */
struct true_times {
	u64 running_ns, runnable_ns, throttled_ns;
	u64 asleep_ns[ACTION_KINDS]; /* up to the wake-up */
	u64 sleeps[ACTION_KINDS];
};

/* A wait for a lock lasts until its thread runs again. */
struct true_wait {
	u32 lock, thread;
	u64 start, woken, end;
	u32 chief_holder; /* It held the lock for more of the wait than any other thread. */
	u64 chief_holder_ns, second_holder_ns;
};

struct simulation {
	struct recording *recording;
	const char *kallsyms;

	u32 thread_count;
	u64 start_time, end_time;
	struct true_times times;
	VECTOR(struct true_wait) waits; /* in the order in which they ended */

	/* By lock and thread: the waiting of others while that thread ran its critical sections. */
	u64 *held_ns[SIMULATED_OBJECTS];
};

/* Skips the test if clang or lld is missing, and fails it if the program deadlocks. */
struct simulation simulation__run(const struct simulation_options *options);
void simulation__exit(struct simulation *simulation);

/*
 * Has the recording say that one thread had the affinity @cpus from @time on. The run is the same.
 */
void simulation__record_affinity(struct simulation *simulation, u32 thread, u64 time,
				 const char *cpus);

#define AUTO_SIMULATION GUARD(simulation__exit) struct simulation
#define simulate(...) simulation__run(&(struct simulation_options){ __VA_ARGS__ })

/* Declares @name, an input of the simulation's recording. */
#define OPEN_SIMULATION(name, simulation)                                                \
	GUARD(opened__exit) struct opened name##_owner = { .notes = NOTES_INIT };        \
	struct analysis_input *const(name) = &name##_owner.input;                        \
	assert_succeeds(analysis_input__open(                                            \
		name,                                                                    \
		&(struct input_options){                                                 \
			.session = { .input = recording__write((simulation)->recording), \
				     .needs_gaps = true,                                 \
				     .symbols.kallsyms = (simulation)->kallsyms } },     \
		&name##_owner.notes))
