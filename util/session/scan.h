// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *scan* is one pass over the samples of a recording, on all cores, for any number of
 * *consumers*.
 *
 *	AUTO_SCAN scan = { .session = session };
 *
 *	scan__add(&scan, &first_consumer);
 *	scan__add(&scan, &second_consumer);
 *	TRY(scan__run(&scan));
 *
 * Each consumer subscribes to the events and the record types that it wants. It gets a private
 * *worker* state on each thread, so that visiting a sample needs no lock. Which worker sees which
 * sample varies from run to run. The result is the same for any number of threads, provided that
 * the consumer merges its workers by sums, minima or unions, and then sorts the result fully.
 *
 * A consumer that needs time order does what it can in its workers, and queues a small *item* for
 * the rest. The items of all consumers are then handed over on the calling thread, in one order.
 *
 * A sample that carries counters (leader sampling) is visited once for each counter that has
 * advanced. It then looks like a sample of that counter's event, whose period is the advance. A
 * damaged sample is left out, with a warning.
 */
#pragma once

#include "data/sample.h"
#include "session/resolver.h"
#include "session/session.h"

/* What all the workers on one thread share. */
struct scan_thread {
	struct resolver resolver;
	u64 samples; /* that the visited one stands for: 1, unless the consumer takes sums */
	struct batch *batch; /* private: where queued items go */
	u32 consumer;	     /* private: whose they are */
};

/* Returns room, aligned for integers, for an item that is to be consumed at @time. */
void *scan_thread__queue(struct scan_thread *thread, u64 time, size_t size);

#define RECORD_TYPE_BIT(type) (1U << (type))

/* Any function may be NULL. They run on the calling thread, apart from the two visits. */
struct scan_consumer {
	void *context;
	size_t worker_size; /* a worker starts as zeros; with a size of 0, it is `context` */

	bool (*wants_event)(void *context, const struct evsel *evsel); /* NULL wants all */
	u32 record_types; /* the RECORD_TYPE_BIT of each other kernel record that it wants */

	/*
	 * It needs only the thread, address, event and period of samples, and so takes their sums.
	 */
	bool takes_sums;

	void (*start_worker)(void *context, void *worker, struct scan_thread *thread);
	void (*visit_sample)(void *worker, const struct sample *sample, struct scan_thread *thread);
	void (*visit_record)(void *worker, const struct record *record, const struct stamp *stamp,
			     struct scan_thread *thread);

	/* Gets each queued item in time order, and in file order among equal times. */
	struct error *(*consume)(void *context, u64 time, const void *item, size_t size);

	/* Merges a worker and releases it, after the last item, even if the scan has failed. */
	void (*finish_worker)(void *context, void *worker);

	/* Runs last, unless the scan has failed. Consumers end in the order in which they came. */
	struct error *(*end)(void *context);

	/* Releases the context, whether or not the scan ever ran. */
	void (*release)(void *context);
};

enum {
	MOST_SCAN_CONSUMERS = 16
};

/* All zeros but for the session is a scan without consumers. */
struct scan {
	struct session *session;
	struct scan_consumer consumers[MOST_SCAN_CONSUMERS];
	size_t consumer_count;
};

#define AUTO_SCAN GUARD(scan__exit) struct scan

void scan__add(struct scan *scan, const struct scan_consumer *consumer);
MUST_CHECK struct error *scan__run(struct scan *scan);
void scan__exit(struct scan *scan);

/* Runs a scan that has just this consumer. */
MUST_CHECK struct error *session__scan(struct session *session,
				       const struct scan_consumer *consumer);
