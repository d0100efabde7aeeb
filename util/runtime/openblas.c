// SPDX-License-Identifier: GPL-2.0-only
/* OpenBLAS, whose pool of threads spins and yields while it waits for work or for a partner. */
#include <fnmatch.h>

#include "runtime/runtime.h"

#define BINARIES "lib*openblas*.so*"

/* Its mutexes and conditions are the C library's, and have a type already. */
static void find_idle_thread(struct primitive *primitive, const struct library_frames *frames)
{
	for (size_t i = 0; primitive->type == LOCK_FUTEX && i < frames->count; i++) {
		if (!fnmatch(BINARIES, frames->items[i].dso->name, 0))
			*primitive = (struct primitive){ LOCK_PARKED, .is_never_lock = true };
	}
}

/* clang-format off */
const struct runtime openblas_runtime = {
	.name = "OpenBLAS",
	.patterns[LIBRARY_BINARIES] = PATTERNS(BINARIES),
	.pairs[POOL_SETTING_BY_BINARY] = PAIRS({ BINARIES, "OPENBLAS_NUM_THREADS" }),
	.refine_primitive = find_idle_thread,
};
/* clang-format on */
