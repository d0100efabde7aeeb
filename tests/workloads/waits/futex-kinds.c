// SPDX-License-Identifier: GPL-2.0-only
/*
 * Three threads queue for the lock `alpha`, and three for `beta`, all through the same functions.
 * The mode says in which system call they sleep. The program exits with 77 if the kernel lacks it.
 *
 * In the mode `bystander`, one thread waits for `guarded` until the program exits. The number that
 * the lock guards is that thread's id, and lies where glibc's mutex has its owner.
 *
 * Usage: futex-kinds pthread|futex_wait|futex_waitv|bystander
 */
#include <errno.h>
#include <linux/futex.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>

#include "harness.h"

#define ANY_WAITER 0xffffffffUL

enum {
	THREADS = 6,
	ROUNDS = 8,
	HOLD_US = 4000,
	PAUSE_US = 1000,
	CONTENDED = 2,

	/* Older headers lack these. */
	CALL_FUTEX_WAITV = 449,
	CALL_FUTEX_WAKE = 454,
	CALL_FUTEX_WAIT = 455,
	PRIVATE_32_BITS = 2 | FUTEX_PRIVATE_FLAG,
};

static atomic_uint alpha, beta;
static pthread_mutex_t alpha_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t beta_mutex = PTHREAD_MUTEX_INITIALIZER;
static long wait_call;

static struct {
	atomic_uint word;
	_Alignas(8) uint64_t number;
} guarded;

FRAME static void take(atomic_uint *word)
{
	const uint64_t entry[] = { CONTENDED, (uintptr_t)word, PRIVATE_32_BITS };
	bool is_vector = wait_call == CALL_FUTEX_WAITV;

	while (atomic_exchange(word, CONTENDED))
		syscall(wait_call, is_vector ? (const void *)entry : word, is_vector ? 1L : CONTENDED,
			is_vector ? 0 : ANY_WAITER, is_vector ? 0L : PRIVATE_32_BITS, NULL, 0);
}

FRAME static void give(atomic_uint *word)
{
	*word = 0;
	syscall(CALL_FUTEX_WAKE, word, ANY_WAITER, 1, PRIVATE_32_BITS);
}

FRAME static void *use_word(void *number)
{
	atomic_uint *word = *(int *)number % 2 ? &alpha : &beta;

	for (int i = 0; i < ROUNDS; i++) {
		take(word);
		usleep(HOLD_US);
		give(word);
		usleep(PAUSE_US);
	}
	return NULL;
}

FRAME static void *use_mutex(void *number)
{
	pthread_mutex_t *mutex = *(int *)number % 2 ? &alpha_mutex : &beta_mutex;

	for (int i = 0; i < ROUNDS; i++) {
		pthread_mutex_lock(mutex);
		usleep(HOLD_US);
		pthread_mutex_unlock(mutex);
		usleep(PAUSE_US);
	}
	return NULL;
}

static void run_pthread(void)
{
	run_threads(THREADS, use_mutex);
}

static void run_with(long call)
{
	if (syscall(CALL_FUTEX_WAKE, &alpha, 1UL, 1, PRIVATE_32_BITS) < 0 && errno == ENOSYS)
		exit(77);
	wait_call = call;
	run_threads(THREADS, use_word);
}

static void run_futex_wait(void)
{
	run_with(CALL_FUTEX_WAIT);
}

static void run_futex_waitv(void)
{
	run_with(CALL_FUTEX_WAITV);
}

static void *stand_by(void *unused)
{
	guarded.number = (uint64_t)syscall(SYS_gettid);
	while (atomic_exchange(&guarded.word, CONTENDED))
		syscall(SYS_futex, &guarded.word, FUTEX_WAIT_PRIVATE, CONTENDED, NULL);
	return unused;
}

static void run_bystander(void)
{
	pthread_t thread;

	guarded.word = CONTENDED;
	check(!pthread_create(&thread, NULL, stand_by, NULL), "pthread_create");
	usleep(500000);
}

int main(int argc, char **argv)
{
	static const struct mode modes[] = {
		{ "pthread", run_pthread },
		{ "futex_wait", run_futex_wait },
		{ "futex_waitv", run_futex_waitv },
		{ "bystander", run_bystander },
		{ 0 },
	};

	run_mode(modes, argc, argv);
	return 0;
}
