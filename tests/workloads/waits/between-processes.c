// SPDX-License-Identifier: GPL-2.0-only
/*
 * Three processes take turns at one lock, in the function use_MODE(), and sleep while they have it.
 * The program prints the sum of their waits.
 *
 * Usage: between-processes flock|fcntl|sysv|shared
 */
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sem.h>
#include <sys/wait.h>

#include "harness.h"

enum {
	PROCESSES = 3,
	ROUNDS = 10,
	HOLD_US = 8000,
	PAUSE_US = 1000,
};

static struct shared {
	atomic_long waited_ns;
	pthread_mutex_t mutex;
} * shared;

static int semaphore;

static int open_file(void)
{
	int file = open("turns.lock", O_RDWR | O_CREAT, 0600);

	check(file >= 0, "turns.lock");
	return file;
}

FRAME static void use_flock(void)
{
	int file = open_file();

	TIMED(&shared->waited_ns, check(!flock(file, LOCK_EX), "flock"));
	usleep(HOLD_US);
	flock(file, LOCK_UN);
	close(file);
}

FRAME static void use_fcntl(void)
{
	struct flock take = { .l_type = F_WRLCK }, give = { .l_type = F_UNLCK };
	int file = open_file();

	TIMED(&shared->waited_ns, check(!fcntl(file, F_SETLKW, &take), "fcntl"));
	usleep(HOLD_US);
	fcntl(file, F_SETLK, &give);
	close(file);
}

FRAME static void use_sysv(void)
{
	struct sembuf take = { .sem_op = -1 }, give = { .sem_op = 1 };

	TIMED(&shared->waited_ns, check(!semop(semaphore, &take, 1), "semop"));
	usleep(HOLD_US);
	check(!semop(semaphore, &give, 1), "semop");
}

FRAME static void use_shared(void)
{
	TIMED(&shared->waited_ns, pthread_mutex_lock(&shared->mutex));
	usleep(HOLD_US);
	check(!pthread_mutex_unlock(&shared->mutex), "pthread_mutex_unlock");
}

static void take_turns(void (*use)(void))
{
	for (int i = 0; i < PROCESSES; i++) {
		pid_t child = fork();

		check(child >= 0, "fork");
		if (child)
			continue;
		for (int round = 0; round < ROUNDS; round++) {
			use();
			usleep(PAUSE_US);
		}
		_exit(0);
	}
	while (wait(NULL) > 0)
		;
}

static void run_flock(void)
{
	take_turns(use_flock);
}

static void run_fcntl(void)
{
	take_turns(use_fcntl);
}

static void run_sysv(void)
{
	semaphore = semget(IPC_PRIVATE, 1, 0600);
	check(semaphore >= 0 && !semctl(semaphore, 0, SETVAL, 1), "semget");
	take_turns(use_sysv);
	semctl(semaphore, 0, IPC_RMID);
}

static void run_shared(void)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	pthread_mutex_init(&shared->mutex, &attributes);
	take_turns(use_shared);
}

int main(int argc, char **argv)
{
	static const struct mode modes[] = {
		{ "flock", run_flock },
		{ "fcntl", run_fcntl },
		{ "sysv", run_sysv },
		{ "shared", run_shared },
		{ 0 },
	};

	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	check(shared != MAP_FAILED, "mmap");
	run_mode(modes, argc, argv);
	printf("%ld\n", (long)shared->waited_ns);
	return 0;
}
