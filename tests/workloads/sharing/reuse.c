// SPDX-License-Identifier: GPL-2.0-only
/*
 * Falsely shares a block at an address that another block had before, after very many allocations.
 *
 * Usage: reuse
 */
#include "harness.h"

static void *count(void *counter)
{
	for (long i = 0; i < 20000000; i++)
		++*(atomic_long *)counter;
	return NULL;
}

int main(void)
{
	for (int i = 0; i < 5000000; i++) {
		void *volatile earlier = malloc(2 * sizeof(long));

		free(earlier);
	}

	atomic_long *counters = malloc(2 * sizeof(*counters)); /* allocates the counters */

	counters[0] = counters[1] = 0;
	run_pair(count, &counters[0], &counters[1]);
	free(counters);
	return 0;
}
