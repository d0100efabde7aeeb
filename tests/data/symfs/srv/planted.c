// SPDX-License-Identifier: GPL-2.0-only
/*
 * Programs that fail to scale for a known reason. The line that is to blame has a comment with the
 * mode's name in capitals.
 *
 *   planted MODE [THREADS [FIXED]]
 *
 * The mode "three" has a lock, false sharing and a serial phase. FIXED names one of them to mend.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FRAME __attribute__((noinline, noclone))

enum {
	MOST_THREADS = 1024,
	COUNTERS = 8,
	UNIT = 20000, /* steps of work(), or a few tens of microseconds */
};

static _Alignas(64) atomic_long counts[COUNTERS];
static struct {
	_Alignas(128) atomic_long count;
} padded[COUNTERS], total;

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t config_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t step;
static const char *fixed = "";
static long threads = 2;
static int supply[2];

FRAME static void work(long units)
{
	unsigned long state = 1;

	for (long i = 0; i < units * UNIT; i++) {
		state = state * 6364136223846793005UL + 1;
		__asm__ volatile("" : "+r"(state)); /* WORK */
	}
}

FRAME static void *scale(void *id)
{
	work(12000);
	return id;
}

FRAME static void *update_table(void *id)
{
	for (int i = 0; i < 500; i++) {
		if (!strcmp(fixed, "lock")) {
			work(21);
			continue;
		}
		pthread_mutex_lock(&table_lock); /* LOCK */
		work(20);
		pthread_mutex_unlock(&table_lock);
		work(1);
	}
	return id;
}

FRAME static void *count_apart(void *id)
{
	atomic_long *own = &counts[(long)id % COUNTERS];

	if (!strcmp(fixed, "false-sharing"))
		own = &padded[(long)id % COUNTERS].count;
	for (long i = 0; i < 10000000; i++)
		atomic_fetch_add(own, 1); /* FALSE-SHARING */
	return id;
}

FRAME static void *count_together(void *id)
{
	for (long i = 0; i < 20000000; i++)
		atomic_fetch_add(&total.count, 1); /* TRUE-SHARING */
	return id;
}

FRAME static void *take_steps(void *id)
{
	for (int i = 0; i < 100; i++) {
		work(id ? 20 : 120);
		pthread_barrier_wait(&step); /* IMBALANCE */
	}
	return id;
}

FRAME static void *consume(void *id)
{
	char byte;

	while (read(supply[0], &byte, 1) == 1) /* IO */
		work(10);
	return id;
}

static void *produce(void *unused)
{
	for (int i = 0; i < 150; i++) {
		usleep(3000);
		if (write(supply[1], "", 1) != 1)
			break;
	}
	close(supply[1]);
	return unused;
}

FRAME static void prepare(long units)
{
	work(units); /* SERIAL */
	__asm__ volatile("");
}

/* Neither of these two long waits keeps the workers from anything. */
static void *wait_for_config(void *unused)
{
	pthread_mutex_lock(&config_lock);
	pthread_mutex_unlock(&config_lock);
	return unused;
}

static void *wait_for_input(void *unused)
{
	char byte;

	return read(supply[0], &byte, 1) ? NULL : unused;
}

static void in_parallel(void *(*body)(void *))
{
	static pthread_t workers[MOST_THREADS];

	for (long i = 0; i < threads; i++)
		pthread_create(&workers[i], NULL, body, (void *)i);
	for (long i = 0; i < threads; i++)
		pthread_join(workers[i], NULL);
}

static void *nap(void *id)
{
	for (int i = 0; i < 20; i++)
		usleep(5000);
	return id;
}

static void run_alone_first(long units)
{
	if (!strcmp(fixed, "serial"))
		units /= threads;
	prepare(units);
}

static void run(const char *mode)
{
	static const struct {
		const char *mode;
		void *(*body)(void *);
	} bodies[] = {
		{ "none", scale },
		{ "lock", update_table },
		{ "false-sharing", count_apart },
		{ "true-sharing", count_together },
		{ "imbalance", take_steps },
		{ "serial", scale },
		{ "io", consume },
		{ "naps", nap },
		{ "three", update_table },
		{ "three", count_apart },
	};

	if (!strcmp(mode, "serial") || !strcmp(mode, "three"))
		run_alone_first(mode[0] == 's' ? 16000 : 36000);
	for (size_t i = 0; i < sizeof(bodies) / sizeof(*bodies); i++) {
		if (!strcmp(mode, bodies[i].mode))
			in_parallel(bodies[i].body);
	}
}

int main(int argc, char **argv)
{
	pthread_t helper, watcher;

	if (argc < 2 || pipe(supply))
		return 2;
	if (argc > 2)
		threads = strtol(argv[2], NULL, 10) % MOST_THREADS;
	if (argc > 3)
		fixed = argv[3];
	pthread_barrier_init(&step, NULL, (unsigned int)threads);
	pthread_mutex_lock(&config_lock);
	pthread_create(&watcher, NULL, wait_for_config, NULL);
	pthread_create(&helper, NULL, strcmp(argv[1], "io") ? wait_for_input : produce, NULL);
	run(argv[1]);
	pthread_mutex_unlock(&config_lock);
	pthread_join(watcher, NULL);
	puts("done");
	return 0;
}
