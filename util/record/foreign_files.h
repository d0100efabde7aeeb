// SPDX-License-Identifier: GPL-2.0-only
/*
 * Holds on to mapped files that are not at their paths here, as in a container. They can be reached
 * only while their process lives, and the cache is filled later. All zeros holds none.
 */
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "symbol/elf_file.h"

DEFINE_MAP(build_id_set, struct build_id, bool);

struct foreign_file {
	char *path; /* as its process knows it */
	struct elf_file file;
};

struct foreign_files {
	struct build_id_set settled; /* the build ids of files that are here, or held */
	VECTOR(struct foreign_file) held;
};

void foreign_files__exit(struct foreign_files *files);

/* Looks at a whole record of this machine's, and ignores all but mappings with a build id. */
void foreign_files__note(struct foreign_files *files, void *bytes);

/* Puts those that it lacks in the build-id cache. */
MUST_CHECK struct error *foreign_files__store(const struct foreign_files *files);
