// SPDX-License-Identifier: GPL-2.0-only
#include "record/signals.h"

#include <errno.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/file.h"

struct error *held_signals__hold(struct held_signals *signals)
{
	/* With the last two blocked, write() fails on a closed pipe or a file size limit. */
	static const int numbers[] = {
		SIGINT, SIGTERM, SIGHUP, SIGCHLD, SIGUSR2, SIGPIPE, SIGXFSZ
	};
	sigset_t held;

	sigemptyset(&held);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		sigaddset(&held, numbers[i]);
	signals->inherited.ignores_children = signal(SIGCHLD, SIG_DFL) == SIG_IGN;
	sigprocmask(SIG_BLOCK, &held, &signals->inherited.mask);
	signals->are_held = true;
	signals->fd = signalfd(-1, &held, SFD_CLOEXEC | SFD_NONBLOCK);
	return signals->fd < 0 ? error__system(errno, "can't wait for signals") : NULL;
}

void inherited_signals__restore(const struct inherited_signals *inherited)
{
	if (inherited->ignores_children)
		signal(SIGCHLD, SIG_IGN);
	sigprocmask(SIG_SETMASK, &inherited->mask, NULL);
}

/* As under nohup. A signal that is blocked is delivered all the same. */
static bool is_ignored(int number)
{
	struct sigaction action;

	return !sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN;
}

/* SIGPIPE and SIGXFSZ only accompany a failed write, which is handled where it fails. */
static bool asks_to_stop(int number)
{
	return number == SIGINT || number == SIGTERM || (number == SIGHUP && !is_ignored(SIGHUP));
}

struct received_signals held_signals__take(struct held_signals *signals)
{
	struct received_signals received = { 0 };
	struct signalfd_siginfo taken;

	while (read(signals->fd, &taken, sizeof(taken)) == sizeof(taken)) {
		if (taken.ssi_signo == SIGCHLD) {
			received.has_sigchld = true;
		} else if (taken.ssi_signo == SIGUSR2) {
			received.asks_for_new_file = true;
		} else if (asks_to_stop((int)taken.ssi_signo)) {
			signals->came_from_terminal |= taken.ssi_code == SI_KERNEL;
			received.asks_to_stop = true;
		}
	}
	return received;
}

void held_signals__release(struct held_signals *signals)
{
	sigset_t interrupts;

	if (!signals->are_held)
		return;
	signals->are_held = false;
	file__close(&signals->fd);
	sigemptyset(&interrupts);
	sigaddset(&interrupts, SIGINT);
	sigaddset(&interrupts, SIGTERM);
	/* Those that came while the file was being finished are spent. */
	while (sigtimedwait(&interrupts, NULL, &(struct timespec){ 0 }) > 0)
		continue;
	sigprocmask(SIG_UNBLOCK, &interrupts, NULL);
}
