// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the parts of the allocation tracer share. The tracer is a library that `c2c record` and
 * `diagnose` preload into their command (see channel.h). It must not change what the program does:
 *
 * - It allocates nothing and has no thread-local data. Either would move the program's own blocks.
 * - It takes itself out of the environment, and puts itself back only for a program that can
 *   load it.
 * - Once it has started, it makes no system call on the program's behalf, because a seccomp filter
 *   may answer any call by killing the program. The exception is an exec, which children.c covers.
 */
#pragma once

#include <dlfcn.h>

#include "record/tracer/channel.h"

#pragma GCC visibility push(hidden)

#define EXPORTED __attribute__((visibility("default")))

/* Returns the function that the program would have called, and keeps it in @cache. */
#define NEXT_IN(cache, name)                                             \
	({                                                               \
		if (unlikely(!(cache)))                                  \
			(cache) = (typeof(cache))dlsym(RTLD_NEXT, name); \
		(cache);                                                 \
	})

#define NEXT(type, name)                    \
	({                                  \
		static typeof(type) *next_; \
		NEXT_IN(next_, name);       \
	})

/* It is NULL if the recorder could not be reached. */
extern struct tracer_channel *tracer_channel;

/* Whether the program has asked libc for a seccomp filter, or to forbid reading the TSC. */
extern _Atomic bool is_sandboxed;

/* These look up the C library's functions early, since dlsym() is not safe after vfork(). */
void children__start(void);
void sandbox__start(void);

#pragma GCC visibility pop
