// SPDX-License-Identifier: GPL-2.0-only
/*
 * What holds in any runtime: the usual words for primitives, and small libraries that all may use.
 */
#include "runtime/runtime.h"

/* clang-format off */
const struct runtime common_runtime = {
	.patterns = {
		[LIBRARY_BINARIES] = PATTERNS(
			"libgcc_s.so*", "libatomic.so*", "libgfortran.so*", "libglib-*.so*", "lib[jt][ec]malloc*",
			"libmimalloc*", "*perfline-tracer*", "[[]vdso*"),
		[LIBRARY_SOURCES] = PATTERNS("/usr/include/*"),
		[LIBRARY_FUNCTIONS] = PATTERNS("__aarch64_*"),
	},

	/* These are the kernel's. */
	.types = {
		[LOCK_TYPES] = PATTERNS("spinlock_t", "raw_spinlock_t", "rw_semaphore"),
		[ATOMIC_TYPES] = PATTERNS("atomic_t", "atomic64_t", "atomic_long_t", "refcount_t"),
	},
	.primitives = PRIMITIVES(
		{ "*rwlock*shared*", { .type = LOCK_USER_READ } },
		{ "*rwlock*", { .type = LOCK_USER_WRITE } },
		{ "*barrier*", { LOCK_BARRIER, .is_never_lock = true } },
		{ "*latch*", { LOCK_BARRIER, .is_never_lock = true } },
		{ "*join*", { LOCK_JOIN, .is_never_lock = true } },
		{ "*condvar*", { .type = LOCK_CONDITION } },
		{ "*cond_wait*", { .type = LOCK_CONDITION } },
		{ "*mutex*", { .type = LOCK_USER_MUTEX } },
		{ "*semaphore*", { .type = LOCK_USER_SEMAPHORE } }),
};
/* clang-format on */
