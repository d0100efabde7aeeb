// SPDX-License-Identifier: GPL-2.0-only
/* Runs one function on several threads. */
#pragma once

#include "base/error.h"

/* Data that different threads write is kept this far apart. */
enum {
	PARALLEL_ALIGNMENT = 128
};

/* The number of CPUs that this process may run on. */
unsigned int parallel__cpus(void);

/*
 * Calls @work concurrently with each worker number below @workers, and waits for all of them.
 * Worker 0 is the calling thread. A worker whose thread can't be started never runs, so workers
 * must take their tasks from a shared queue. Returns the error of the lowest worker that failed.
 */
MUST_CHECK struct error *parallel__run(unsigned int workers,
				       struct error *(*work)(void *context, unsigned int worker),
				       void *context);
