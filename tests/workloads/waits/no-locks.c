// SPDX-License-Identifier: GPL-2.0-only
/*
 * Threads that wait a lot, but not for a lock. The program prints a figure that depends on the
 * mode.
 *
 *   pool     workers wait in await_job() for hand_out(); the sum of their waits
 *   relay    the same, but each job posts a second one, so that the workers also wake each other
 *   queue    consume() waits for produce(), on semaphores; the sum of its waits
 *   phases   threads compute and sleep; the sum of all lifetimes, and then of the sleeps
 *   rally    pairs of threads pass a byte to and fro at full speed; how often the process slept
 */
#include <semaphore.h>
#include <sys/resource.h>

#include "harness.h"

enum {
	WORKERS = 3,
	JOBS = 30,
	INTERVAL_US = 6000,
	SLOTS = 4,
	PHASE_US = 60000,
	PLAYERS = 8, /* so many keep the rate high when other programs want the CPUs too */
	STROKES = 6000,
};

static atomic_long total_ns;

static pthread_mutex_t jobs_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t jobs_posted = PTHREAD_COND_INITIALIZER;
static int jobs;

FRAME static void await_job(void)
{
	pthread_mutex_lock(&jobs_mutex);
	while (!jobs)
		pthread_cond_wait(&jobs_posted, &jobs_mutex);
	jobs--;
	pthread_mutex_unlock(&jobs_mutex);
}

FRAME static void hand_out(void)
{
	pthread_mutex_lock(&jobs_mutex);
	jobs++;
	pthread_mutex_unlock(&jobs_mutex);
	pthread_cond_signal(&jobs_posted);
}

FRAME static void *join_pool(void *number)
{
	if (*(int *)number == WORKERS) {
		for (int i = 0; i < JOBS; i++) {
			usleep(INTERVAL_US);
			hand_out();
		}
		return NULL;
	}
	for (int i = 0; i < JOBS / WORKERS; i++)
		TIMED(&total_ns, await_job());
	return NULL;
}

static void run_pool(void)
{
	run_threads(WORKERS + 1, join_pool);
	printf("%ld\n", (long)total_ns);
}

static atomic_int jobs_taken;

FRAME static void *join_relay(void *number)
{
	if (*(int *)number == WORKERS)
		return join_pool(number);
	for (int job = 0; job < 2 * JOBS;) {
		await_job();
		job = ++jobs_taken;
		if (job % 2 || job >= 2 * JOBS) /* at the end, that lets the next worker go */
			hand_out();
	}
	return NULL;
}

static void run_relay(void)
{
	run_threads(WORKERS + 1, join_relay);
}

static sem_t filled, vacant;

/* The producer is the slower one at first, and the consumer later, so each wakes the other. */
FRAME static void produce(void)
{
	for (int i = 0; i < 2 * JOBS; i++) {
		if (i < JOBS)
			usleep(INTERVAL_US / 2);
		sem_wait(&vacant);
		sem_post(&filled);
	}
}

FRAME static void consume(void)
{
	for (int i = 0; i < 2 * JOBS; i++) {
		TIMED(&total_ns, sem_wait(&filled));
		sem_post(&vacant);
		if (i >= JOBS)
			usleep(INTERVAL_US / 2);
	}
}

FRAME static void *join_queue(void *number)
{
	if (*(int *)number)
		produce();
	else
		consume();
	return NULL;
}

static void run_queue(void)
{
	sem_init(&filled, 0, 0);
	sem_init(&vacant, 0, SLOTS);
	run_threads(2, join_queue);
	printf("%ld\n", (long)total_ns);
}

static atomic_long slept_ns;

static void *live(void *number)
{
	long birth = now();

	while (now() - birth < PHASE_US * 1000L)
		;
	TIMED(&slept_ns, usleep(2 * PHASE_US));
	total_ns += now() - birth;
	return number;
}

static void run_phases(void)
{
	long lifetime_ns = 0;

	TIMED(&lifetime_ns, run_threads(WORKERS, live));
	printf("%ld\n%ld\n", total_ns + lifetime_ns, slept_ns + lifetime_ns);
}

static int pipes[PLAYERS][2];

static void *play(void *number)
{
	int player = *(int *)number;
	char ball = 0;

	for (int i = 0; i < STROKES; i++) {
		if (player % 2 || i)
			check(read(pipes[player][0], &ball, 1) == 1, "read");
		check(write(pipes[player ^ 1][1], &ball, 1) == 1, "write");
	}
	return NULL;
}

static void run_rally(void)
{
	struct rusage usage;

	for (int i = 0; i < PLAYERS; i++)
		check(!pipe(pipes[i]), "pipe");
	run_threads(PLAYERS, play);
	getrusage(RUSAGE_SELF, &usage);
	printf("%ld\n", usage.ru_nvcsw);
}

int main(int argc, char **argv)
{
	static const struct mode modes[] = {
		{ "pool", run_pool },
		{ "relay", run_relay },
		{ "queue", run_queue },
		{ "phases", run_phases },
		{ "rally", run_rally },
		{ 0 },
	};

	run_mode(modes, argc, argv);
	return 0;
}
