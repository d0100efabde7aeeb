// SPDX-License-Identifier: GPL-2.0-only
/* CPython, the usual interpreter of Python. */
#include "base/str.h"
#include "runtime/runtime.h"

static bool is_cpython(struct dso *dso)
{
	static const char *const names[] = { "python", "python[23]*", "libpython*" };

	return STR_MATCHES_ANY(names, dso->name);
}

/* The interpreter has no other use for condition variables. */
static void find_gil(struct primitive *primitive, const struct library_frames *frames)
{
	if (primitive->layout && primitive->layout->is_condition && is_cpython(frames->user->dso))
		primitive->type = LOCK_GIL;
}

/* clang-format off */
const struct runtime cpython_runtime = {
	.patterns[LIBRARY_FUNCTIONS] = PATTERNS(
		"PyThread_*", "PyCOND_*", "PyMUTEX_*", "take_gil", "drop_gil", "_PyMutex_*", "_PyParkingLot_*",
		"_PySemaphore_*", "py::*/threading.py"),

	/* It builds its events and queues on its locks, so only behaviour can tell which one is. */
	.primitives = PRIMITIVES({ "_py*", { .type = LOCK_USER_SEMAPHORE } }),
	.refine_primitive = find_gil,
	.is_in = is_cpython,
	.frames_advice = "For Python's own frames, run Python 3.12 or later with -X perf.",
	.own_lock = LOCK_GIL,
	.own_lock_remedy = "Only one thread runs Python code at a time, so use processes, or code that "
			   "releases the interpreter's lock.",
};
/* clang-format on */
