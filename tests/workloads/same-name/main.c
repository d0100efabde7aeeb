// SPDX-License-Identifier: GPL-2.0-only
/*
 * a/util.c and b/util.c are one file's name twice. The first takes a quarter of the time and the
 * second three quarters. With an argument, two threads instead wait for a lock in each of them.
 */
#include <pthread.h>
#include <stdlib.h>

#include "util.h"

static void *fight(void *mutexes)
{
	for (int round = 0; round < 20; round++) {
		hold_a(mutexes);
		hold_b((pthread_mutex_t *)mutexes + 1);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_mutex_t *mutexes = calloc(2, sizeof(pthread_mutex_t));
	pthread_t threads[3];

	if (argc == 1 || !*argv[1])
		return count_a(100000000) + count_b(300000000) == 0;
	for (int i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, fight, mutexes);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
