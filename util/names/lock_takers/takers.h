// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tells which lock a function of the kernel takes. For example, the only mutex that pipe_write()
 * takes is "&pipe->mutex". The other files of this folder hold the table, by subsystem.
 *
 * A function is listed for a kind of lock only if it takes just one lock of that kind. That counts
 * the functions that may be inlined into it, and those that it calls and that end in a tail call to
 * the locking code. Documentation/kernel-locks.md says how to add to the table.
 */
#pragma once

#include "base/interner.h"
#include "base/map.h"

/* How a function takes a lock. */
enum lock_taking {
	TAKES_NOTHING,
	TAKES_SPINLOCK,
	TAKES_RWLOCK,
	TAKES_RWSEM,
	TAKES_MUTEX,
	TAKES_SEMAPHORE,
	TAKES_RT_MUTEX,
	TAKES_PERCPU_RWSEM,

	/* It takes several locks of one family, but only one in this way. */
	TAKES_SPINLOCK_IRQSAVE,
	TAKES_SPINLOCK_NO_IRQSAVE, /* by any call but spin_lock_irqsave() */
	TAKES_SPINLOCK_IRQ,
	TAKES_SPINLOCK_PLAIN,
	TAKES_STATIC_SPINLOCK, /* one that lies in the kernel's image */
	TAKES_HEAP_SPINLOCK,
	TAKES_STATIC_MUTEX,
	TAKES_HEAP_MUTEX,
	TAKES_RWSEM_KILLABLE,

	/*
	 * It calls the code of a container that has a lock, and so tells whose container that is.
	 */
	TAKES_LOCKREF,
	TAKES_WAIT_QUEUE,
	TAKES_SKB_QUEUE,
};

struct lock_takers {
	const char *lock;
	enum lock_taking taking;
	const char *functions; /* with spaces between them; a system call is "sys_NAME" */
};

/* Each ends with a row of zeros. */
extern const struct lock_takers lock_takers__disks[], lock_takers__files[], lock_takers__memory[],
	lock_takers__network[], lock_takers__tasks[];

struct taker_key {
	u32 function; /* its id among the index's functions */
	u32 taking;
};

DEFINE_MAP(locks_by_taker, struct taker_key, const char *);

struct taker_index {
	struct interner functions;
	struct locks_by_taker locks;
};

void taker_index__init(struct taker_index *index);
void taker_index__exit(struct taker_index *index);

/*
 * Returns the lock that the function takes in this way, or NULL. Its @symbol may have a compiler's
 * suffix, such as ".isra.0", or the prefix of a system call's stub, such as "__x64_".
 */
const char *taker_index__lock(const struct taker_index *index, const char *symbol,
			      enum lock_taking taking);

/* If @lock is that of a container, returns how its owner takes it. Otherwise TAKES_NOTHING. */
enum lock_taking lock_taking__of_container(const char *lock);
