// SPDX-License-Identifier: GPL-2.0-only
/*
 * Many threads take one mutex all the time, and now and then give up the CPU while they hold it.
 *
 *   hot-lock THREADS ROUNDS
 */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

enum {
	MOST_THREADS = 256,
	STEPS_WHILE_HELD = 300,
	ROUNDS_PER_YIELD = 16,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static volatile long steps;
static long rounds;

static void *work(void *unused)
{
	for (long round = 1; round <= rounds; round++) {
		pthread_mutex_lock(&lock);
		for (int i = 0; i < STEPS_WHILE_HELD; i++)
			steps++;
		if (round % ROUNDS_PER_YIELD == 0)
			sched_yield();
		pthread_mutex_unlock(&lock);
	}
	return unused;
}

int main(int count, char **arguments)
{
	long wanted = count == 3 ? strtol(arguments[1], NULL, 10) : 0, started = 0;
	pthread_t threads[MOST_THREADS];

	if (wanted < 1 || wanted > MOST_THREADS)
		return 2;
	rounds = strtol(arguments[2], NULL, 10);
	while (started < wanted && !pthread_create(&threads[started], NULL, work, NULL))
		started++;
	for (long i = 0; i < started; i++)
		pthread_join(threads[i], NULL);
	return started < wanted;
}
