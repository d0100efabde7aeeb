// SPDX-License-Identifier: GPL-2.0-only
/*
 * One leak in the middle of a million balanced pairs on the same object, or of as many as the
 * argument says. The puts are tail calls. Prints the peak memory in kB.
 */
#include <refcnt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#define NOINLINE __attribute__((noinline))

struct config {
	refcnt_t refs;
	long reads, writes;
};

static struct config *current;

NOINLINE void config_ref(struct config *config)
{
	refcnt__get(config, refs);
}

NOINLINE void config_unref(struct config *config)
{
	if (refcnt__put(config, refs)) {
		refcnt__exit(config, refs);
		free(config);
	}
}

NOINLINE void serve_read(void)
{
	config_ref(current);
	current->reads++;
	config_unref(current);
}

NOINLINE void serve_write(void)
{
	config_ref(current);
	current->writes++;
	config_unref(current);
}

NOINLINE void print_status(void)
{
	config_ref(current); /* CULPRIT print_status */
	current->reads = current->writes = 0;
}

int main(int argc, char **argv)
{
	long requests = argc > 1 ? strtol(argv[1], NULL, 10) : 1000000;
	struct config *config = calloc(1, sizeof(*config));
	struct rusage usage;

	refcnt__init(config, refs, 1);
	current = config;
	for (long i = 0; i < requests; i++) {
		if (i % 3)
			serve_read();
		else
			serve_write();
		if (i == requests / 2)
			print_status();
	}
	config_unref(config);
	getrusage(RUSAGE_SELF, &usage);
	printf("%ld\n", usage.ru_maxrss);
	return 0;
}
