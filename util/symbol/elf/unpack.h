// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decompresses xz, zstd and gzip data, as found in kernel modules and MiniDebugInfo.
 *
 * elfutils' dwelf_elf_begin() also opens compressed files, but it expands the whole file in memory
 * with no limit on its size. A recording can name any file, so a small one could then use up all
 * memory. That function also takes only a descriptor, while MiniDebugInfo is a section.
 */
#pragma once

#include "base/error.h"

/* Whether @path ends in ".xz", ".zst" or ".gz". */
bool is_packed_name(const char *path);

/* Writes to @fd what @bytes expand to, unless that is more than @limit. The error names no file. */
MUST_CHECK struct error *unpack(const void *bytes, size_t size, u64 limit, int fd);
