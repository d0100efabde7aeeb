// SPDX-License-Identifier: GPL-2.0-only
/* The C++ libraries: libstdc++, libc++, Abseil, Boost and oneTBB. */
#include "runtime/runtime.h"

static void find_atomic_wait(struct primitive *primitive, const struct library_frames *frames)
{
	primitive->is_atomic_wait =
		primitive->type == LOCK_FUTEX &&
		library_frames__have(frames,
				     PATTERNS("std::*atomic_wait*", "std::*__platform_wait*"));
}

/* clang-format off */
const struct runtime cpp_runtime = {
	.patterns = {
		[LIBRARY_BINARIES] = PATTERNS("libstdc++.so*", "libc++*.so*", "libabsl*.so*", "libtbb*.so*"),
		[LIBRARY_SOURCES] = PATTERNS("*/include/c++/*"),
		[LIBRARY_FUNCTIONS] = PATTERNS(
			"std::*", "__gnu_cxx::*", "__gthread*", "__glibcxx*", "absl::*", "Absl*", "boost::*", "tbb::*"),
		[SCHEDULER_BINARIES] = PATTERNS("libtbb.so*"),
		[SCHEDULER_FUNCTIONS] = PATTERNS("tbb::*"),
		[PROXY_WORD_TABLES] = PATTERNS("std::*__waiter_pool*", "std::*_contention_table*"),
	},
	.types = {
		[LOCK_TYPES] = PATTERNS(
			"mutex", "recursive_mutex", "timed_mutex", "recursive_timed_mutex", "shared_mutex",
			"shared_timed_mutex", "condition_variable", "condition_variable_any",
			"counting_semaphore", "once_flag", "spin_mutex", "spin_rw_mutex", "queuing_mutex",
			"rw_mutex"),
		[CONDITION_TYPES] = PATTERNS("condition_variable", "condition_variable_any"),
		[ATOMIC_TYPES] = PATTERNS("atomic", "atomic_flag", "__atomic_base"),
		[SHARED_POINTER_TYPES] = PATTERNS("shared_ptr"),
	},
	.pairs[COUNT_MEMBER_BY_CHANGER] = PAIRS(
		{ "std::_Sp_counted_base*", "_M_use_count" },
		{ "std::__shared_count*", "_M_use_count" },
		{ "std::__*::__shared_*count*", "__shared_owners_" },
		{ "boost::detail::sp_counted_base*", "use_count_" }),

	/*
	 * These wait for an event, and some do so within the frames of a mutex. The last is a
	 * future.
	 */
	.primitives = PRIMITIVES(
		{ "*mutex*::await*", { LOCK_CONDITION, .is_never_lock = true } },
		{ "*mutex*lockwhen*", { LOCK_CONDITION, .is_never_lock = true } },
		{ "absl::*notification*", { LOCK_CONDITION, .is_never_lock = true } },
		{ "absl::*blockingcounter*", { LOCK_CONDITION, .is_never_lock = true } },
		{ "absl::*condvar::wait*", { LOCK_CONDITION, .is_never_lock = true } },
		{ "*__atomic_futex_*", { LOCK_CONDITION, .is_never_lock = true } }),
	.refine_primitive = find_atomic_wait,
};
/* clang-format on */
