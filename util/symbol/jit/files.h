// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds and opens the files in which a JIT compiler describes its code: its map and its dump.
 *
 * Anyone can plant a file in /tmp. So each must be a regular one, and not a link, that belongs to
 * the user, to root, or to one more owner whom the caller trusts.
 */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"

/* What the copy of either file is called in the build-id cache. */
#define JIT_CACHE_ITEM "jit"

/* Whether executable memory of this @path holds code that was made at run time. */
bool jit_file__is_code_memory(const char *path, bool has_build_id);

/* Whether @path is that of a dump. A runtime maps it once, so that recordings name it. */
bool jit_file__is_dump(const char *path);

/* The path by which recordings know the map of @pid, for the caller to free. */
char *jit_file__map_path(u32 pid);

/* Where a running process has its map. In a container, it has its own /tmp and its own pid. */
struct jit_map_place {
	int folder; /* open, or negative if the process has gone */
	u32 own_pid;
	u32 owner;
};

struct jit_map_place jit_map_place__find(u32 pid);
MUST_CHECK struct error *jit_map_place__open(const struct jit_map_place *place, int *fd);

/* @path counts from @folder, as for openat(). */
MUST_CHECK struct error *jit_file__open(int folder, const char *path, u32 owner, int *fd);

/* Appends all of the file, whose size is limited. @path is for messages. */
MUST_CHECK struct error *jit_file__read(int fd, const char *path, struct strbuf *contents);

/* Opens and reads @path. */
MUST_CHECK struct error *jit_file__load(const char *path, u32 owner, struct strbuf *contents);
