// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tracks the progress of a long task, and calls `draw` to show it. A task that ends within 0.4 s is
 * never drawn. Any thread may report a step. The functions do nothing if @progress is NULL.
 */
#pragma once

#include <pthread.h>

#include "base/types.h"

struct progress {
	/* Only one thread calls it at a time. A NULL @task erases the bar. */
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

/* The same, but if that task is under way already, it only gets @total more steps. */
void progress__add(struct progress *progress, const char *task, u64 total);
void progress__advance(struct progress *progress, u64 steps);

/* Erases the progress bar and draws no more, even if the work goes on. */
void progress__end(struct progress *progress);
