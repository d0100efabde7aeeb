// SPDX-License-Identifier: GPL-2.0-only
/* Adds the kernel's lock tracepoints to a built recording, which must have no events yet. */
#pragma once

#include "tests/unit/support/recording_builder.h"

/* The events' indexes: a recording has the first four, or the last three. */
enum {
	ACQUIRE,
	CONTENDED,
	ACQUIRED,
	RELEASE
};
enum {
	BEGIN,
	END,
	CONTENDED_RELEASE
};

/* Flags of contention_begin. */
enum {
	AS_SPINLOCK = 1,
	AS_READER = 2,
	AS_MUTEX = 32
};

struct built_lock_event {
	u32 event;
	u64 time;
	u32 tid, cpu;
	u64 address;
	const char *name; /* else "lock" */
	s32 value;	  /* the flags, or the result */
};

void recording__lockdep_events(struct recording *recording);
void recording__contention_events(struct recording *recording);
void recording__add_lock_event(struct recording *recording, const struct built_lock_event *event);

#define recording__lock_event(to, ...) \
	recording__add_lock_event(to, &(struct built_lock_event){ __VA_ARGS__ })
