// SPDX-License-Identifier: GPL-2.0-only
/*
 * The *execution* is perfline's one model of what the recorded threads did. It is a stream of
 * periods (period.h) and of waits (wait.h), which is never kept whole. A *pass* subscribes to the
 * stream and keeps what it needs. The model knows nothing of reports.
 *
 *	GUARD(execution__exit) struct execution execution = { 0 };
 *	AUTO_SCAN scan = { .session = input->session };
 *
 *	TRY(execution__read(&execution, input, &options, &scan));	(reader/reader.h)
 *	time_budget__add_pass(&budget, &execution);			(passes/budget.h)
 *	TRY(scan__run(&scan));
 *
 * Passes get only what the filter lets through. A wait counts if it began within the
 * filter's time, and a period is cut to that time.
 */
#pragma once

#include "execution/limits.h"
#include "execution/period.h"
#include "execution/sites/sites.h"
#include "hists/input.h"

/* Any function may be NULL. What it is given lasts only for the call. */
struct execution_pass {
	void *context;

	/* Gets the periods of all actors, in the order of their starts. */
	void (*see_period)(void *context, const struct period *period);

	/* These three run as the recording is read, which is ahead of the periods. */
	void (*see_wait)(void *context, const struct wait *wait, enum wait_outcome outcome);
	void (*see_hold)(void *context, const struct hold *hold);
	void (*see_usage)(void *context, const struct lock_usage *usage);

	void (*finish)(void *context);
};

/* What is known of an actor's whole life before the stream starts. No filter applies to it. */
struct actor_summary {
	u64 first_time, last_time;
	u64 on_cpu_ns;
	u64 accompanied_ns; /* For so much of that, another thread was on a CPU too. */
	u64 switches;
	bool ends_in_exit;
};

/* Once it has been read, it must not move. All zeros is empty. */
struct execution {
	struct analysis_input *input;
	struct session *session;
	const struct sample_filter *filter;
	struct sites sites;
	struct interner names; /* LOCKDEP's */
	u64 start, end;	       /* of the time that the filter lets through */

	/* These say what the recording has. Without thread states, there are no periods. */
	bool has_states;
	bool has_sleeps;   /* It says what threads slept for, by tracepoints or by polling. */
	bool has_wake_ups; /* It has the event that tells who ended nearly every sleep. */
	bool is_polled;	   /* It has no wakers. */
	bool has_futexes;  /* It has the calls of futex() in place of sleeps. */
	bool is_lockdep;
	bool has_stacks; /* where waits begin */

	struct actor_summary *actors; /* by the `thread` of a task */
	size_t actor_count;
	u64 most_on_cpu_ns; /* of any one of them */
	struct execution_limits limits;

	/* These are complete when the passes finish. */
	u64 sleeps, sleeps_with_stack;
	u64 startless_waits[WAIT_OUTCOMES]; /* for the kernel's locks; only their ends were seen */
	u64 kernel_spin_ns;		    /* on a CPU, within waits for the kernel's locks */
	u64 paused_ns; /* of the wall time, without the kernel's contention events */

	VECTOR(struct execution_pass) passes;
	struct period_stream *stream; /* see stream.h */
};

void execution__exit(struct execution *execution);

/* Passes run in the order in which they were added. Add them all before the scan runs. */
void execution__add_pass(struct execution *execution, const struct execution_pass *pass);

/* Whether the actor did enough of the work that it could have kept a CPU busy. */
bool execution__works(const struct execution *execution, u32 actor);

static inline u64 execution__wall_ns(const struct execution *execution)
{
	return execution->end - execution->start;
}

static inline const struct task *execution__task(const struct execution *execution, u32 id)
{
	return machine__task(execution->session->machine, id);
}

/* Whether only some sleeps and releases were seen, and stand for the others. */
bool execution__is_sampled(const struct execution *execution);

/* Whether the filter lets through what the task does at @time. */
bool execution__counts(const struct execution *execution, u32 task, u64 time);

/*
 * The reader hands things to the passes with these. The first frees the wait's charges, voids a
 * wait across lost events, and returns whether the wait counted as finished.
 */
bool execution__emit_wait(struct execution *execution, struct wait *wait,
			  enum wait_outcome outcome);
void execution__emit_hold(struct execution *execution, const struct hold *hold);
void execution__emit_usage(struct execution *execution, const struct lock_usage *usage);
