// SPDX-License-Identifier: GPL-2.0-only
#include "cli/pager.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum {
	SHELL_CANNOT_RUN = 126,
	SHELL_CANNOT_FIND = 127,
};

const char *pager__choose(void)
{
	const char *command = getenv("PERF_PAGER") ?: getenv("PAGER");

	if (command && (!*command || !strcmp(command, "cat")))
		return NULL;
	setenv("LESS", "FRX", false);
	return command ?: "command -v less >/dev/null && exec less; exec cat";
}

FILE *pager__start(const char *command)
{
	FILE *pager = popen(command, "we"); /* NOLINT(cert-env33-c): it is the user's own command */

	/* To die first would lose the notes, and leave the pager fighting the shell for keys. */
	if (pager) {
		signal(SIGPIPE, SIG_IGN);
		signal(SIGINT, SIG_IGN);
		signal(SIGQUIT, SIG_IGN);
	}
	return pager;
}

struct error *pager__finish(FILE *pager, const char *command)
{
	int status = pclose(pager);

	if (WIFEXITED(status) &&
	    (WEXITSTATUS(status) == SHELL_CANNOT_RUN || WEXITSTATUS(status) == SHELL_CANNOT_FIND))
		return error__new("can't run the pager '%s'; set PERF_PAGER, or give --no-pager",
				  command);
	return NULL;
}
