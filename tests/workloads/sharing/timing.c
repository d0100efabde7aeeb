// SPDX-License-Identifier: GPL-2.0-only
/*
 * Cases in which the answer depends on when the threads use a line.
 *
 *   CASE           right answer
 *   tasks          false sharing in counts: eight tasks have a counter each, and move between threads
 *   padded-tasks   none: the same, with a line for each counter
 *   in-turn        none: the threads own alternate elements, but work half the array apart
 *   store-unlock   false sharing in slots: the store misses, and the innocent unlock waits for it
 *   store-fence    the same, with a fence
 *   padded-store   none: store-unlock, with a line for each slot
 *   bystander      true sharing of table.users, and false sharing of table.mask, which is only read
 *   reader-lock    true sharing of guarded alone: a lock, and what it guards
 */
#include "harness.h"

enum {
	TASKS = 8,
	TURNS = 256,
	WORDS_APART = 16,
	LINES = 256,
};

static atomic_long counts[TASKS * WORDS_APART] OWN_LINE;
static atomic_long cells[LINES][8] OWN_LINE;
static volatile long slots[2 * WORDS_APART] OWN_LINE;
static pthread_barrier_t turn OWN_LINE;
static long stride OWN_LINE = 1;

static struct {
	pthread_mutex_t lock OWN_LINE;
} own[2];

static struct {
	atomic_long users;
	volatile long mask;
} OWN_LINE table;

static struct {
	pthread_mutex_t lock;
	volatile long limit, total;
} OWN_LINE guarded;

static void *take_tasks(void *thread)
{
	for (long round = 0; round < TURNS; round++) {
		atomic_long *count = &counts[(round + TASKS / 2 * (intptr_t)thread) % TASKS * stride];

		for (long i = operations / TURNS; i; i--)
			++*count;
		pthread_barrier_wait(&turn);
	}
	return NULL;
}

static void run_tasks(void)
{
	pthread_barrier_init(&turn, NULL, 2);
	run_pair(take_tasks, (void *)0, (void *)1);
}

static void run_padded_tasks(void)
{
	stride = WORDS_APART;
	operations *= 4;
	run_tasks();
}

/* The barriers keep the threads apart, however busy the machine is. */
static void *sweep(void *thread)
{
	intptr_t me = (intptr_t)thread;

	for (long step = 0; step < LINES; step++) {
		atomic_long *cell = &cells[(step + me * LINES / 2) % LINES][me];

		for (long i = 4 * operations / LINES; i; i--)
			++*cell;
		if (step % (LINES / 8) == 0)
			pthread_barrier_wait(&turn);
	}
	return NULL;
}

static void run_in_turn(void)
{
	pthread_barrier_init(&turn, NULL, 2);
	run_pair(sweep, (void *)0, (void *)1);
}

static void *store_and_unlock(void *thread)
{
	intptr_t me = (intptr_t)thread, slot = me * stride;

	for (long i = operations / 2; i; i--) {
		pthread_mutex_lock(&own[me].lock);
		slots[slot] = i; /* misses */
		pthread_mutex_unlock(&own[me].lock);
	}
	return NULL;
}

static void run_store_unlock(void)
{
	run_pair(store_and_unlock, (void *)0, (void *)1);
}

static void run_padded_store(void)
{
	stride = WORDS_APART;
	operations *= 4;
	run_store_unlock();
}

static void *store_and_fence(void *thread)
{
	for (long i = operations; i; i--) {
		slots[(intptr_t)thread] = i;
		atomic_thread_fence(memory_order_seq_cst);
	}
	return NULL;
}

static void run_store_fence(void)
{
	run_pair(store_and_fence, (void *)0, (void *)1);
}

/* Returns 0, but the compiler can't know that, and the processor must wait for @value to know. */
static inline uint64_t zero_after(uint64_t value)
{
	uint64_t zero = 0;

	__asm__("" : "+r"(zero));
	return value & zero;
}

/*
 * The work between the two accesses lets the line go to the other thread. The read's address
 * depends on that work. Otherwise the processor would start the read early, while it still has the
 * line, and hide a miss behind the work.
 */
static void *look_up(void *thread)
{
	uint64_t hash = (uintptr_t)thread;
	volatile long *mask = &table.mask;

	for (long i = operations / 8; i; i--) {
		/* A lone update may hide behind the work, so some come in bursts. */
		for (int updates = i % 1024 ? 1 : 4096; updates; updates--)
			table.users++;
		for (int round = 0; round < 40; round++)
			hash = hash * hash + 1;
		mask += zero_after(hash);
		hash ^= (uint64_t)*mask;
		for (int round = 0; round < 10; round++)
			hash = hash * hash + 1;
	}
	return (void *)(uintptr_t)hash;
}

static void run_bystander(void)
{
	run_pair(look_up, (void *)0, (void *)1);
}

static void *add_under_lock(void *unused)
{
	for (long i = operations / 4; i; i--) {
		pthread_mutex_lock(&guarded.lock);
		guarded.total += guarded.limit;
		pthread_mutex_unlock(&guarded.lock);
	}
	return unused;
}

static void run_reader_lock(void)
{
	run_pair(add_under_lock, NULL, NULL);
}

int main(int argc, char **argv)
{
	static const struct sharing_case cases[] = {
		{ "tasks", run_tasks },
		{ "padded-tasks", run_padded_tasks },
		{ "in-turn", run_in_turn },
		{ "store-unlock", run_store_unlock },
		{ "store-fence", run_store_fence },
		{ "padded-store", run_padded_store },
		{ "bystander", run_bystander },
		{ "reader-lock", run_reader_lock },
		{ 0 },
	};

	return run_case(cases, argc, argv);
}
