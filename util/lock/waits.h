// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the waits that are open, and works out who is to blame for each. Calls come in time order.
 *
 * Blaming whoever woke a waiter would be wrong, since waiters wake each other in turn. So a wait is
 * cut at every release of its lock that it spans, and each piece is charged to that releaser. What
 * lies between a release and the next owner's getting to run is nobody's fault, and is set apart.
 */
#pragma once

#include "base/map.h"
#include "lock/event.h"

enum blame {
	BLAME_HOLDER,
	BLAME_WAKING,	 /* the lock was free, but its next owner was not yet running */
	BLAME_UNKNOWN,	 /* no release was seen */
	BLAME_INTERRUPT, /* an idle wait was ended by a timer, a device or the kernel itself */
};

/* What a report shows in place of a holder's name; NULL for BLAME_HOLDER. */
static inline const char *blame__name(enum blame blame)
{
	static const char *const names[] = { NULL, "[waking]", "[unknown]", "[timer or device]" };

	return names[blame];
}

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
	struct lock_id lock;
	const struct interned *name;
	const struct stack *stack;
	u32 task, actor;
	enum lock_type type;
	u64 since, until; /* while it is open, its charges reach to `until` */
	bool saw_release;
	bool is_woken;		       /* so it waits for a CPU, whoever has the lock */
	bool is_left_out;	       /* it is counted as another wait */
	bool spins_inside;	       /* for the spinlock with which this lock starts */
	bool ends_unexplained;	       /* it was taken out with a last charge to nobody */
	VECTOR(struct charge) charges; /* they add up to its length */
};

struct lock_queue {
	VECTOR(struct wait) waits;
	u32 next_owner;	      /* the waiter that last got the lock */
	u64 next_owner_since; /* 0 once there has been a release, or it has gone back in */
};

DEFINE_MAP(lock_queues, struct lock_id, struct lock_queue);

enum {
	QUEUE_BUCKETS = 1024
};

/* Hears that @holder is to blame for the part of @wait from its `until` to @time. */
typedef void charge_listener(void *context, const struct wait *wait, struct holder holder,
			     u64 time);

/* All zeros has no waits. */
struct waits {
	charge_listener *listener; /* or NULL */
	void *listener_context;
	struct lock_queues queues;
	u32 in_bucket[QUEUE_BUCKETS];
};

void waits__exit(struct waits *waits);

static inline size_t lock_id__bucket(struct lock_id lock)
{
	return hash__mix(lock.address, lock.space) % QUEUE_BUCKETS;
}

/* False for nearly every lock that nobody waits for, and much quicker than a lookup. */
static inline bool waits__may_have(const struct waits *waits, struct lock_id lock)
{
	return waits->in_bucket[lock_id__bucket(lock)];
}

struct wait *waits__find(const struct waits *waits, struct lock_id lock, u32 actor);

/* Takes over a new wait, whose `until` is its `since`, or one that was taken out and goes on. */
void waits__put(struct waits *waits, const struct wait *wait, u64 time);

/* Ends the actor's wait at @time, if it has one, and hands it over. */
bool waits__take(struct waits *waits, struct lock_id lock, u32 actor, u64 time, struct wait *taken);

/* Notes that the actor's wait has ended with the lock. */
void waits__hand_over(struct waits *waits, struct lock_id lock, u32 actor, u64 time);

/* As waits__take(), for any wait at all. */
bool waits__take_any(struct waits *waits, u64 time, struct wait *taken);

void waits__release(struct waits *waits, struct lock_id lock, u32 actor, struct holder holder,
		    u64 time);
