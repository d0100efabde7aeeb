// SPDX-License-Identifier: GPL-2.0-only
/*
 * unseen kernel|jit|some-jit
 *
 * Two threads spend their time where a timer's samples can't show what they share: in the kernel,
 * on one file's reference count, or in generated code, on one cache line. With some-jit they
 * spend only a third of their time in that code, and share nothing in the rest.
 */
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

typedef void counter(long *count, long times);

static long counts[2];
static counter *generated;
static int descriptor;
static int is_partly_seen;

__attribute__((noinline, section("template"))) static void count_up(long *count, long times)
{
	for (long i = 0; i < times; i++)
		__atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
}

static long cpu_milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* It goes by the clock, so that the shares are the same on every processor. */
static void alternate(long *count)
{
	for (long now; (now = cpu_milliseconds()) < 450;) {
		if (now % 30 < 10)
			generated(count, 10000);
		else
			for (volatile int i = 0; i < 100000; i++)
				continue;
	}
}

static void *work(void *count)
{
	if (is_partly_seen)
		alternate(count);
	else if (generated)
		generated(count, 20000000);
	for (int i = 0; !generated && i < 1500000; i++)
		fcntl(descriptor, F_GETFL);
	return NULL;
}

int main(int argc, char **argv)
{
	extern const char __stop_template[];
	pthread_t other;

	descriptor = open("/dev/zero", O_RDONLY);
	is_partly_seen = argc > 1 && !strcmp(argv[1], "some-jit");
	if (argc > 1 && strstr(argv[1], "jit")) {
		char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
				  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		memcpy(code, (const void *)count_up, (size_t)(__stop_template - (const char *)count_up));
		__builtin___clear_cache(code, code + 4096);
		generated = (counter *)code;
	}
	pthread_create(&other, NULL, work, &counts[0]);
	work(&counts[1]);
	return pthread_join(other, NULL);
}
