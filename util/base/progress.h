// SPDX-License-Identifier: GPL-2.0-only
/*
 * How far a long piece of work has come. Work that is over within a second is never drawn. Any
 * thread may report, and every function takes NULL for work that nobody watches.
 */
#pragma once

#include <pthread.h>

#include "base/types.h"

struct progress {
	/* One thread at a time. A NULL @task takes the drawing away. */
	void (*draw)(const char *task, double share);
	pthread_mutex_t lock;
	const char *task;
	u64 done, total;
	u64 due; /* the time of the next drawing, in milliseconds */
	bool is_drawn, has_ended;
};

void progress__init(struct progress *progress, void (*draw)(const char *task, double share));

/* Starts a task of @total steps, in place of the last. */
void progress__begin(struct progress *progress, const char *task, u64 total);
void progress__step(struct progress *progress);

/* Takes the drawing away for good, though the work may go on. */
void progress__end(struct progress *progress);
