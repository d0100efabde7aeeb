// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes the signal that $PERF_REFCNT_DEBUG_SIGNAL names call refcnt__report(). A report takes locks
 * and allocates, which a handler must not, so the handler only wakes a thread.
 */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/types.h"
#include "refcnt.h"

#define VARIABLE "PERF_REFCNT_DEBUG_SIGNAL"

static int chosen;
static sem_t requests;

static void request_report(int signal UNUSED)
{
	int errnum = errno;

	sem_post(&requests);
	errno = errnum;
}

static void *serve_requests(void *unused)
{
	while (!TEMP_FAILURE_RETRY(sem_wait(&requests)))
		refcnt__report();
	return unused;
}

/* The thread takes none of the program's signals. It takes ours even if all others block that. */
static void start_thread(void)
{
	pthread_attr_t attributes;
	pthread_t thread;
	sigset_t blocked;

	sem_init(&requests, 0, 0);
	sigfillset(&blocked);
	sigdelset(&blocked, chosen);
	pthread_attr_init(&attributes);
	pthread_attr_setsigmask_np(&attributes, &blocked);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	if (pthread_create(&thread, &attributes, serve_requests, NULL))
		fputs("REFCNT: warning: can't start the thread that answers " VARIABLE "\n",
		      stderr);
	pthread_attr_destroy(&attributes);
}

/* Takes "USR2", "SIGUSR2" or a number. Returns 0 if it is none of those. */
static int signal_named(const char *name)
{
	char *end;
	long number = strtol(name, &end, 10);

	if (!*end)
		return number > 0 && number < NSIG ? (int)number : 0;
	name += strncasecmp(name, "SIG", strlen("SIG")) ? 0 : strlen("SIG");
	for (int signal = 1; signal < NSIG; signal++) {
		if (!strcasecmp(name, sigabbrev_np(signal) ?: "?"))
			return signal;
	}
	return 0;
}

/*
 * It comes after the tracer's constructor, so that a forked child has the lock before its thread.
 */
__attribute__((constructor(102))) static void listen_for_signal(void)
{
	const struct sigaction action = { .sa_handler = request_report, .sa_flags = SA_RESTART };
	const char *name = secure_getenv(VARIABLE);

	if (!name || !*name)
		return;
	chosen = signal_named(name);
	if (!chosen || sigaction(chosen, &action, NULL)) {
		fprintf(stderr,
			"REFCNT: warning: " VARIABLE
			"=%s is no signal that can be caught; try USR2\n",
			name);
		return;
	}
	start_thread();
	pthread_atfork(NULL, NULL, start_thread);
}
