// SPDX-License-Identifier: GPL-2.0-only
/*
 * More ways for threads to share a cache line, each with a known answer.
 *
 *   CASE     right answer
 *   mutexes  false sharing: locks.left against locks.right, although neither is ever waited for
 *   crowd    false sharing: the elements of hits[], with more threads than cores
 *   stores   false sharing of unproven cost: flags.left and flags.right are written, and never read
 *   ring     false sharing: ring.head against ring.tail, although each thread reads both
 *
 * Usage: neighbours CASE [MILLIONS OF OPERATIONS]
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define OWN_LINE __attribute__((aligned(128)))

enum {
	MOST_THREADS = 1024,
	RING_SLOTS = 1 << 14,
};

static struct {
	pthread_mutex_t left, right;
} OWN_LINE locks = { PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER };

static struct {
	volatile long left, right;
} OWN_LINE flags;

static struct {
	atomic_long head, tail;
	long slots[RING_SLOTS] OWN_LINE;
} OWN_LINE ring;

static atomic_long hits[MOST_THREADS] OWN_LINE;
static long operations OWN_LINE;

static void *run_mutexes(void *thread)
{
	pthread_mutex_t *mine = thread ? &locks.right : &locks.left;

	for (long i = operations / 2; i; i--) {
		pthread_mutex_lock(mine);
		pthread_mutex_unlock(mine);
	}
	return NULL;
}

static void *run_crowd(void *thread)
{
	for (long i = operations; i; i--)
		hits[(intptr_t)thread]++;
	return NULL;
}

static void *run_stores(void *thread)
{
	volatile long *mine = thread ? &flags.right : &flags.left;

	for (long i = operations * 32; i; i--)
		*mine = i;
	return NULL;
}

static void produce(void)
{
	for (long i = 0, count = operations; i < count; i++) {
		while (i - ring.tail == RING_SLOTS)
			continue;
		ring.slots[i % RING_SLOTS] = i;
		ring.head = i + 1;
	}
}

static void consume(void)
{
	for (long i = 0, count = operations; i < count; i++) {
		while (ring.head == i)
			continue;
		if (ring.slots[i % RING_SLOTS] != i)
			abort();
		ring.tail = i + 1;
	}
}

static void *run_ring(void *thread)
{
	if (thread)
		consume();
	else
		produce();
	return NULL;
}

static void run_threads(void *(*run)(void *), intptr_t count)
{
	pthread_t threads[MOST_THREADS];

	for (intptr_t t = 0; t < count; t++)
		pthread_create(&threads[t], NULL, run, (void *)t);
	for (intptr_t t = 0; t < count; t++)
		pthread_join(threads[t], NULL);
}

int main(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "";
	long crowd = MIN(4 * sysconf(_SC_NPROCESSORS_ONLN), MOST_THREADS);

	operations = (argc > 2 ? strtol(argv[2], NULL, 10) : 60) * 1000000;
	if (!strcmp(name, "mutexes")) {
		run_threads(run_mutexes, 2);
	} else if (!strcmp(name, "stores")) {
		run_threads(run_stores, 2);
	} else if (!strcmp(name, "ring")) {
		operations /= 8;
		run_threads(run_ring, 2);
	} else if (!strcmp(name, "crowd")) {
		operations = 2 * operations / crowd;
		run_threads(run_crowd, crowd);
	} else {
		return 2;
	}
	return 0;
}
