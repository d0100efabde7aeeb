// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns the changes of the actors' states into the stream of periods that the passes get.
 *
 * Much about a sleep is known only when it ends, but passes want periods in the order of their
 * starts. So the stream holds back a bounded number of the latest periods, and sorts those. A
 * period that stays open for longer than that is cut, and reaches the passes in pieces.
 *
 * The periods that are held back also tell what an actor has done lately.
 */
#pragma once

#include "execution/execution.h"

/* Completes the @piece of an open sleep whose purpose is still unknown, as well as it can. */
typedef void sleep_estimator(void *context, struct period *piece);

struct period_stream *period_stream__new(struct execution *execution, sleep_estimator *estimate,
					 void *context);
void period_stream__delete(struct period_stream *stream);

/* Returns the actor's open period, which the caller may describe further. It has no end yet. */
struct period *period_stream__present(struct period_stream *stream, const struct task *task);

/* Ends the actor's open period at the start of @next, or at its own start if that is later. */
void period_stream__enter(struct period_stream *stream, const struct period *next);

/* Hands over the periods that are still held back. Every actor must be gone by now. */
void period_stream__finish(struct period_stream *stream);

/* Returns the time on a CPU of all periods that have been handed over. */
u64 period_stream__on_cpu_ns(const struct period_stream *stream);

/* Visits one actor's latest periods, from the open one backwards, as far as they are still held. */
struct recent_periods {
	struct period period; /* the one that is being visited */
	const struct period_stream *stream;
	u64 previous;
};

/* The open period is taken to end at @now. No period may be entered until the visit is over. */
struct recent_periods period_stream__recent(const struct period_stream *stream,
					    const struct task *task, u64 now);

/* Steps back by one period. Returns false if there is none. */
bool recent_periods__step_back(struct recent_periods *recent);
