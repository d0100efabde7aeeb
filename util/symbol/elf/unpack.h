// SPDX-License-Identifier: GPL-2.0-only
/* Expands xz, zstd and gzip, in which modules and MiniDebugInfo come. */
#pragma once

#include "base/error.h"

/* Whether @path ends in ".xz", ".zst" or ".gz". */
bool is_packed_name(const char *path);

/* Writes to @fd what @bytes expand to, unless that is more than @limit. The error names no file. */
MUST_CHECK struct error *unpack(const void *bytes, size_t size, u64 limit, int fd);
