// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two threads fight over a lock, and keep made-up secrets where a recorder might copy them: on the
 * stack, in the environment's place above it, in registers, and next to a futex word.
 * With an argument, one thread says "ready" and then waits for ever with a secret on its stack.
 */
#define _GNU_SOURCE
#include <linux/futex.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;

static struct {
	int word;
	char data[28];
} guarded;

/* The secrets are put together at run time, so that the binary does not hold them. */
static void make_secret(char *into, size_t size, const char *place)
{
	snprintf(into, size, "%s%s", place, "SECRET");
}

static void *fight(void *unused)
{
	char password[64];

	make_secret(password, sizeof(password), "STACK_");
	for (int round = 0; round < 50; round++) {
		pthread_mutex_lock(&gate);
		usleep(1000);
		pthread_mutex_unlock(&gate);
		usleep(100);
		__asm__ volatile("" : : "r"(password) : "memory");
	}
	return unused;
}

/* FUTEX_WAIT ignores its last two arguments. It waits long enough for the recorder to look. */
static void *wait_beside_data(void *unused)
{
	char text[16] = "";
	long in_register;

	make_secret(text, sizeof(text), "R_");
	memcpy(&in_register, text, sizeof(in_register));
	make_secret(guarded.data, sizeof(guarded.data), "LOCKED_");
	syscall(SYS_futex, &guarded.word, FUTEX_WAIT_PRIVATE, 0,
		&(struct timespec){ .tv_nsec = 500000000 }, in_register, in_register);
	return unused;
}

static void wait_for_ever(void)
{
	char password[64];

	make_secret(password, sizeof(password), "STACK_");
	make_secret(guarded.data, sizeof(guarded.data), "LOCKED_");
	puts("ready");
	fflush(stdout);
	for (;;) {
		pthread_mutex_lock(&gate);
		__asm__ volatile("" : : "r"(password) : "memory");
	}
}

int main(int argc, char **argv)
{
	pthread_t fighter, waiter;

	if (argc > 1 && argv[1])
		wait_for_ever();
	pthread_create(&fighter, NULL, fight, NULL);
	pthread_create(&waiter, NULL, wait_beside_data, NULL);
	fight(NULL);
	pthread_join(fighter, NULL);
	return pthread_join(waiter, NULL);
}
