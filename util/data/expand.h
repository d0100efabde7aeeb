// SPDX-License-Identifier: GPL-2.0-only
/* Decompresses the zstd records that `record -z` writes. Only data/ uses this. */
#pragma once

#include "data/perf_data.h"

/*
 * Replaces @part with a temporary file. There, each compressed record is reduced to its header, so
 * that it is still counted, and is followed by the records that it completes. The limit on
 * expansion is based on at most @stored_size, so that gzip does not multiply it. The error names no
 * file.
 */
MUST_CHECK struct error *data_part__expand(struct data_part *part, const struct perf_data *data,
					   u64 stored_size, struct notes *notes);
