// SPDX-License-Identifier: GPL-2.0-only
/*
 * The source of lock events. For the kernel's locks, it adds LOCKDEP's tracepoints where the kernel
 * can time waits with them, and else those of contention. For user space, it adds those of futex().
 * It warns of whatever must be left out.
 */
#pragma once

#include "record/source.h"

/* All zeros are the defaults. */
struct lock_source_options {
	bool skips_holders; /* of the kernel's locks */
};

/* @options outlive the source. */
struct record_source lock_source(struct lock_source_options *options);
