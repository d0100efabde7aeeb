// SPDX-License-Identifier: GPL-2.0-only
/*
 * The two ways to visit every sample. Both decode chunks of the file on all the session's threads,
 * and give each thread a private *worker* state, so that a visit needs no lock.
 *
 * Which worker sees which sample varies from run to run. A result is the same for any number of
 * threads provided that workers are merged by sums, minima or unions, and then sorted fully.
 *
 * A sample that carries counters (leader sampling) is visited once for each that has advanced, as
 * a sample of that counter's event whose period is the advance. A damaged sample is left out, with
 * a warning.
 */
#pragma once

#include "data/sample.h"
#include "session/session.h"

struct scan_workers {
	void *context;
	size_t size; /* of a worker's state, which starts as zeros */

	/* Both run on the calling thread, for every worker, even if the scan fails. */
	void (*start)(void *context, void *worker);
	void (*finish)(void *context, void *worker); /* merges the state, and releases it */
};

typedef void sample_visitor(void *worker, const struct sample *sample);

/* Visits the samples in no order. */
MUST_CHECK struct error *session__scan(struct session *session, const struct scan_workers *workers,
				       sample_visitor *visit);

/* What is kept of the samples of one chunk until their turn comes. */
struct digest;

/* Returns room, aligned for integers, for an item that is to be consumed at @time. */
void *digest__add(struct digest *digest, u64 time, size_t size);

struct scan_stages {
	/* On any thread, in no order: does all that needs no order, and adds items for the rest. */
	void (*distil)(void *worker, const struct sample *sample, struct digest *digest);

	/* On the calling thread, in time order, and in file order among equal times. */
	struct error *(*consume)(void *context, u64 time, const void *item, size_t size);
};

/* An item's time is its sample's. Workers are finished after the last item is consumed. */
MUST_CHECK struct error *session__scan_in_order(struct session *session,
						const struct scan_workers *workers,
						const struct scan_stages *stages);
