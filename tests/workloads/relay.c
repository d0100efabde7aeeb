/* Keeps starting threads until it has 200. Once the file GATE exists, each faults in one page in
 * touch(). Usage: relay GATE */
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

enum { THREADS = 200 };

__attribute__((noinline)) void touch(volatile char *page)
{
	*page = 1;
}

static void *run(void *gate)
{
	while (access(gate, F_OK))
		usleep(50000);
	touch(mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS];

	if (argc != 2)
		return 2;
	for (int i = 0; i < THREADS; i++) {
		if (pthread_create(&threads[i], NULL, run, argv[1]))
			return 1;
		usleep(200);
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
