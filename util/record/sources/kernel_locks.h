// SPDX-License-Identifier: GPL-2.0-only
/*
 * The source of waits for the kernel's own locks. It uses LOCKDEP's tracepoints where the kernel
 * can time waits with them, and else those of contention. Every wait is recorded. The user's stack
 * and the releases are optional: see throttle.h.
 */
#pragma once

#include "record/source.h"

struct kernel_lock_options {
	bool has_lockdep;
	bool skips_holders;
};

struct record_source kernel_lock_source(struct kernel_lock_options options);
