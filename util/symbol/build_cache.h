// SPDX-License-Identifier: GPL-2.0-only
/*
 * The build-id cache, which is shared with upstream perf: $PERF_BUILDID_DIR, or else ~/.debug.
 *
 * An entry is the folder PATH/BUILD-ID, to which .build-id/XX/REST links. Its items are files named
 * "elf", "debug", "vdso" and "kallsyms". What we store only its owner can read; it appears whole or
 * not at all, and never goes through a link or into a folder that another user could have made.
 */
#pragma once

#include "base/build_id.h"
#include "base/error.h"

/* The path of that item, for the caller to free; NULL if the cache lacks it. */
char *build_cache__find(const struct build_id *id, const char *item);

/*
 * Copies the file that is open as @fd to the entry of @path and @id, replacing any such item. The
 * copy must have that build id, unless it is "kallsyms".
 */
MUST_CHECK struct error *build_cache__store(const char *path, const struct build_id *id,
					    const char *item, int fd);
