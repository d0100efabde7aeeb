// SPDX-License-Identifier: GPL-2.0-only
/* User-space lock contention with a known answer. The program times its own waits and prints them.
 *
 *   cache.lock   the worst lock: lookup() waits, and rebuild_index() holds it while they do
 *   journal      a heap mutex from journal_new(): append() waits, flush_journal() holds
 *   idle_cond    a condition variable that one thread sleeps on throughout: not contention
 *
 * Usage: user-locks [ROUNDS] */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noinline))

struct cache {
	long hits;
	pthread_mutex_t lock;
	long entries;
};
struct journal {
	long bytes;
	pthread_mutex_t mutex;
};

static struct cache cache = { .lock = PTHREAD_MUTEX_INITIALIZER };
static struct journal *journal;
static pthread_mutex_t idle_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t idle_cond = PTHREAD_COND_INITIALIZER;
static atomic_long cache_wait_ns, journal_wait_ns;
static atomic_int done;

static long now(void)
{
	struct timespec t;

	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1000000000L + t.tv_nsec;
}

#define TIMED_LOCK(mutex, total)           \
	do {                               \
		long start = now();        \
		pthread_mutex_lock(mutex); \
		(total) += now() - start;  \
	} while (0)

FRAME static struct journal *journal_new(void)
{
	struct journal *created = calloc(1, sizeof(*created));

	pthread_mutex_init(&created->mutex, NULL);
	return created;
}

FRAME static void rebuild_index(void)
{
	TIMED_LOCK(&cache.lock, cache_wait_ns);
	usleep(8000);
	cache.entries++;
	pthread_mutex_unlock(&cache.lock);
}

FRAME static void lookup(void)
{
	TIMED_LOCK(&cache.lock, cache_wait_ns);
	cache.hits++;
	pthread_mutex_unlock(&cache.lock);
}

FRAME static void flush_journal(void)
{
	TIMED_LOCK(&journal->mutex, journal_wait_ns);
	usleep(2000);
	journal->bytes = 0;
	pthread_mutex_unlock(&journal->mutex);
}

FRAME static void append(void)
{
	TIMED_LOCK(&journal->mutex, journal_wait_ns);
	journal->bytes++;
	pthread_mutex_unlock(&journal->mutex);
}

static void *client(void *unused)
{
	while (!done) {
		lookup();
		append();
		usleep(200);
	}
	return unused;
}

static void *idler(void *unused)
{
	pthread_mutex_lock(&idle_mutex);
	while (!done)
		pthread_cond_wait(&idle_cond, &idle_mutex);
	pthread_mutex_unlock(&idle_mutex);
	return unused;
}

int main(int argc, char **argv)
{
	long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
	pthread_t threads[4];

	journal = journal_new();
	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, i ? client : idler, NULL);
	for (long i = 0; i < rounds; i++) {
		rebuild_index();
		usleep(500);
		flush_journal();
		usleep(500);
	}
	pthread_mutex_lock(&idle_mutex);
	done = 1;
	pthread_cond_signal(&idle_cond);
	pthread_mutex_unlock(&idle_mutex);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	printf("cache.lock %ld\njournal %ld\n", (long)cache_wait_ns, (long)journal_wait_ns);
	return 0;
}
