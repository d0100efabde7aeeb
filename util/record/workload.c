// SPDX-License-Identifier: GPL-2.0-only
#include "record/workload.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/clock.h"

enum {
	EXIT_CANNOT_RUN = 127,
	EXIT_BY_SIGNAL = 128,
	GRACE_STEP_MS = 5,
};

/* The channel carries one byte to say go, and then errno or, as it closes on exec, nothing. */
static _Noreturn void run_child(int channel, char **command,
				const struct inherited_signals *signals,
				struct launch_options launch)
{
	char go;

	if (TEMP_FAILURE_RETRY(read(channel, &go, 1)) != 1)
		_exit(EXIT_CANNOT_RUN);
	if (launch.input)
		dup2(launch.input, STDIN_FILENO);
	if (launch.discards_output)
		dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
	if (launch.yields_stdout || launch.discards_output)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	inherited_signals__restore(signals);
	execvpe(command[0], command, launch.environment ?: environ);

	int errnum = errno;

	send(channel, &errnum, sizeof(errnum), MSG_NOSIGNAL);
	_exit(EXIT_CANNOT_RUN);
}

struct error *workload__prepare(struct workload *workload, char **command,
				const struct inherited_signals *signals,
				struct launch_options launch)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error__system(errno, "can't run %s", command[0]);

	pid_t pid = fork();
	int errnum = errno;

	close(ends[pid ? 1 : 0]);
	if (!pid)
		run_child(ends[1], command, signals, launch);
	if (pid < 0) {
		close(ends[0]);
		return error__system(errnum, "can't run %s", command[0]);
	}
	*workload = (struct workload){
		.name = command[0], .pid = pid, .channel = ends[0], .is_held = true
	};
	return NULL;
}

static void let_go(struct workload *workload)
{
	if (workload->is_held)
		close(workload->channel);
	workload->is_held = false;
}

static bool reap(struct workload *workload, int options)
{
	int status = 0;

	if (workload->pid &&
	    TEMP_FAILURE_RETRY(wait4(workload->pid, &status, options, &workload->usage))) {
		workload->end_ns = clock__read(CLOCK_MONOTONIC);
		workload->pid = 0;
		workload->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
		workload->status =
			workload->signal ? EXIT_BY_SIGNAL + workload->signal : WEXITSTATUS(status);
	}
	return !workload->pid;
}

struct error *workload__start(struct workload *workload)
{
	int errnum = 0;

	workload->start_ns = clock__read(CLOCK_MONOTONIC);
	if (send(workload->channel, "", 1, MSG_NOSIGNAL) != 1 ||
	    TEMP_FAILURE_RETRY(read(workload->channel, &errnum, sizeof(errnum))) < 0)
		errnum = errno;
	let_go(workload);
	if (!errnum)
		return NULL;

	/* The child is about to exit, and must not pass for a command that had to be ended. */
	reap(workload, 0);
	return error__system(errnum, "can't run %s", workload->name);
}

bool workload__has_ended(struct workload *workload)
{
	return reap(workload, WNOHANG);
}

void workload__stop(struct workload *workload, int grace_ms)
{
	let_go(workload);
	for (; grace_ms > 0 && !workload__has_ended(workload); grace_ms -= GRACE_STEP_MS)
		usleep(GRACE_STEP_MS * 1000);
	if (workload__has_ended(workload))
		return;

	/* One that is stopped must run to act on the signal. */
	workload->was_told_to_end = true;
	kill(workload->pid, SIGTERM);
	kill(workload->pid, SIGCONT);
	reap(workload, 0);
}

void workload__warn_of_signal(const struct workload *workload, struct notes *notes)
{
	const char *name = sigabbrev_np(workload->signal);

	if (workload->was_told_to_end && workload->signal == SIGTERM)
		notes__warn(notes, "the recording ended first, so perfline ended %s with SIGTERM",
			    workload->name);
	else if (workload->signal && name)
		notes__warn(notes, "%s was ended by SIG%s (%s)", workload->name, name,
			    strsignal(workload->signal));
	else if (workload->signal)
		notes__warn(notes, "%s was ended by signal %d", workload->name, workload->signal);
}
