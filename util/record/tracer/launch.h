// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decides whether a program that is about to be executed can take the allocation tracer, and makes
 * the environment that loads it. The recorder uses this for the command, and the tracer for the
 * programs that the command starts. These functions may run after vfork(), so they never allocate.
 */
#pragma once

#include "record/tracer/channel.h"

/*
 * Returns the build that suits @file, which is looked for in PATH if @searches. There is none for a
 * program that is static, uses another C library, has a sanitizer or gains privileges, nor if it
 * could not be loaded.
 */
enum tracer_build tracer__choose_build(const struct tracer_channel *channel, const char *file,
				       bool searches, char *const *environment);

/*
 * Returns how many seccomp filters the calling thread has. It makes only the system calls with
 * which the dynamic loader opens any library.
 */
u32 tracer__count_filters(void);

/* Returns the bytes that tracer__add_to_environment() needs. */
size_t tracer__environment_size(char *const *environment);

/* Writes a copy of @environment that loads the tracer into @memory, and returns it. */
char **tracer__add_to_environment(const struct tracer_channel *channel, enum tracer_build build,
				  char *const *environment, void *memory);

/* Undoes that, in place. Returns the channel's path, or NULL if the environment has none. */
const char *tracer__remove_from_environment(char **environment);
