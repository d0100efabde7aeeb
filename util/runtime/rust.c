// SPDX-License-Identifier: GPL-2.0-only
/* Rust's standard library, and the crates that most threaded programs use. */
#include "runtime/runtime.h"

enum {
	READERS_BLOCKED = 0x7fffffff /* An RwLock is held for writing, and readers wait. */
};

/* Writers sleep on the word after the lock's state. */
static u64 find_rwlock(const struct futex_call *call, enum lock_type type)
{
	return call->address - (type == LOCK_USER_WRITE ? sizeof(u32) : 0);
}

static const struct futex_layout rwlock = { .find_start = find_rwlock };

/*
 * Readers wake nobody afterwards, so without symbols only their value tells them from idle threads.
 */
static enum lock_type type_of_call(const struct futex_call *call, struct primitive primitive,
				   const struct machine *machine UNUSED)
{
	return primitive.type == LOCK_FUTEX && call->value == READERS_BLOCKED ? LOCK_USER_READ
									      : LOCK_UNKNOWN;
}

/* clang-format off */
const struct runtime rust_runtime = {
	.patterns = {
		[LIBRARY_BINARIES] = PATTERNS("libstd-*.so"),
		[LIBRARY_SOURCES] = PATTERNS("/rustc/*", "/rust/deps/*"),
		[LIBRARY_FUNCTIONS] = PATTERNS(
			"std::*", "<std::*", "core::*", "<core::*", "alloc::*", "<alloc::*", "hashbrown::*",
			"<hashbrown::*", "*parking_lot*", "*lock_api::*", "crossbeam*", "__rust_*", "__rdl_*",
			"__rustc::*"),
		[SCHEDULER_FUNCTIONS] = PATTERNS("rayon_core::*", "crossbeam_deque::*"),
	},
	.types = {
		[LOCK_TYPES] = PATTERNS(
			"Mutex", "RwLock", "Condvar", "Barrier", "Once", "RawMutex", "RawRwLock"),
		[CONDITION_TYPES] = PATTERNS("Condvar"),
		[ATOMIC_TYPES] = PATTERNS(
			"Atomic", "AtomicBool", "AtomicPtr", "AtomicI8", "AtomicI16", "AtomicI32", "AtomicI64",
			"AtomicIsize", "AtomicU8", "AtomicU16", "AtomicU32", "AtomicU64", "AtomicUsize"),
		[BOX_TYPES] = PATTERNS("Box"),
		[VECTOR_TYPES] = PATTERNS("Vec"),
		[COUNTED_BLOCK_TYPES] = PATTERNS("ArcInner"),
	},
	.pairs[COUNT_MEMBER_BY_CHANGER] = PAIRS(
		{ "<alloc::sync::Arc<*>::clone", "strong" },
		{ "<alloc::sync::Arc<*>::drop", "strong" }),
	.primitives = PRIMITIVES(
		{ "std::*rwlock*::read*", { LOCK_USER_READ, .layout = &rwlock } },
		{ "std::*rwlock*::write*", { LOCK_USER_WRITE, .layout = &rwlock } },
		{ "std::*park*", { .type = LOCK_PARKED } }),
	.type_of_call = type_of_call,
};
/* clang-format on */
