// SPDX-License-Identifier: GPL-2.0-only
/*
 * The build-id cache, which is shared with upstream perf: $PERF_BUILDID_DIR, or else ~/.debug.
 *
 * An entry is the folder PATH/BUILD-ID, to which .build-id/XX/REST links. Its items are files named
 * "elf", "debug", "vdso" and "kallsyms", and our own source files: see source_cache.h. A copy
 * keeps its original's time of modification. What we store only its owner can read; it appears
 * whole or not at all, and never goes through a link or into a folder that another user could have
 * made.
 */
#pragma once

#include "base/build_id.h"
#include "base/error.h"

/* The path of that item, for the caller to free; NULL if the cache lacks it. */
char *build_cache__find(const struct build_id *id, const char *item);

/* The items that are ELF files. */
static inline bool build_cache__is_binary(const char *item)
{
	return !strcmp(item, "elf") || !strcmp(item, "debug") || !strcmp(item, "vdso");
}

/*
 * Copies the file that is open as @fd to the entry of @path and @id, replacing any such item. The
 * copy of a binary must have that build id.
 */
MUST_CHECK struct error *build_cache__store(const char *path, const struct build_id *id,
					    const char *item, int fd);
