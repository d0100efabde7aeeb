// SPDX-License-Identifier: GPL-2.0-only
/*
 * The event that says what the recorded program was allowed, as the recorder writes it and as the
 * analysis reads it. It is a dummy event, whose samples the recorder makes from /proc and /sys. A
 * sample holds from its time until the next one of its kind for the same thread, process or cgroup.
 */
#pragma once

#include "base/types.h"

#define LIMITS_EVENT "cpu-limits"

/* Recordings store these numbers. */
enum limit_kind {
	LIMIT_AFFINITY, /* It is of the sample's thread. Its text is a list of CPUs, as "0-3,8". */
	LIMIT_PROCESS,	/* It is of the sample's process. Its text is the short command line. */
	LIMIT_QUOTA,	/* It is of a cgroup, and has no thread and an empty text. */
	LIMIT_MACHINE,	/* It is of all CPUs over the whole recording, and otherwise like a quota's.
			 */
};

/* A text follows this in the payload, with a NUL at its end. What a kind does not use is zero. */
struct limit_payload {
	u32 kind;
	u32 parent_pid;

	/*
	 * The recorder numbers the cgroups that have a quota, from 1. A process without one has 0.
	 */
	u64 cgroup;
	union {
		u64 quota_ns;
		u64 recorder_ns; /* The recorder ran for so long. */
	};
	u64 period_ns;

	/* These are summed over the CPUs. */
	union {
		u64 throttled_ns; /* since the recorder first saw that cgroup */
		u64 busy_ns; /* The machine ran something other than the recorder for so long. */
	};
};
