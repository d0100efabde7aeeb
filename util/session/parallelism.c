// SPDX-License-Identifier: GPL-2.0-only
#include "session/parallelism.h"

#include "session/thread_states.h"

/* A thread's first state is learned late, so changes are collected first, and summed afterwards. */
static void note_change(void *context, const struct thread_history *thread, enum thread_state next,
			u64 time)
{
	struct parallelism *parallelism = context;
	int change = (next == THREAD_RUNNING) - (thread->state == THREAD_RUNNING);

	if (change)
		vector__push(&parallelism->steps, (struct parallelism_step){ time, (u32)change });
}

static int compare_steps(const void *a, const void *b)
{
	return COMPARE(((const struct parallelism_step *)a)->time,
		       ((const struct parallelism_step *)b)->time);
}

struct error *parallelism__read(struct parallelism *parallelism, struct session *session)
{
	GUARD(thread_states__exit)
	struct thread_states states = { .listener = note_change, .listener_context = parallelism };
	AUTO_SCAN scan = { .session = session };
	u32 running = 0;

	if (!session__has_thread_states(session))
		return error__new("%s: has no context switches; record with --latency",
				  session->data->path);
	thread_states__subscribe(&states, &scan);
	TRY(scan__run(&scan));
	vector__sort(&parallelism->steps, compare_steps);
	vector__for_each(step, &parallelism->steps)
		step->running = running += step->running;
	return NULL;
}

u32 parallelism__at(const struct parallelism *parallelism, u64 time)
{
	const struct parallelism_step *steps = parallelism->steps.items;
	size_t past = PARTITION_POINT(i, parallelism->steps.count, steps[i].time <= time);

	return past ? MAX(steps[past - 1].running, 1U) : 1;
}
