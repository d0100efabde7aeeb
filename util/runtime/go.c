// SPDX-License-Identifier: GPL-2.0-only
/* Go's runtime, which is linked into each Go program. */
#include "runtime/runtime.h"

static bool is_go(struct dso *dso)
{
	return dso__binary(dso)->is_go;
}

/* Go parks goroutines without the kernel, so a thread that sleeps has none to run. */
static void find_idle_thread(struct primitive *primitive, const struct library_frames *frames)
{
	if (is_go(frames->items->dso))
		*primitive = (struct primitive){ LOCK_PARKED, .is_never_lock = true };
}

/* clang-format off */
const struct runtime go_runtime = {
	.patterns = {
		[LIBRARY_FUNCTIONS] = PATTERNS("runtime.*", "sync.*", "sync/atomic.*"),
		[STARTUP_FUNCTIONS] = PATTERNS("runtime.goexit*", "runtime.mstart*"),
		[SCHEDULER_FUNCTIONS] = PATTERNS("runtime.*"),
	},
	.types = {
		[LOCK_TYPES] = PATTERNS("sync.Mutex", "sync.RWMutex"),
		[ATOMIC_TYPES] = PATTERNS(
			"sync/atomic.Int32", "sync/atomic.Int64", "sync/atomic.Uint32", "sync/atomic.Uint64"),
	},
	.refine_primitive = find_idle_thread,
	.is_in = is_go,
	.language = LANGUAGE_GO,
	.blind_spot = "Go's mutexes never reach the kernel",
	.blind_spot_advice = "For those, use Go's own mutex profile: runtime.SetMutexProfileFraction() or "
			     "'go test -mutexprofile', and then 'go tool pprof'.",
};
/* clang-format on */
