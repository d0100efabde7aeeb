// SPDX-License-Identifier: GPL-2.0-only
/* What the programs here share: two threads, and a table of cases. */
#pragma once

#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define OWN_LINE __attribute__((aligned(128)))

struct sharing_case {
	const char *name;
	void (*run)(void);
};

static long operations OWN_LINE;

static inline void run_pair(void *(*work)(void *), void *first, void *second)
{
	pthread_t other;

	if (pthread_create(&other, NULL, work, second))
		abort();
	work(first);
	pthread_join(other, NULL);
}

/* The arguments are CASE [MILLIONS OF OPERATIONS]. A case without a name ends the table. */
static inline int run_case(const struct sharing_case *cases, int argc, char **argv)
{
	operations = (argc > 2 ? strtol(argv[2], NULL, 10) : 20) * 1000000;
	for (; argc > 1 && cases->name; cases++) {
		if (!strcmp(cases->name, argv[1])) {
			cases->run();
			return 0;
		}
	}
	return 2;
}
