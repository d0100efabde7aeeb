// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps index files by build id, in the folder ".index" of the build-id cache. An index can be made
 * again, so the folder has a size limit, and those that were used longest ago are removed first.
 * The limit is $PERFLINE_INDEX_MB megabytes, or else 512.
 */
#pragma once

#include "base/build_id.h"
#include "base/error.h"

/* Returns a descriptor, or -1. An index is trusted, so another user's is not opened. */
int index_cache__open(const struct build_id *id);

/* Copies the file that is open as @fd, unless it alone is over the limit. */
MUST_CHECK struct error *index_cache__store(const struct build_id *id, int fd);
