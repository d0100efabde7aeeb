// SPDX-License-Identifier: GPL-2.0-only
/*
 * Saves the maps and the dumps of JIT compilers in the build-id cache. They lie in /tmp or in a
 * container, and so are soon gone. Each copy gets a made-up build id, which the recording lists.
 * All zeros knows no files.
 */
#pragma once

#include "base/map.h"
#include "data/env.h"
#include "data/record_reader.h"
#include "symbol/elf/build_cache.h"
#include "symbol/jit/files.h"

DEFINE_MAP(map_place_by_pid, u32, struct jit_map_place);

struct jit_files {
	struct map_place_by_pid maps; /* a folder is held open only if it is not our own /tmp */
	VECTOR(struct held_dump {
		char *path; /* as its process knows it */
		int fd;
	}) dumps;
	size_t descriptors;
};

void jit_files__exit(struct jit_files *files);

/* Takes a complete record from this machine, soon after it was made. */
void jit_files__note(struct jit_files *files, const struct record *record);

/* Copies the files that exist, and adds their ids to @env. Returns the first failure. */
MUST_CHECK struct error *jit_files__store(const struct jit_files *files, struct env *env,
					  struct cache_tally *tally);
