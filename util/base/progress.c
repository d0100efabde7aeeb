// SPDX-License-Identifier: GPL-2.0-only
#include "base/progress.h"

#include <string.h>
#include <time.h>

enum {
	PATIENCE_MS = 400,
	INTERVAL_MS = 100,
};

static u64 milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (u64)now.tv_sec * 1000 + (u64)now.tv_nsec / 1000000;
}

void progress__init(struct progress *progress, void (*draw)(const char *task, double share))
{
	*progress = (struct progress){
		.draw = draw,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.due = milliseconds() + PATIENCE_MS,
	};
}

void progress__begin(struct progress *progress, const char *task, u64 total)
{
	if (!progress)
		return;
	pthread_mutex_lock(&progress->lock);
	progress->task = task;
	progress->done = 0;
	progress->total = total;
	pthread_mutex_unlock(&progress->lock);
}

void progress__add(struct progress *progress, const char *task, u64 total)
{
	if (!progress)
		return;
	pthread_mutex_lock(&progress->lock);
	if (!progress->task || strcmp(progress->task, task) != 0)
		progress->done = progress->total = 0;
	progress->task = task;
	progress->total += total;
	pthread_mutex_unlock(&progress->lock);
}

void progress__advance(struct progress *progress, u64 steps)
{
	if (!progress)
		return;
	pthread_mutex_lock(&progress->lock);
	progress->done += steps;

	u64 now = milliseconds();

	if (!progress->has_ended && now >= progress->due) {
		progress->draw(progress->task,
			       (double)progress->done /
				       (double)MAX(progress->total, progress->done));
		progress->is_drawn = true;
		progress->due = now + INTERVAL_MS;
	}
	pthread_mutex_unlock(&progress->lock);
}

void progress__end(struct progress *progress)
{
	if (!progress)
		return;
	pthread_mutex_lock(&progress->lock);
	if (progress->is_drawn)
		progress->draw(NULL, 1);
	progress->is_drawn = false;
	progress->has_ended = true;
	pthread_mutex_unlock(&progress->lock);
}
