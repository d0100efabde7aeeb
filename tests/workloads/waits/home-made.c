// SPDX-License-Identifier: GPL-2.0-only
/*
 * Locks of the program's own making. Most have functions named after trees, so that only their
 * behaviour shows what they are. The function use_MODE() takes the lock and sleeps with it. The
 * program prints the sum of the waits, and then that for the second lock of the mode `wrapped`.
 *
 * Usage: home-made queue|condition|futex|wrapped|seldom|seldom-two
 */
#include <limits.h>
#include <linux/futex.h>
#include <semaphore.h>
#include <stdbool.h>
#include <sys/syscall.h>

#include "harness.h"

enum {
	THREADS = 4,
	ROUNDS = 10,
	HOLD_US = 6000,
	PAUSE_US = 1000,
	OUTSIDE_US = 20000,
};

static atomic_long waited_ns, second_waited_ns;

/* A queue lock: each waiter draws a ticket, and sleeps on a semaphore of its own. */
static sem_t seats[THREADS];
static atomic_int seated[THREADS * ROUNDS + 1]; /* by ticket: a thread's number plus one, or FREE */
static atomic_int tickets;

enum {
	FREE = -1
};

FRAME static int alder(int thread)
{
	int ticket = tickets++;

	if (atomic_exchange(&seated[ticket], thread + 1) != FREE)
		check(!sem_wait(&seats[thread]), "sem_wait");
	return ticket;
}

FRAME static void aspen(int ticket)
{
	int next = atomic_exchange(&seated[ticket + 1], FREE);

	if (next)
		check(!sem_post(&seats[next - 1]), "sem_post");
}

FRAME static void *use_queue(void *number)
{
	for (int round = 0; round < ROUNDS; round++) {
		int ticket;

		TIMED(&waited_ns, ticket = alder(*(int *)number));
		usleep(HOLD_US);
		aspen(ticket);
		usleep(PAUSE_US);
	}
	return NULL;
}

/* A flag that a condition variable guards. The mutex is only ever held for a moment. */
static pthread_mutex_t inner = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t vacated = PTHREAD_COND_INITIALIZER;
static bool is_occupied;

FRAME static void beech(void)
{
	pthread_mutex_lock(&inner);
	while (is_occupied)
		pthread_cond_wait(&vacated, &inner);
	is_occupied = true;
	pthread_mutex_unlock(&inner);
}

FRAME static void birch(void)
{
	pthread_mutex_lock(&inner);
	is_occupied = false;
	pthread_mutex_unlock(&inner);
	pthread_cond_signal(&vacated);
}

FRAME static void *use_condition(void *number)
{
	for (int round = 0; round < ROUNDS; round++) {
		TIMED(&waited_ns, beech());
		usleep(HOLD_US);
		birch();
		usleep(PAUSE_US);
	}
	return number;
}

/* A bare futex, whose values are not those of glibc's mutex. Its release wakes every waiter. */
static atomic_int word;

enum {
	TAKEN = 7
};

FRAME static void cedar(void)
{
	while (atomic_exchange(&word, TAKEN))
		syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, TAKEN, NULL);
}

FRAME static void cherry(void)
{
	word = 0;
	syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

FRAME static void *use_futex(void *number)
{
	for (int round = 0; round < ROUNDS; round++) {
		TIMED(&waited_ns, cedar());
		usleep(HOLD_US);
		cherry();
		usleep(PAUSE_US);
	}
	return number;
}

/*
 * A mutex whose release wakes only if another thread has come. Its last owner thus makes no call on
 * it until the next wait, and is outside the lock for most of that time. It is named like a library
 * function, because that is what marks a mutex in a recording of futex calls alone.
 */
static int held_value = TAKEN;
static atomic_int state, wanting;

FRAME static void pthread_counted_mutex_lock(void)
{
	wanting++;
	while (atomic_exchange(&state, held_value))
		syscall(SYS_futex, &state, FUTEX_WAIT_PRIVATE, held_value, NULL);
}

FRAME static void pthread_counted_mutex_unlock(void)
{
	state = 0;
	if (--wanting)
		syscall(SYS_futex, &state, FUTEX_WAKE_PRIVATE, 1);
}

/* Thread 0 always comes first. They agree on that through pipes, so as to use no other futex. */
static int turns[2][2];

FRAME static void *use_seldom(void *number)
{
	int is_second = *(int *)number;
	char turn = 0;

	for (int round = 0; round < ROUNDS; round++) {
		if (is_second || round)
			check(read(turns[is_second][0], &turn, 1) == 1, "read");
		TIMED(&waited_ns, pthread_counted_mutex_lock());
		if (!is_second) {
			check(write(turns[1][1], &turn, 1) == 1, "write");
			usleep(2 * HOLD_US);
		}
		pthread_counted_mutex_unlock();
		if (is_second) {
			usleep(OUTSIDE_US);
			check(write(turns[0][1], &turn, 1) == 1, "write");
		}
	}
	return NULL;
}

/* Two mutexes on the heap, where they have no names, behind one wrapper. */
static pthread_mutex_t *first, *second;

FRAME static void elder(pthread_mutex_t *mutex)
{
	check(!pthread_mutex_lock(mutex), "pthread_mutex_lock");
}

FRAME static void elm(pthread_mutex_t *mutex)
{
	check(!pthread_mutex_unlock(mutex), "pthread_mutex_unlock");
}

FRAME static void use_first(void)
{
	TIMED(&waited_ns, elder(first));
	usleep(HOLD_US);
	elm(first);
	usleep(PAUSE_US);
}

FRAME static void use_second(void)
{
	TIMED(&second_waited_ns, elder(second));
	usleep(HOLD_US);
	elm(second);
	usleep(PAUSE_US);
}

static void *use_either(void *number)
{
	for (int round = 0; round < ROUNDS; round++) {
		if (*(int *)number < THREADS)
			use_first();
		else
			use_second();
	}
	return NULL;
}

static void run_queue(void)
{
	seated[0] = FREE;
	for (int i = 0; i < THREADS; i++)
		sem_init(&seats[i], 0, 0);
	run_threads(THREADS, use_queue);
}

static void run_condition(void)
{
	run_threads(THREADS, use_condition);
}

static void run_futex(void)
{
	run_threads(THREADS, use_futex);
}

static void run_seldom(void)
{
	check(!pipe(turns[0]) && !pipe(turns[1]), "pipe");
	run_threads(2, use_seldom);
}

/* The same, but the mutex's word has the value that glibc's has when it is contended. */
static void run_seldom_two(void)
{
	held_value = 2;
	run_seldom();
}

static pthread_mutex_t *new_mutex(void)
{
	pthread_mutex_t *mutex = malloc(sizeof(pthread_mutex_t));

	check(mutex && !pthread_mutex_init(mutex, NULL), "pthread_mutex_init");
	return mutex;
}

static void run_wrapped(void)
{
	first = new_mutex();
	second = new_mutex();
	run_threads(THREADS + 2, use_either);
}

int main(int argc, char **argv)
{
	static const struct mode modes[] = {
		{ "queue", run_queue },
		{ "condition", run_condition },
		{ "futex", run_futex },
		{ "wrapped", run_wrapped },
		{ "seldom", run_seldom },
		{ "seldom-two", run_seldom_two },
		{ 0 },
	};

	run_mode(modes, argc, argv);
	printf("%ld\n%ld\n", (long)waited_ns, (long)second_waited_ns);
	return 0;
}
