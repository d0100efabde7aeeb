// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps mapped binaries open during a recording. They are copied to the build-id cache only at the
 * end, and by then a file may have been deleted, or have gone with its container. All zeros holds
 * no files.
 */
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "data/record_reader.h"
#include "symbol/elf/build_cache.h"
#include "symbol/elf/file.h"

DEFINE_MAP(build_id_set, struct build_id, bool);

struct held_file {
	char *path; /* as its process knows it */
	struct elf_file file;
};

struct held_files {
	struct build_id_set settled; /* the build ids of files that need no more work */
	VECTOR(struct held_file) held;
};

void held_files__exit(struct held_files *files);

/* Takes a complete record from this machine. It ignores all but mappings with a build id. */
void held_files__note(struct held_files *files, const struct record *record);

/* Holds the file at @path, which programs will map as @mapped_path. */
void held_files__add(struct held_files *files, const char *path, const char *mapped_path);

/* Copies to the build-id cache the held files that are not at their paths here, if it can. */
void held_files__store(const struct held_files *files, struct cache_tally *tally);
