// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two threads take two mutexes in opposite orders, and a third then waits for one of them.
 * Each prints its name and thread id just before it blocks. SIGUSR1 prints "alive".
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static pthread_mutex_t accounts = PTHREAD_MUTEX_INITIALIZER, ledger = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both_held;

static void arrive(const char *name)
{
	pthread_setname_np(pthread_self(), name);
	pthread_barrier_wait(&both_held);
	dprintf(STDOUT_FILENO, "%s %d\n", name, gettid());
}

static void *transfer(void *unused)
{
	pthread_mutex_lock(&accounts);
	arrive("transfer");
	pthread_mutex_lock(&ledger);
	return unused;
}

static void *audit(void *unused)
{
	pthread_mutex_lock(&ledger);
	arrive("audit");
	pthread_mutex_lock(&accounts);
	return unused;
}

static void *bystander(void *unused)
{
	arrive("bystander");
	pthread_mutex_lock(&accounts);
	return unused;
}

static void answer(int number)
{
	if (write(STDOUT_FILENO, "alive\n", 6) < 0)
		_exit(number);
}

int main(void)
{
	pthread_t thread;

	signal(SIGUSR1, answer);
	pthread_barrier_init(&both_held, NULL, 3);
	pthread_create(&thread, NULL, transfer, NULL);
	pthread_create(&thread, NULL, audit, NULL);
	pthread_create(&thread, NULL, bystander, NULL);
	return pthread_join(thread, NULL);
}
