/* Two threads that each, COUNT times, fault in a page and write `counter` in touch(), and call
 * getppid(). With a GATE, the second thread prints its id, and both wait until that file exists.
 * Usage: tally COUNT [GATE] */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

volatile long counter;
static long count;
static const char *gate;

__attribute__((noinline)) void touch(volatile char *page)
{
	*page = 1;
	counter = 1;
}

__attribute__((noinline)) void work(void)
{
	long page = getpagesize();
	char *area = mmap(NULL, count * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (area == MAP_FAILED)
		abort();
	madvise(area, count * page, MADV_NOHUGEPAGE);
	while (gate && access(gate, F_OK))
		usleep(5000);
	for (long i = 0; i < count; i++) {
		touch(area + i * page);
		getppid();
	}
}

static void *second(void *unused)
{
	if (gate)
		dprintf(STDOUT_FILENO, "%d\n", gettid());
	work();
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc < 2)
		return 2;
	count = strtol(argv[1], NULL, 10);
	gate = argv[2];
	if (pthread_create(&thread, NULL, second, NULL))
		return 1;
	work();
	return pthread_join(thread, NULL);
}
