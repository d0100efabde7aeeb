// SPDX-License-Identifier: GPL-2.0-only
/*
 * Passes the tracer on to the programs that the command executes. That takes system calls, both
 * here and in the new program, so a program that has added a seccomp filter passes nothing on.
 */
#include <alloca.h>
#include <errno.h>
#include <spawn.h>
#include <unistd.h>

#include "record/tracer/launch.h"
#include "record/tracer/tracer.h"

static typeof(execve) *next_execve;
static typeof(execvpe) *next_execvpe;

/* Counting the filters finds those that were installed without the C library. */
static enum tracer_build choose_build(const char *file, bool searches, char *const *environment)
{
	enum tracer_build build = TRACER_NONE;
	int errnum = errno;

	if (tracer_channel && !is_sandboxed && tracer__count_filters() == tracer_channel->filters)
		build = tracer__choose_build(tracer_channel, file, searches, environment);
	errno = errnum;
	return build;
}

/* Gives the environment for a new program. It is a macro because its memory is on the stack. */
#define ENVIRONMENT_FOR(file, searches, environment)                                            \
	({                                                                                      \
		enum tracer_build build_ = choose_build(file, searches, environment);           \
		build_ == TRACER_NONE ? (environment)                                           \
				      : tracer__add_to_environment(                             \
						tracer_channel, build_, environment,            \
						alloca(tracer__environment_size(environment))); \
	})

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
EXPORTED int execve(const char *path, char *const arguments[], char *const environment[])
{
	return NEXT_IN(next_execve, "execve")(path, arguments,
					      ENVIRONMENT_FOR(path, false, environment));
}

EXPORTED int execv(const char *path, char *const arguments[])
{
	return NEXT_IN(next_execve, "execve")(path, arguments,
					      ENVIRONMENT_FOR(path, false, environ));
}

EXPORTED int execvp(const char *file, char *const arguments[])
{
	return NEXT_IN(next_execvpe, "execvpe")(file, arguments,
						ENVIRONMENT_FOR(file, true, environ));
}

#define SPAWNER(name, searches)                                                                    \
	EXPORTED int name(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions, \
			  const posix_spawnattr_t *attributes, char *const arguments[],            \
			  char *const environment[])                                               \
	{                                                                                          \
		return NEXT(typeof(name), #name)(pid, file, actions, attributes, arguments,        \
						 ENVIRONMENT_FOR(file, searches, environment));    \
	}

SPAWNER(posix_spawn, false)
SPAWNER(posix_spawnp, true)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

void children__start(void)
{
	(void)NEXT_IN(next_execve, "execve");
	(void)NEXT_IN(next_execvpe, "execvpe");
}
