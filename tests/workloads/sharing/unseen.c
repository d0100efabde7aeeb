// SPDX-License-Identifier: GPL-2.0-only
/*
 * unseen kernel|jit
 *
 * Two threads spend their time where a timer's samples can't show what they share: in the kernel,
 * on one file's reference count, or in generated code, on one cache line.
 */
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

typedef void counter(long *count);

static long counts[2];
static counter *generated;
static int descriptor;

__attribute__((noinline, section("template"))) static void count_up(long *count)
{
	for (long i = 0; i < 20000000; i++)
		__atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
}

static void *work(void *count)
{
	if (generated)
		generated(count);
	for (int i = 0; !generated && i < 1500000; i++)
		fcntl(descriptor, F_GETFL);
	return NULL;
}

int main(int argc, char **argv)
{
	extern const char __stop_template[];
	pthread_t other;

	descriptor = open("/dev/zero", O_RDONLY);
	if (argc > 1 && !strcmp(argv[1], "jit")) {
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
