// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the source files of a build in its entry of the build-id cache, so that an older recording
 * is shown against the text that was compiled, and not against a later edit of it.
 *
 * A file is stored if it agrees with the binary's DWARF (see source_text.h). Where that has no
 * checksum, the file must also be no newer than the binary. Its item is "source.HASH.NAME", where
 * HASH is of its path as DWARF spells it. Several texts can give one build id, as when only a
 * comment differs, so a later recording replaces the copy.
 */
#pragma once

#include "symbol/elf/build_cache.h"

/* The path of the copy of @source, for the caller to free; NULL if the cache lacks it. */
char *source_cache__find(const struct build_id *id, const char *source);

struct source_search {
	const char *binary; /* its recorded path */
	struct build_id id;
	const u64 *offsets; /* in its file, of code that was sampled */
	size_t offset_count;
	struct cache_tally *tally;
};

/* Stores the user's files that went into the units of that code. The cache must have the binary. */
MUST_CHECK struct error *source_cache__store(const struct source_search *search);
