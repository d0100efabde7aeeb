// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names the kernel's locks where the events give only an address, as on a kernel without LOCKDEP.
 * Names are spelled like LOCKDEP's: "tasklist_lock", "&mm->mmap_lock", "&pipe->mutex".
 *
 * A lock goes by the static variable that holds it. Otherwise it goes by the type and member that
 * its caller passes, if there is a vmlinux with DWARF. Otherwise a table of the functions that take
 * each lock decides. Documentation/kernel-locks.md has the method and its limits.
 */
#pragma once

#include "names/namer.h"

/*
 * Returns the position in @stack of the first kernel frame that is not the locking code itself
 * (never one of the first @skipped), or stack->kernel_depth if none can be told.
 */
size_t namer__kernel_lock_caller(struct namer *namer, const struct stack *stack, size_t skipped);

/*
 * Names the kernel lock at @address that a wait of @family with this @stack was for. Returns NULL
 * if nothing tells. Texts are interned in namer->texts.
 *
 * @family is "spinlock", "rwlock", "rwsem", "mutex", "semaphore", "rt-mutex" or "pcpu-sem". If it
 * is NULL, the locking code on the stack tells it. @stack may be NULL, and may have user frames.
 * It must be a waiter's stack, because a function may release other locks than it takes.
 */
const char *namer__kernel_lock(struct namer *namer, u64 address, const char *family,
			       const struct stack *stack);

/* For namer__exit(). @cache may be NULL. */
void kernel_lock_cache__delete(struct kernel_lock_cache *cache);
