// SPDX-License-Identifier: GPL-2.0-only
/*
 * Threads share sessions, which have a counter of the program's own, and each hold a user. With the
 * argument "leak", one path forgets its put. With "serve", it handles a request for each line of input.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef NOINLINE
#define NOINLINE __attribute__((noinline))
#endif

enum {
	THREADS = 4,
	REQUESTS = 100,
};

struct object {
	int references;
	struct object *held;
};

static int leaks;

/* Takes over the reference to @held. */
NOINLINE struct object *object_new(struct object *held)
{
	struct object *object = malloc(sizeof(*object));

	*object = (struct object){ 1, held };
	return object;
}

/* Optimized for x86, it starts with a lock prefix. */
NOINLINE void object_hold(struct object *object)
{
	__atomic_fetch_add(&object->references, 1, __ATOMIC_RELAXED);
}

NOINLINE void object_drop(struct object *object)
{
	if (__atomic_sub_fetch(&object->references, 1, __ATOMIC_ACQ_REL))
		return;
	if (object->held)
		object_drop(object->held); /* NOLINT(misc-no-recursion) */
	free(object);
}

__attribute__((noinline)) static int handle(struct object *session, int number)
{
	object_hold(session); /* CULPRIT handle */
	if (leaks && number % 50 == 7)
		return -1;
	object_drop(session);
	return 0;
}

__attribute__((noinline)) static int serve(int number)
{
	struct object *user = object_new(NULL);
	struct object *session = object_new(user);
	int result = handle(session, number);

	object_drop(session);
	return result;
}

static void *work(void *unused)
{
	for (int number = 0; number < REQUESTS; number++)
		serve(number);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS];
	char line[16];

	leaks = argc > 1;
	while (leaks && !strcmp(argv[1], "serve") && fgets(line, sizeof(line), stdin))
		serve((int)strtol(line, NULL, 10));
	for (int i = 0; i < THREADS; i++) {
		if (pthread_create(&threads[i], NULL, work, NULL))
			return 1;
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
