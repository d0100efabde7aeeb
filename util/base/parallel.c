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
	const cpu_set_t *allowed;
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

	sched_setaffinity(0, sizeof(*worker->allowed), worker->allowed);
	return worker->work(worker->context, worker->number);
}

static int next_cpu(const cpu_set_t *allowed, int cpu)
{
	for (int step = 1; step < CPU_SETSIZE; step++) {
		if (CPU_ISSET((cpu + step) % CPU_SETSIZE, allowed))
			return (cpu + step) % CPU_SETSIZE;
	}
	return cpu;
}

/*
 * A thread is born on a CPU of its own, and then set free. Left to itself, the scheduler may take
 * longer to spread the threads than a whole scan lasts.
 */
static bool start_worker(struct worker *worker, int cpu)
{
	pthread_attr_t attributes;
	cpu_set_t birthplace;

	CPU_ZERO(&birthplace);
	CPU_SET(cpu, &birthplace);
	pthread_attr_init(&attributes);
	pthread_attr_setaffinity_np(&attributes, sizeof(birthplace), &birthplace);

	bool has_started = !pthread_create(&worker->thread, &attributes, run_worker, worker);

	pthread_attr_destroy(&attributes);
	return has_started;
}

struct error *parallel__run(unsigned int workers,
			    struct error *(*work)(void *context, unsigned int worker),
			    void *context)
{
	AUTO_FREE struct worker *team = xcalloc(workers, sizeof(*team));
	unsigned int started = 1;
	cpu_set_t allowed = { 0 };
	int cpu = sched_getcpu();

	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (; started < workers; started++) {
		struct worker *worker = &team[started];

		*worker = (struct worker){
			.number = started, .work = work, .context = context, .allowed = &allowed
		};
		cpu = next_cpu(&allowed, cpu);
		if (!start_worker(worker, cpu))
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
