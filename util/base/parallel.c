// SPDX-License-Identifier: GPL-2.0-only
#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>

#include "base/alloc.h"

struct worker {
	pthread_t thread;
	unsigned int number;
	struct error *(*work)(void *context, unsigned int worker);
	void *context;
};

unsigned int parallel__cpus(void)
{
	cpu_set_t allowed;

	/* The call fails only where there are more CPUs than the set can hold. */
	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		return CPU_SETSIZE;
	return (unsigned int)CPU_COUNT(&allowed);
}

static void *run_worker(void *argument)
{
	const struct worker *worker = argument;

	return worker->work(worker->context, worker->number);
}

struct error *parallel__run(unsigned int workers,
			    struct error *(*work)(void *context, unsigned int worker),
			    void *context)
{
	AUTO_FREE struct worker *team = xcalloc(workers, sizeof(*team));
	unsigned int started = 1;

	for (; started < workers; started++) {
		struct worker *worker = &team[started];

		*worker = (struct worker){ .number = started, .work = work, .context = context };
		if (pthread_create(&worker->thread, NULL, run_worker, worker))
			break;
	}

	struct error *error = work(context, 0);

	for (unsigned int i = 1; i < started; i++) {
		void *outcome;

		pthread_join(team[i].thread, &outcome);
		error = error__first(error, outcome);
	}
	return error;
}
