// SPDX-License-Identifier: GPL-2.0-only
/* What the programs of this folder share: a stopwatch, threads, and a choice of modes. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* The function keeps its name and its frame, whichever the compiler. */
#if __has_attribute(noipa)
#define FRAME __attribute__((noipa))
#else
#define FRAME __attribute__((noinline, disable_tail_calls))
#endif

/* Adds the time that @call takes to *@sum. */
#define TIMED(sum, call)                 \
	do {                             \
		long start = now();      \
		call;                    \
		*(sum) += now() - start; \
	} while (0)

enum {
	MOST_THREADS = 8
};

struct mode {
	const char *name;
	void (*run)(void);
};

static inline long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000L + time.tv_nsec;
}

static inline void check(int is_fine, const char *what)
{
	if (!is_fine) {
		perror(what);
		exit(1);
	}
}

/* Runs @body on @count threads, gives each a pointer to its number, and waits for them. */
static inline void run_threads(int count, void *(*body)(void *))
{
	pthread_t threads[MOST_THREADS];
	int numbers[MOST_THREADS];

	for (int i = 0; i < count; i++) {
		numbers[i] = i;
		check(!pthread_create(&threads[i], NULL, body, &numbers[i]), "pthread_create");
	}
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

/* Runs the mode that the argument names. The last of @modes is all zeros. */
static inline void run_mode(const struct mode *modes, int argc, char **argv)
{
	for (; argc == 2 && modes->name; modes++) {
		if (!strcmp(modes->name, argv[1])) {
			modes->run();
			return;
		}
	}
	fprintf(stderr, "usage: %s MODE\n", argv[0]);
	exit(2);
}
