// SPDX-License-Identifier: GPL-2.0-only
/* Expands the zstd records of `record -z`. Private to this layer. */
#pragma once

#include "data/perf_data.h"

/*
 * Replaces @part with a spool in which each compressed record is a bare header, so that it is still
 * counted, followed by the records that it completes. The limit on its growth counts from no more
 * than @stored_size, so that gzip does not multiply it. The error names no file.
 */
MUST_CHECK struct error *data_part__expand(struct data_part *part, const struct perf_data *data,
					   u64 stored_size, struct notes *notes);
