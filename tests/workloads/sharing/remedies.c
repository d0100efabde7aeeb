// SPDX-License-Identifier: GPL-2.0-only
/*
 * One case for each kind of remedy. With -DFIXED, each follows the report's advice to the letter.
 *
 *   CASE           what is shared
 *   members        two members of a struct on the heap
 *   variables      two statics
 *   elements       the end of jobs[0] and the start of jobs[1]
 *   shards         the same, where one of the two is a mutex
 *   allocations    a session and a ticker that malloc() put side by side
 *   interleaving   the elements of cells, by a cyclic OpenMP schedule
 *   same-bytes     one total
 *   lock           one mutex
 */
#include "harness.h"

#ifdef FIXED
#define ALIGNED alignas(64)
#define ALLOCATE(size) memset(aligned_alloc(64, ((size) + 63) / 64 * 64), 0, size)
#define SCHEDULE _Pragma("omp for schedule(static) nowait")
#define COPIES 2
#else
#define ALIGNED
#define ALLOCATE(size) calloc(1, size)
#define SCHEDULE _Pragma("omp for schedule(static, 1) nowait")
#define COPIES 1
#endif

struct traffic {
	atomic_long rx;
	ALIGNED atomic_long tx;
};

struct job {
	ALIGNED atomic_long started;
	char name[40];
	atomic_long finished;
};

struct shard {
	ALIGNED pthread_mutex_t lock;
	long count;
};

struct session {
	atomic_long requests;
};

struct ticker {
	atomic_long ticks;
};

static void *receive(void *argument)
{
	struct traffic *traffic = argument;

	for (long i = operations; i; i--)
		traffic->rx++;
	return NULL;
}

static void run_members(void)
{
	struct traffic *traffic = ALLOCATE(sizeof(*traffic));
	pthread_t other;

	pthread_create(&other, NULL, receive, traffic);
	for (long i = operations; i; i--)
		traffic->tx++;
	pthread_join(other, NULL);
	free(traffic);
}

/* The section keeps the two together, and the first at the start of a line. */
__attribute__((section(".data.pair"), used)) static alignas(64) long start_of_pair = 1;
__attribute__((section(".data.pair"))) static ALIGNED atomic_long reads = 1;
__attribute__((section(".data.pair"))) static ALIGNED atomic_long writes = 1;

static void *count_reads_or_writes(void *thread)
{
	for (long i = operations; i; i--)
		++*(thread ? &reads : &writes);
	return NULL;
}

static void run_variables(void)
{
	run_pair(count_reads_or_writes, (void *)0, (void *)1);
}

static int meet(const void *first_end, const void *second_start)
{
	return ((uintptr_t)first_end - 1) / 64 == (uintptr_t)second_start / 64;
}

static void *do_job(void *argument)
{
	struct job *job = argument;

	for (long i = operations / 2; i; i--) {
		job->started++;
		job->finished++;
	}
	return NULL;
}

static void run_elements(void)
{
	struct job *jobs = ALLOCATE(4 * sizeof(*jobs)); /* allocates the jobs */
	int first = !meet(&jobs[1], &jobs[1]);

	run_pair(do_job, &jobs[first], &jobs[first + 1]);
	free(jobs);
}

static void *use_shard(void *argument)
{
	struct shard *shard = argument;

	for (long i = operations / 2; i; i--) {
		pthread_mutex_lock(&shard->lock); /* takes the shard */
		shard->count++;
		pthread_mutex_unlock(&shard->lock);
	}
	return NULL;
}

static void run_shards(void)
{
	struct shard *shards = ALLOCATE(4 * sizeof(*shards));
	int first = !meet(&shards[1], &shards[1]);

	run_pair(use_shard, &shards[first], &shards[first + 1]);
	free(shards);
}

static void *serve(void *argument)
{
	struct session *session = argument;

	for (long i = operations; i; i--)
		session->requests++;
	return NULL;
}

static void run_allocations(void)
{
	void *spacers[4] = { 0 };
	struct session *session = NULL;
	struct ticker *ticker = NULL;
	pthread_t other;

	/* malloc() puts them 32 bytes apart, which may be on two lines. */
	for (int i = 0; i < 4 && !(session && meet(session + 1, ticker)); i++) {
		spacers[i] = malloc(24);
		session = ALLOCATE(sizeof(*session));
		ticker = ALLOCATE(sizeof(*ticker));
	}
	pthread_create(&other, NULL, serve, session);
	for (long i = operations; i; i--)
		ticker->ticks++;
	pthread_join(other, NULL);
	for (int i = 0; i < 4; i++)
		free(((void *volatile *)spacers)[i]);
}

static void run_interleaving(void)
{
	long count = 2048;
	volatile double *cells = calloc((size_t)count, sizeof(*cells));

#pragma omp parallel num_threads(2)
	for (long step = 16 * operations / count; step; step--) {
		SCHEDULE
		for (long i = 0; i < count; i++)
			cells[i] = cells[i] * 0.5 + 1;
	}
	free((void *)cells);
}

static struct {
	atomic_long value OWN_LINE;
} totals[COPIES];

static void *add_to_total(void *thread)
{
	for (long i = operations; i; i--)
		totals[(intptr_t)thread % COPIES].value++;
	return NULL;
}

static void run_same_bytes(void)
{
	run_pair(add_to_total, (void *)0, (void *)1);
}

static void run_lock(void)
{
	static struct {
		struct shard shard OWN_LINE;
	} locks[COPIES];

	run_pair(use_shard, &locks[0].shard, &locks[COPIES - 1].shard);
}

int main(int argc, char **argv)
{
	static const struct sharing_case cases[] = {
		{ "members", run_members },
		{ "variables", run_variables },
		{ "elements", run_elements },
		{ "shards", run_shards },
		{ "allocations", run_allocations },
		{ "interleaving", run_interleaving },
		{ "same-bytes", run_same_bytes },
		{ "lock", run_lock },
		{ 0 },
	};

	return run_case(cases, argc, argv);
}
