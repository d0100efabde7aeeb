// SPDX-License-Identifier: GPL-2.0-only
/*
 * Locks that cost their time in different ways.
 *
 *   blocked     the holder of `gate` is blocked in poll(), in await_reply()
 *   running     the holder of `gate` computes, in compute()
 *   spin        threads spin for the pthread spinlock `latch`, in use_latch()
 *   own-spin    threads spin for the hand-written lock `flag`, in use_flag()
 *   short       threads take `gate` all the time, for one increment
 *   kernel      map_little() waits for the kernel's mmap_lock, which map_much() holds
 *   flood       threads fight for one of the kernel's spinlocks, while another naps NAPS times
 *
 * The two modes that spin print the CPU time that they spent on it. The flood prints the naps, and
 * the percentage of one CPU that the program kept busy.
 */
#include <linux/futex.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "harness.h"

enum {
	THREADS = 3,
	ROUNDS = 8,
	HOLD_MS = 10,
	PAUSE_US = 1000,
	SPIN_CPU_NS = 150000000,
	INCREMENTS = 2000000,
	LARGE_MAPPING = 32 << 20,
	NAPS = 1000,
};

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static volatile long counter;

static long cpu_time(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1000000000L + time.tv_nsec;
}

FRAME static void await_reply(void)
{
	check(!poll(NULL, 0, HOLD_MS), "poll");
}

FRAME static void compute(void)
{
	for (long start = cpu_time(); cpu_time() - start < HOLD_MS * 1000000L;) {
		for (int i = 0; i < 200000; i++)
			counter++;
	}
}

static void (*critical_section)(void);

FRAME static void *use_gate(void *number)
{
	for (int round = 0; round < ROUNDS; round++) {
		pthread_mutex_lock(&gate);
		critical_section();
		pthread_mutex_unlock(&gate);
		usleep(PAUSE_US);
	}
	return number;
}

static void run_blocked(void)
{
	critical_section = await_reply;
	run_threads(THREADS, use_gate);
}

static void run_running(void)
{
	critical_section = compute;
	run_threads(THREADS, use_gate);
}

static pthread_spinlock_t latch;
static atomic_int flag;

FRAME static void *use_latch(void *unused)
{
	pthread_spin_lock(&latch);
	pthread_spin_unlock(&latch);
	return unused;
}

FRAME static void *use_flag(void *unused)
{
	while (atomic_exchange(&flag, 1))
		;
	flag = 0;
	return unused;
}

/* Returns once a new thread has spun in @use for long enough, however busy the machine is. */
static pthread_t let_spin(void *(*use)(void *))
{
	struct timespec spun = { 0 };
	pthread_t thread;
	clockid_t clock;

	check(!pthread_create(&thread, NULL, use, NULL), "pthread_create");
	check(!pthread_getcpuclockid(thread, &clock), "pthread_getcpuclockid");
	while (!spun.tv_sec && spun.tv_nsec < SPIN_CPU_NS) {
		usleep(HOLD_MS * 1000);
		clock_gettime(clock, &spun);
	}
	printf("%ld\n", spun.tv_sec * 1000000000L + spun.tv_nsec);
	return thread;
}

static void run_spin(void)
{
	pthread_t thread;

	pthread_spin_init(&latch, PTHREAD_PROCESS_PRIVATE);
	pthread_spin_lock(&latch);
	thread = let_spin(use_latch);
	pthread_spin_unlock(&latch);
	pthread_join(thread, NULL);
}

static void run_own_spin(void)
{
	pthread_t thread;

	flag = 1;
	thread = let_spin(use_flag);
	flag = 0;
	pthread_join(thread, NULL);
}

FRAME static void *increment(void *number)
{
	for (int i = 0; i < INCREMENTS; i++) {
		pthread_mutex_lock(&gate);
		counter++;
		pthread_mutex_unlock(&gate);
	}
	return number;
}

static void run_short(void)
{
	run_threads(THREADS + 1, increment);
}

static atomic_bool is_done;

FRAME static void map_much(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		void *memory = mmap(NULL, LARGE_MAPPING, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

		check(memory != MAP_FAILED && !munmap(memory, LARGE_MAPPING), "mmap");
	}
	is_done = 1;
}

FRAME static void map_little(void)
{
	while (!is_done) {
		usleep(PAUSE_US);
		munmap(mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1); /* waits */
	}
}

static void *map(void *number)
{
	if (*(int *)number == THREADS)
		map_much();
	else
		map_little();
	return NULL;
}

static void run_kernel(void)
{
	run_threads(THREADS + 1, map);
}

/* A futex call with the wrong value takes the lock of the futex's bucket, and returns at once. */
static void *flood(void *number)
{
	if (*(int *)number == THREADS) {
		for (int nap = 0; nap < NAPS; nap++)
			usleep(PAUSE_US);
		printf("%d\n", NAPS);
		is_done = 1;
	}
	while (!is_done)
		syscall(SYS_futex, &flag, FUTEX_WAIT_PRIVATE, 1, NULL);
	return NULL;
}

static void run_flood(void)
{
	long start = now();

	run_threads(THREADS + 1, flood);
	printf("%.0f\n", 100 * 1e9 * (double)clock() / CLOCKS_PER_SEC / (double)(now() - start));
}

int main(int argc, char **argv)
{
	static const struct mode modes[] = {
		{ "blocked", run_blocked },
		{ "running", run_running },
		{ "spin", run_spin },
		{ "own-spin", run_own_spin },
		{ "short", run_short },
		{ "kernel", run_kernel },
		{ "flood", run_flood },
		{ 0 },
	};

	run_mode(modes, argc, argv);
	return 0;
}
