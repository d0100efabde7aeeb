// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *wait* lasts from when a thread stops for something until it runs on. It may span several
 * periods: spinning, one or more sleeps, and the time until the woken thread has a CPU. Its
 * *charges* divide its length among those who are to blame for it.
 */
#pragma once

#include "base/interner.h"
#include "data/lock_type.h"
#include "stack/table.h"

/* Equal addresses in two processes are two locks. Other things that are waited for have ids too. */
struct lock_id {
	u64 address;
	u64 space; /* the id of an address space, or SPACE_NONE */
};

/*
 * This is the space of a lock that is known by the code that uses it. Its address is just a number.
 */
#define SPACE_NONE UINT64_MAX

static inline bool lock_id__equal(struct lock_id a, struct lock_id b)
{
	return a.address == b.address && a.space == b.space;
}

/* Returns what stands in for the name of a lock that has none. */
static inline const char *lock_id__text(struct lock_id lock, struct interner *texts)
{
	return lock.space == SPACE_NONE ? "[unknown]"
					: interner__printf(texts, "%#" PRIx64, lock.address);
}

/* Says who waits for what, and where. */
struct wait_key {
	struct lock_id lock;
	const struct interned *name; /* LOCKDEP's, since an address may be reused; or NULL */
	const struct stack *stack;   /* or NULL */
	u32 task;
	u32 type; /* enum lock_type */
};

enum blame {
	BLAME_HOLDER,
	BLAME_WAKING,	 /* The lock was free, but its next owner was not yet running. */
	BLAME_UNKNOWN,	 /* No release was seen. */
	BLAME_INTERRUPT, /* A timer, a device or the kernel ended a wait that is for no lock. */
};

/* Returns what a report shows in place of a holder's name; NULL for BLAME_HOLDER. */
static inline const char *blame__name(enum blame blame)
{
	static const char *const names[] = { NULL, "[waking]", "[unknown]", "[timer or device]" };

	return names[blame];
}

/* For a wait that is for no lock, the holder is the waker. */
struct holder {
	const struct stack *stack; /* of its release, or NULL */
	u32 task;
	u32 blame; /* enum blame; the rest is zero unless that is BLAME_HOLDER */
};

struct charge {
	struct holder holder;
	u64 ns;
};

struct wait {
	struct wait_key key;
	u64 since, until;
	VECTOR(struct charge) charges; /* They add up to its length. */
	u32 owner_tid;		       /* The lock's memory last named this owner; or 0. */
	bool is_estimated;	       /* Its key is borrowed from a wait that was observed. */
};

/* Every wait has exactly one. */
enum wait_outcome {
	WAIT_FINISHED,
	WAIT_FAILED,	 /* It ended without the lock, as on a signal. */
	WAIT_UNFINISHED, /* It began before the recording, or lasted beyond it. */
	WAIT_VOIDED,	 /* Events were lost meanwhile, so its start and end may not be a pair. */
	WAIT_BROKEN,	 /* Its start or its end is missing, for no known reason. */
	WAIT_OUTCOMES,
};

/* A *hold* is the time before one release, for which others waited. */
struct hold {
	struct lock_id lock;
	struct holder holder;
	u64 since, until;
	u64 waiting_ns; /* of all the waiters together */

	/*
	 * The holder got the lock by a wait that ended at `since`. Otherwise it may have come
	 * later.
	 */
	bool is_certain;
};

/* Sums up what a thread did with a lock besides waits that can be counted. */
struct lock_usage {
	struct wait_key key;
	u64 first_time;

	/* LOCKDEP tells these. */
	u64 requests;
	u64 hold_ns; /* of one hold, if it has one */
	bool has_hold;

	/* A timer's samples give estimates of these. */
	u64 spin_ns, futex_ns, atomic_ns;
};
