/*
 * Two threads queue for the lock `big`, in a process that a recorder could lose sight of.
 *
 * Usage: processes MODE
 *
 *   plain     in this process
 *   exec      in the program that a second thread executes
 *   daemon    in a daemon, once the file "go" exists; it then removes that file
 *   child     in a child, which says "ready" and goes on until its parent ends
 *   brief     in this process, after thousands of threads have come and gone
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
	ROUNDS = 60,
	HOLD_US = 2000,
	BRIEF_THREADS = 3000,
};

static pthread_mutex_t big = PTHREAD_MUTEX_INITIALIZER;

static void *crowd(void *unused)
{
	for (int round = 0; round < ROUNDS; round++) {
		pthread_mutex_lock(&big);
		usleep(HOLD_US);
		pthread_mutex_unlock(&big);
		usleep(HOLD_US / 10);
	}
	return unused;
}

static void *execute(void *unused)
{
	execl("/proc/self/exe", "processes", "plain", NULL);
	return unused;
}

static void *do_nothing(void *unused)
{
	return unused;
}

static void run_threads(void *(*body)(void *), int count)
{
	pthread_t threads[2];

	for (int i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, body, NULL);
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static void serve_in_child(void)
{
	if (fork())
		pause();
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	puts("ready");
	fflush(stdout);
	for (;;)
		run_threads(crowd, 2);
}

static void become_daemon(void)
{
	if (daemon(1, 0))
		_exit(1);
	close_range(STDERR_FILENO + 1, ~0U, 0);
	for (int tries = 0; access("go", F_OK) && tries < 2000; tries++)
		usleep(10000);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	if (!strcmp(mode, "exec"))
		run_threads(execute, 1);
	if (!strcmp(mode, "child"))
		serve_in_child();
	if (!strcmp(mode, "daemon"))
		become_daemon();
	for (int i = 0; !strcmp(mode, "brief") && i < BRIEF_THREADS; i++)
		run_threads(do_nothing, 1);
	for (int i = 0; i < (strcmp(mode, "brief") ? 1 : 4); i++)
		run_threads(crowd, 2);
	unlink("go");
	return 0;
}
