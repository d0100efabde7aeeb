// SPDX-License-Identifier: GPL-2.0-only
/*
 * Programs whose causes lie in how their threads or stages are arranged. Where one line is
 * to blame, it has a comment with the mode's name.
 *
 *   retry    two threads try a lock, and sleep on a timer while it is taken
 *   meet     a quick and a slow thread meet at a barrier that is made of a condition variable
 *   starts   the main thread starts a thread for each tiny task
 *   library  two threads call a function of the C library that takes a lock of its own
 *   inputs   two threads each read from a slow program, in different functions
 *   drip     writes a byte now and then, and sleeps in between
 *   source   writes a byte for each piece of little work
 *   sink     does much work for each byte that it reads
 */
#include "../waits/harness.h"

enum {
	ROUNDS = 40,
	WORK_NS = 5000000,
	PAUSE_NS = 500000,
	BRIEF_THREADS = 4000,
	SECOND_INPUT = 7,
	LIBRARY_CALLS = 2000000,
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t all_have_come = PTHREAD_COND_INITIALIZER;
static int arrivals;

static long cpu_time(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1000000000L + time.tv_nsec;
}

FRAME static void work(long ns)
{
	for (long end = cpu_time() + ns; cpu_time() < end;) {
		for (volatile int i = 0; i < 20000; i++)
			;
	}
}

FRAME static void *update(void *number)
{
	for (int i = 0; i < ROUNDS; i++) {
		while (pthread_mutex_trylock(&mutex))
			usleep(PAUSE_NS / 1000); /* RETRY */
		work(WORK_NS);
		pthread_mutex_unlock(&mutex);
		work(WORK_NS / 5);
	}
	return number;
}

FRAME static void end_round(int round)
{
	pthread_mutex_lock(&mutex);
	if (++arrivals == 2 * round)
		pthread_cond_broadcast(&all_have_come);
	while (arrivals < 2 * round)
		pthread_cond_wait(&all_have_come, &mutex); /* MEET */
	pthread_mutex_unlock(&mutex);
}

FRAME static void *compute(void *number)
{
	for (int round = 1; round <= ROUNDS; round++) {
		work(*(int *)number ? 2 * WORK_NS : WORK_NS / 5);
		end_round(round);
	}
	return number;
}

FRAME static void *draw(void *number)
{
	for (int i = 0; i < LIBRARY_CALLS; i++)
		random(); /* LIBRARY */
	return number;
}

FRAME static void *do_nothing(void *argument)
{
	return argument;
}

static void retry(void)
{
	run_threads(2, update);
}

static void meet(void)
{
	run_threads(2, compute);
}

static void library(void)
{
	run_threads(2, draw);
}

static void starts(void)
{
	for (int i = 0; i < BRIEF_THREADS / 2; i++)
		run_threads(2, do_nothing);
}

static void source(void)
{
	for (int i = 0; i < ROUNDS; i++) {
		work(WORK_NS / 10);
		check(write(STDOUT_FILENO, "", 1) == 1, "write");
	}
}

static void sink(void)
{
	for (char byte; read(STDIN_FILENO, &byte, 1) == 1;)
		work(2L * WORK_NS);
}

static void drip(void)
{
	for (int i = 0; i < 4 * ROUNDS; i++) {
		usleep(WORK_NS / 1000);
		check(write(STDOUT_FILENO, "", 1) == 1, "write");
	}
}

FRAME static void read_first(void)
{
	for (char byte; read(STDIN_FILENO, &byte, 1) == 1;)
		work(WORK_NS / 10);
}

FRAME static void read_second(void)
{
	for (char byte; read(SECOND_INPUT, &byte, 1) == 1;)
		work(WORK_NS / 10 + 1);
}

static void *read_either(void *number)
{
	(*(int *)number ? read_second : read_first)();
	return number;
}

static void inputs(void)
{
	run_threads(2, read_either);
}

int main(int argc, char **argv)
{
	static const struct mode modes[] = { { "retry", retry }, { "meet", meet }, { "starts", starts }, { "library", library }, { "source", source }, { "sink", sink }, { "inputs", inputs }, { "drip", drip }, { 0 } };

	run_mode(modes, argc, argv);
	return 0;
}
