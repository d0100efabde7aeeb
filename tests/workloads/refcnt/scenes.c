// SPDX-License-Identifier: GPL-2.0-only
/* Small cases for the form of the report. The argument names one; "done" is printed after it. */
#include <refcnt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

struct thing {
	refcnt_t refcnt;
};

/* The debugger has a function of this name too. */
void *xmalloc(size_t size)
{
	return calloc(1, size);
}

static struct thing *make(const char *class_name)
{
	struct thing *thing = xmalloc(sizeof(*thing));

	refcnt__init_as(thing, refcnt, 1, class_name);
	return thing;
}

static inline __attribute__((always_inline)) void hold(struct thing *thing)
{
	refcnt__get(thing, refcnt); /* HOLD hold */
}

static void drop(struct thing *thing)
{
	if (refcnt__put(thing, refcnt)) {
		refcnt__exit(thing, refcnt);
		free(thing);
	}
}

static void balanced(void)
{
	for (int i = 0; i < 200000; i++) {
		struct thing *thing = make("thing");

		hold(thing);
		drop(thing);
		drop(thing);
	}
}

static void print_peak(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	printf("%ld\n", usage.ru_maxrss);
}

/* The first round fills the fixed number of records that are kept of released objects. */
static void churn(void)
{
	balanced();
	print_peak();
	balanced();
	print_peak();
}

static void two_classes(void)
{
	for (volatile int i = 0; i < 5; i++)
		make(i < 2 ? "map" : "dso");
}

static void many_classes(void)
{
	static char names[300][16];

	for (int i = 0; i < 300; i++) {
		snprintf(names[i], sizeof(names[i]), "class%d", i + 1);
		for (int made = 0; made <= i; made++)
			make(names[i]);
	}
}

static void twins(void)
{
	for (volatile int i = 0; i < 7; i++)
		hold(make("twin")); /* TWIN twins */
}

static void long_history(void)
{
	struct thing *thing = make("thing");

	for (volatile int i = 0; i < 100; i++)
		hold(thing);
}

static void last_put(struct thing *thing)
{
	(void)refcnt__put(thing, refcnt); /* LAST last_put */
}

static void below_zero(void)
{
	struct thing *thing = make("thing");

	last_put(thing);
	(void)refcnt__put(thing, refcnt); /* BELOW below_zero */
}

static void after_zero(void)
{
	struct thing *thing = make("thing");

	last_put(thing);
	refcnt__get(thing, refcnt); /* AFTER after_zero */
}

static void early_exit(void)
{
	struct thing *thing = make("thing");

	hold(thing);
	last_put(thing);
	refcnt__exit(thing, refcnt); /* EARLY early_exit */
	free(thing);
}

static void forked(void)
{
	struct thing *inherited = make("inherited");

	if (!fork()) {
		hold(inherited);
		make("own");
		exit(0);
	}
	wait(NULL);
	drop(inherited);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
#define SCENE(name) { #name, name }
		SCENE(balanced),   SCENE(churn),	SCENE(two_classes), SCENE(many_classes),
		SCENE(twins),	   SCENE(long_history), SCENE(below_zero),  SCENE(after_zero),
		SCENE(early_exit), SCENE(forked),
	};

	for (size_t i = 0; argc == 2 && i < sizeof(scenes) / sizeof(*scenes); i++) {
		if (!strcmp(scenes[i].name, argv[1])) {
			scenes[i].play();
			puts("done");
			fputs("the scene is over\n", stderr);
			return 0;
		}
	}
	return 2;
}
