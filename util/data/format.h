// SPDX-License-Identifier: GPL-2.0-only
/*
 * Defines the constants of the perf.data format that <linux/perf_event.h> lacks. Some are defined
 * by the perf tools. Others come from kernels that are newer than the oldest header that we build
 * with.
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
	RECORD_AUXTRACE_INFO = 70,
	RECORD_AUXTRACE = 71,
	RECORD_EVENT_UPDATE = 78,
	RECORD_HEADER_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,

	RECORD_TYPE_LIMIT = 128,

	/* Android's recorder numbers its own records from 32768. */
	RECORD_SIMPLEPERF_EVENT_ID = 32774,
	RECORD_SIMPLEPERF_TRACING_DATA = 32777,
};

/* "PERFILE2", as a number in the recording's byte order. */
#define FILE_MAGIC 0x32454c4946524550ULL

/* "PERFCOPY", which opens our copy of the features: see Documentation/file-format.md. */
#define FEATURE_COPY_MAGIC 0x59504f4346524550ULL

#define TRACING_DATA_MAGIC "\027\010\104tracing"
#define ANONYMOUS_GROUP "{anon_group}"

enum {
	FEATURE_COPY_VERSION = 1,
	BUILD_ID_FIELD_SIZE = 24, /* the id, its size, and padding */
	PIPE_HEADER_SIZE = 16,
	FILE_HEADER_SIZE = 104,
	FILE_SECTION_SIZE = 16, /* an offset and a size */
};

struct file_section {
	u64 offset, size;
};

/* The optional sections that follow the records, of which we use these. */
enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_OS_RELEASE = 4,
	FEATURE_VERSION = 5,
	FEATURE_ARCH = 6,
	FEATURE_CPU_COUNT = 7,
	FEATURE_CPU_DESCRIPTION = 8,
	FEATURE_CPUID = 9,
	FEATURE_TOTAL_MEMORY = 10,
	FEATURE_COMMAND_LINE = 11,
	FEATURE_EVENT_DESCRIPTIONS = 12,
	FEATURE_CPU_TOPOLOGY = 13,
	FEATURE_NUMA_TOPOLOGY = 14,
	FEATURE_PMU_MAPPINGS = 16,
	FEATURE_GROUPS = 17,
	FEATURE_CACHES = 20,
	FEATURE_MEMORY_TOPOLOGY = 22,
	FEATURE_CLOCK_RESOLUTION = 23,
	FEATURE_DIRECTORY = 24,
	FEATURE_COMPRESSED = 27,
	FEATURE_CLOCK_DATA = 29,
	FEATURE_CACHE_LINE_SIZE = 34,
	FEATURE_SIMPLEPERF_META_INFO = 129,
	FEATURE_CONTROL_RUN = 192, /* this and the next are perfline's own */
	FEATURE_OMISSIONS = 193,

	FEATURE_LIMIT = 256,
};

enum {
	EVENT_UPDATE_NAME = 2,			   /* the kind of a RECORD_EVENT_UPDATE */
	EVENT_UPDATE_OMISSION = FEATURE_OMISSIONS, /* perfline's own kind */
	MISC_BUILD_ID_HAS_SIZE = 1 << 15,	   /* in a build id's header */
	MISC_ENDS_FRAME =
		1 << 14, /* perfline's own: a compressed record ends a frame of whole records */
	BRANCH_SAVES_PRIVILEGE = 1 << 18, /* in branch_sample_type */
	BRANCH_HAS_COUNTERS = 1 << 19,	  /* likewise */
	READ_FORMAT_LOST = 1 << 4,	  /* in read_format */
	REGISTERS_ABI_SIMD = 1 << 2,	  /* in the word before a sample's registers */
};

/* In place of a pid, tid or CPU that a record does not give. */
#define ID_UNKNOWN UINT32_MAX

/* "MMAP2" and so on, or NULL for a type that we don't know. */
const char *record_type__name(u32 type);
