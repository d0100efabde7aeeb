// SPDX-License-Identifier: GPL-2.0-only
/* Prints the CPU nanoseconds of a get and a put, ten frames below main, for tools/bench-refcnt. */
#include <refcnt.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { OBJECTS = 1000000, PAIRS = 4 * OBJECTS, DEPTH = 10 };

struct object {
	refcnt_t refcnt;
	char payload[56];
};

static struct object *objects;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void get_and_put(struct object *object)
{
#ifdef BARE_ATOMICS
	__atomic_fetch_add(&object->refcnt.count, 1, __ATOMIC_RELAXED);
	if (!__atomic_sub_fetch(&object->refcnt.count, 1, __ATOMIC_ACQ_REL))
		abort();
#else
	refcnt__get(object, refcnt);
	if (refcnt__put(object, refcnt))
		abort();
#endif
}

static __attribute__((noinline)) void descend(int depth)
{
	if (depth > 1) {
		descend(depth - 1);
		__asm__ __volatile__(""); /* keeps the frame */
		return;
	}
	/* A large prime stride visits every object, in an order that caches don't help. */
	for (long i = 0; i < PAIRS; i++)
		get_and_put(&objects[i * 611953 % OBJECTS]);
}

int main(void)
{
	objects = calloc(OBJECTS, sizeof(*objects));
	for (struct object *object = objects; object < objects + OBJECTS; object++)
		refcnt__init(object, refcnt, 1);

	double start = now();

	descend(DEPTH);
	printf("%.1f\n", (now() - start) / PAIRS);
	for (struct object *object = objects; object < objects + OBJECTS; object++) {
		if (refcnt__put(object, refcnt))
			refcnt__exit(object, refcnt);
	}
	free(objects);
	return 0;
}
