// SPDX-License-Identifier: GPL-2.0-only
/*
 * Describes a call on a futex in the terms of futex(), whichever system call made it. The recorder
 * reads such calls from /proc, and the analysis reads them from the registers of a sample.
 */
#pragma once

#include "base/types.h"

enum {
	/* The waiters of nearly every mutex on a futex expect this value. */
	MUTEX_CONTENDED = 2,
};

/* The system calls in which a thread can wait on a futex. */
enum futex_interface {
	FUTEX_INTERFACE_NONE,
	FUTEX_INTERFACE_CLASSIC, /* futex(address, operation, value) */
	FUTEX_INTERFACE_WAIT,	 /* futex_wait(address, value, mask, flags), since Linux 6.7 */
	FUTEX_INTERFACE_VECTOR,	 /* futex_waitv(entries, count), since Linux 5.16 */
};

struct futex_call {
	u64 address;
	u32 operation, value;
};

/* @name is that of a system call, or NULL. */
enum futex_interface futex_interface__named(const char *name);

/*
 * Reads the first four @arguments of a system call. The futexes of futex_waitv() are in memory, so
 * that call comes back as a wait without an address. Any other system call comes back as zeros.
 */
struct futex_call futex_call__of(enum futex_interface interface, const u64 *arguments);

/* Returns the wait that futex_wait(), or one entry of futex_waitv(), makes with these. */
struct futex_call futex_call__of_wait(u64 address, u64 value, u64 flags);

/* Whether its command is among @commands, which has a bit for each. */
bool futex_call__is_among(const struct futex_call *call, u32 commands);

bool futex_call__waits(const struct futex_call *call);
bool futex_call__wakes(const struct futex_call *call);

/* Whether it takes a priority-inheriting lock. */
bool futex_call__inherits(const struct futex_call *call);
