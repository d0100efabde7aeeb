// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds and stores files in the build-id cache, which keeps copies of recorded binaries. The cache
 * is shared with upstream perf, and lies in $PERF_BUILDID_DIR or else ~/.debug.
 *
 * An *entry* is the folder PATH/BUILD-ID, to which .build-id/XX/REST links. Its *items* are files
 * named "elf", "debug", "vdso" and "kallsyms", and the source files of source_cache.h.
 *
 * A stored copy keeps the modification time of its original, and only its owner can read it. It
 * appears complete or not at all. It is never written through a link, or into a folder that another
 * user could have made.
 *
 * A package's binary is linked and not copied. A hard link outlasts an upgrade of the package.
 * Where the system refuses one, the link is symbolic, and lasts only until then.
 */
#pragma once

#include "base/build_id.h"
#include "base/error.h"

/* The cache's folder, for the caller to free; NULL if there can't be one. */
char *build_cache__root(void);

/* The path of that item, for the caller to free; NULL if the cache lacks it. */
char *build_cache__find(const struct build_id *id, const char *item);

/* Whether @item names one of the ELF files of an entry. */
static inline bool build_cache__is_binary(const char *item)
{
	return !strcmp(item, "elf") || !strcmp(item, "debug") || !strcmp(item, "vdso");
}

/* Whether @path is of the user's making, and not in the folders of the distribution's packages. */
bool path__is_users_own(const char *path);

/* What one command has added to the cache. */
struct cache_tally {
	u64 copied_bytes;
	u64 copies, links;
};

/*
 * Puts the file that is open as @fd into the entry of @path and @id, replacing any such item. The
 * copy of a binary must have that build id.
 */
MUST_CHECK struct error *build_cache__store(const char *path, const struct build_id *id,
					    const char *item, int fd, struct cache_tally *tally);

/*
 * For what is kept apart from the entries: opens or makes a folder at the top, and copies into it.
 */
MUST_CHECK struct error *build_cache__open_folder(const char *name, int *folder);
MUST_CHECK struct error *build_cache__put(int folder, const struct build_id *id, const char *item,
					  int fd);
