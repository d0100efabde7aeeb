// SPDX-License-Identifier: GPL-2.0-only
/*
 * What `c2c record` adds to the kernel's own events, as the recorder writes it and as the analysis
 * reads it.
 */
#pragma once

#include "base/types.h"

/* This replaces each register and word of the stack of a timer's sample that could be a secret. */
#define REDACTED_WORD UINT64_MAX

/*
 * A dummy event, whose samples the recorder makes from what the allocation tracer reports. The data
 * address is that of a block on the heap, and the payload is a struct allocation_payload. A sample
 * of an allocation also has the caller's registers and stack. Not every allocation has a sample,
 * but each one that does has another when the block is freed.
 */
#define ALLOCATION_EVENT "allocation"

struct allocation_payload {
	u32 is_allocation; /* else the block is freed */
	u64 size;
} __attribute__((packed));

/* What came of running the command once more, on one CPU. Recordings store these numbers. */
enum control_outcome {
	CONTROL_NOT_RUN,
	CONTROL_FINISHED,
	CONTROL_INTERRUPTED,
	CONTROL_TIMED_OUT,
	CONTROL_ENDED_DIFFERENTLY,
	CONTROL_LACKED_INPUT,
	CONTROL_OUTCOMES,
};

/* The totals of one run of the command and its children. */
struct run_totals {
	u64 cpu_ns, wall_ns;
	u64 context_switches; /* voluntary or not */
	u64 samples, spinning_samples;
};

/* The content of FEATURE_CONTROL_RUN, which is all 64-bit numbers. */
struct control_run {
	u64 outcome; /* enum control_outcome */
	struct run_totals parallel, serial;
};
