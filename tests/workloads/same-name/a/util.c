// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <unistd.h>

#include "../util.h"

long count_a(long rounds)
{
	volatile long sum = 0;

	for (long i = 0; i < rounds; i++)
		sum += i;
	return sum;
}

void hold_a(void *mutex)
{
	pthread_mutex_lock(mutex);
	usleep(1000);
	pthread_mutex_unlock(mutex);
}
