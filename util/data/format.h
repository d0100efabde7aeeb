// SPDX-License-Identifier: GPL-2.0-only
/*
 * The numbers of the perf.data format that <linux/perf_event.h> lacks: those that the tools
 * define, and those of kernels newer than the oldest header that we build with.
 */
#pragma once

#include <linux/perf_event.h>

#include "base/types.h"

enum {
	RECORD_CALLCHAIN_DEFERRED = 22,

	/* From here on, records are the recorder's own, and carry no sample id. */
	RECORD_HEADER_ATTR = 64,
	RECORD_HEADER_EVENT_TYPE = 65,
	RECORD_HEADER_TRACING_DATA = 66,
	RECORD_HEADER_BUILD_ID = 67,
	RECORD_FINISHED_ROUND = 68,
	RECORD_ID_INDEX = 69,
	RECORD_AUXTRACE = 71,
	RECORD_EVENT_UPDATE = 78,
	RECORD_HEADER_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_FINISHED_INIT = 82,
	RECORD_COMPRESSED2 = 83,

	RECORD_TYPE_LIMIT = 128,
};

/* In place of a pid, tid or CPU that a record does not give. */
#define ID_UNKNOWN UINT32_MAX

/* "MMAP2" and so on, or NULL for a type that we don't know. */
const char *record_type__name(u32 type);
