// SPDX-License-Identifier: GPL-2.0-only
/* OpenMP, as gcc's libgomp and LLVM's and Intel's libomp implement it. */
#include "base/str.h"
#include "runtime/runtime.h"

/* Both compilers give a named critical section a variable with this prefix. */
static const char *name_critical_section(const char *variable, struct interner *texts)
{
	const char *name = str__after(variable, ".gomp_critical_user_");

	return name ? interner__printf(texts, "critical(%.*s)", (int)strcspn(name, ".+"), name)
		    : NULL;
}

/* clang-format off */
const struct runtime openmp_runtime = {
	.patterns = {
		[LIBRARY_BINARIES] = PATTERNS("libgomp*.so*", "libomp*.so*"),
		[SCHEDULER_BINARIES] = PATTERNS("libgomp*.so*", "libomp*.so*", "libiomp*.so*"),
		[SCHEDULER_FUNCTIONS] = PATTERNS("gomp_*", "GOMP_*", "__kmp*"),
		[PARALLEL_REGIONS] = PATTERNS("*._omp_fn.*", "*omp_outlined*"),
	},
	.pairs[POOL_SETTING_BY_BINARY] = PAIRS({ "lib*omp*.so*", "OMP_NUM_THREADS" }),
	.primitives = PRIMITIVES(
		{ "gomp_barrier*", { .type = LOCK_TEAM_BARRIER } },
		{ "gomp_loop_end*", { .type = LOCK_TEAM_BARRIER } },
		{ "gomp_parallel*", { .type = LOCK_TEAM_BARRIER } },
		{ "__kmpc_barrier*", { .type = LOCK_TEAM_BARRIER } },
		{ "gomp_critical*", { .type = LOCK_USER_MUTEX } },
		{ "gomp_atomic*", { .type = LOCK_USER_MUTEX } },
		{ "__kmpc_critical*", { .type = LOCK_USER_MUTEX } },
		{ "omp_set_*lock*", { .type = LOCK_USER_MUTEX } }),
	.name_lock = name_critical_section,
	.contiguous_blocks_advice = {
		[LANGUAGE_C] = "give each thread contiguous blocks, with schedule(static) and no small chunk size, and in nested loops by dividing the first index among the threads",
		[LANGUAGE_FORTRAN] = "give each thread contiguous blocks, by dividing the last index among the threads and not the first, with schedule(static) and no small chunk size",
	},
};
/* clang-format on */
