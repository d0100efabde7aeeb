// SPDX-License-Identifier: GPL-2.0-only
/*
 * One kind of waiting for each mode. Where there is contention, a function called hold_*() sleeps
 * with the lock while one called want_*() waits for it, and the program prints those waits' sum.
 *
 * Usage: pthreads rwlock|timed|inherit|retake|shards|processes|callback|idle|storm
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noinline))
#define TIMED(call)                         \
	do {                                \
		long start = now();         \
		call;                       \
		waited_ns += now() - start; \
	} while (0)

enum {
	ROUNDS = 8,
	HOLD_US = 40000,
	SHARDS = 4,
	STORM_CALLS = 300000,
};

static struct table {
	long rows;
	pthread_rwlock_t lock;
} table = { .lock = PTHREAD_RWLOCK_INITIALIZER };

static struct queue {
	int length;
	pthread_mutex_t mutex;
	pthread_cond_t filled;
} queue = { .mutex = PTHREAD_MUTEX_INITIALIZER, .filled = PTHREAD_COND_INITIALIZER };

static struct shard {
	long count;
	pthread_mutex_t mutex;
} shards[SHARDS];

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t step;
static atomic_long waited_ns;

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000L + time.tv_nsec;
}

/* Lets the other thread ask for the lock, which is held by now. */
static void linger(void)
{
	pthread_barrier_wait(&step);
	usleep(HOLD_US);
}

FRAME static void hold_table(int round)
{
	pthread_rwlock_wrlock(&table.lock);
	table.rows = round;
	linger();
	pthread_rwlock_unlock(&table.lock);
}

FRAME static void want_table(int round)
{
	if (round % 2)
		TIMED(pthread_rwlock_rdlock(&table.lock));
	else
		TIMED(pthread_rwlock_wrlock(&table.lock));
	pthread_rwlock_unlock(&table.lock);
}

FRAME static void hold_gate(int round)
{
	(void)round;
	pthread_mutex_lock(&gate);
	linger();
	pthread_mutex_unlock(&gate);
}

FRAME static void want_gate(int round)
{
	(void)round;
	TIMED(pthread_mutex_lock(&gate));
	pthread_mutex_unlock(&gate);
}

FRAME static void want_gate_soon(int round)
{
	struct timespec deadline = { .tv_sec = time(NULL) + 600 + round };

	TIMED(pthread_mutex_timedlock(&gate, &deadline));
	pthread_mutex_unlock(&gate);
}

/* The other thread idles at first, and is then woken long before it can have the mutex. */
FRAME static void hold_queue(int round)
{
	linger();
	pthread_mutex_lock(&queue.mutex);
	queue.length = round + 1;
	pthread_cond_signal(&queue.filled);
	usleep(HOLD_US);
	pthread_mutex_unlock(&queue.mutex);
}

FRAME static void want_queue(int round)
{
	pthread_mutex_lock(&queue.mutex);
	while (queue.length <= round)
		pthread_cond_wait(&queue.filled, &queue.mutex);
	pthread_mutex_unlock(&queue.mutex);
}

FRAME static void hold_shard(int round)
{
	pthread_mutex_lock(&shards[round % SHARDS].mutex);
	linger();
	pthread_mutex_unlock(&shards[round % SHARDS].mutex);
}

FRAME static void want_shard(int round)
{
	TIMED(pthread_mutex_lock(&shards[round % SHARDS].mutex));
	pthread_mutex_unlock(&shards[round % SHARDS].mutex);
}

static void dawdle(int round)
{
	(void)round;
	linger();
}

static void rest(int round)
{
	usleep(round == ROUNDS - 1 ? HOLD_US : 0);
}

/* Each of these waits is over before it begins, but goes to the kernel. */
static void storm(int round)
{
	pthread_mutex_lock(&gate);
	for (int i = 0; i < STORM_CALLS / ROUNDS; i++)
		pthread_mutex_timedlock(&gate, &(struct timespec){ .tv_sec = round });
	pthread_mutex_unlock(&gate);
	linger();
}

/* Defines lead_HOLD(), which calls @hold by that name in each round. */
#define DEFINE_LEAD(hold)                                      \
	static void lead_##hold(void)                          \
	{                                                      \
		for (int round = 0; round < ROUNDS; round++) { \
			hold(round);                           \
			pthread_barrier_wait(&step);           \
		}                                              \
	}

static void (*volatile callback)(int round) = hold_gate;

DEFINE_LEAD(hold_table)
DEFINE_LEAD(hold_gate)
DEFINE_LEAD(hold_queue)
DEFINE_LEAD(hold_shard)
DEFINE_LEAD(callback)
DEFINE_LEAD(dawdle)
DEFINE_LEAD(storm)

static void make_gate_inherit(void)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&gate, &attributes);
}

static void split(void)
{
	if (fork() < 0)
		_exit(1);
}

static const struct mode {
	const char *name;
	void (*lead)(void), (*want)(int round);
	void (*prepare)(void);
} modes[] = {
	{ "rwlock", lead_hold_table, want_table, NULL },
	{ "timed", lead_hold_gate, want_gate_soon, NULL },
	{ "inherit", lead_hold_gate, want_gate, make_gate_inherit },
	{ "retake", lead_hold_queue, want_queue, NULL },
	{ "shards", lead_hold_shard, want_shard, NULL },
	{ "processes", lead_hold_gate, want_gate, split },
	{ "callback", lead_callback, want_gate, NULL },
	{ "idle", lead_dawdle, rest, NULL },
	{ "storm", lead_storm, rest, NULL },
	{ 0 },
};

static void *follow(void *chosen)
{
	const struct mode *mode = chosen;

	for (int round = 0; round < ROUNDS; round++) {
		pthread_barrier_wait(&step);
		mode->want(round);
		pthread_barrier_wait(&step);
	}
	usleep(2 * HOLD_US); /* for the join to wait for */
	return NULL;
}

int main(int argc, char **argv)
{
	const struct mode *mode = modes;
	pthread_t follower;

	while (argc == 2 && mode->name && strcmp(mode->name, argv[1]) != 0)
		mode++;
	if (argc != 2 || !mode->name)
		return 2;
	if (mode->prepare)
		mode->prepare();

	pthread_barrier_init(&step, NULL, 2);
	pthread_create(&follower, NULL, follow, (void *)mode);
	mode->lead();
	pthread_join(follower, NULL);
	wait(NULL);
	printf("%ld\n", (long)waited_ns);
	return 0;
}
