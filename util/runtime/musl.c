// SPDX-License-Identifier: GPL-2.0-only
/* The musl C library. Its locks have the names of glibc's, but other insides. */
#include "runtime/runtime.h"

static bool is_musl(const struct library_frames *frames)
{
	const struct dso *dso = frames->items->dso;

	return library_frames__have(frames, PATTERNS("*__timedwait*")) ||
	       (strstr(dso->identity.path, "musl") && strstr(dso->name, ".so"));
}

/* A condition's waiter sleeps on a word of its own, and a mutex does not name its owner. */
static void forget_layout(struct primitive *primitive, const struct library_frames *frames)
{
	if (!is_musl(frames))
		return;
	primitive->layout = NULL;
	primitive->read_owner = NULL;
}

/* clang-format off */
const struct runtime musl_runtime = {
	.patterns = {
		[LIBRARY_BINARIES] = PATTERNS("libc.musl-*"),
		[STARTUP_FUNCTIONS] = PATTERNS("start"),
		[THREAD_STARTS] = PATTERNS("libc_start_main*"),
	},
	.refine_primitive = forget_layout,
};
/* clang-format on */
