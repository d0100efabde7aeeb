// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the open waits for locks, and works out who is to blame for each. Calls come in time order.
 *
 * Blaming whoever woke a waiter would be wrong, since waiters wake each other in turn. So a wait is
 * cut at every release of its lock that it spans, and each piece is charged to that releaser. What
 * lies between a release and the next owner's getting to run is nobody's fault, and is set apart.
 *
 * A release does not visit every waiter. Each lock has a *ledger*, which sums the time of each
 * holder. A waiter copies the ledger at the first release that it sees, and takes the difference
 * when it is woken.
 */
#pragma once

#include "base/map.h"
#include "execution/execution.h"

enum queue_standing {
	STANDING_NEW,	    /* It has seen no release yet. */
	STANDING_ON_LEDGER, /* Its charges lack what the ledger has gained since its copy. */
	STANDING_WOKEN,	    /* It waits for a CPU, whoever has the lock. */
};

struct open_wait {
	struct wait wait; /* Its charges reach to its `until`. */
	u32 actor;
	bool is_left_out;  /* It is counted as another wait, or its thread never slept. */
	bool spins_inside; /* for the spinlock with which this lock starts */
	bool saw_release;  /* So the time after its last charge is the next owner's waking. */

	/* These are private. */
	bool ends_unexplained; /* It was taken out with a last charge to nobody. */
	enum queue_standing standing;
	u32 new_position;
	VECTOR(u64) ledger_copy;
};

DEFINE_MAP(holder_ledger, struct holder, u64);

struct lock_queue {
	u32 length, on_ledger;
	bool is_spinlock; /* Its holder can only run, and too briefly for samples to say where. */
	VECTOR(u32) new_waiters;
	struct holder_ledger ledger;
	u64 last_release, last_arrival;
	u32 next_owner;	      /* the waiter that last got the lock */
	u64 next_owner_since; /* 0 once there has been a release, or it has gone back in */
};

struct waiter_key {
	struct lock_id lock;
	u64 actor;
};

DEFINE_MAP(queue_by_lock, struct lock_id, struct lock_queue);
DEFINE_MAP(wait_by_waiter, struct waiter_key, struct open_wait);

enum {
	QUEUE_BUCKETS = 1024
};

/* All zeros but for the execution has no waits. The execution hears of each hold. */
struct lock_queues {
	struct execution *execution;
	struct queue_by_lock queues;
	struct wait_by_waiter waits;
	u32 in_bucket[QUEUE_BUCKETS];
};

void lock_queues__exit(struct lock_queues *queues);

static inline size_t lock_id__bucket(struct lock_id lock)
{
	return hash__mix(lock.address, lock.space) % QUEUE_BUCKETS;
}

/* Returns false for nearly every lock that nobody waits for, and is much quicker than a lookup. */
static inline bool lock_queues__may_have(const struct lock_queues *queues, struct lock_id lock)
{
	return queues->in_bucket[lock_id__bucket(lock)];
}

/* The wait lasts until one is put or taken. */
struct open_wait *lock_queues__find(const struct lock_queues *queues, struct lock_id lock,
				    u32 actor);

/*
 * Takes over a new wait, whose `until` is its `since`, or one that was taken out and goes on. Its
 * actor must not be waiting for that lock already.
 */
void lock_queues__put(struct lock_queues *queues, const struct open_wait *open, u64 time);

/* Returns the time up to which the wait has been charged to someone. */
u64 lock_queues__charged_until(const struct lock_queues *queues, const struct open_wait *open);

/* It ignores a release that is told late, after a later release or a later waiter. */
void lock_queues__release(struct lock_queues *queues, struct lock_id lock, u32 actor,
			  struct holder holder, u64 time);

/* Completes the charges of a waiter that was woken at @time. Later releases don't concern it. */
void lock_queues__wake(struct lock_queues *queues, struct open_wait *open, u64 time);

/* Ends the actor's wait at @time, if it has one, and hands it over. */
bool lock_queues__take(struct lock_queues *queues, struct lock_id lock, u32 actor, u64 time,
		       struct open_wait *taken);

/* Does the same for any wait at all. */
bool lock_queues__take_any(struct lock_queues *queues, u64 time, struct open_wait *taken);

/* Notes that the actor's wait has ended with the lock. */
void lock_queues__hand_over(struct lock_queues *queues, struct lock_id lock, u32 actor, u64 time);

/*
 * Emits a wait that was taken out, unless it is left out. Returns whether it counted as finished.
 */
bool lock_queues__emit(struct lock_queues *queues, struct open_wait *taken,
		       enum wait_outcome outcome);
