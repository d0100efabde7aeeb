// SPDX-License-Identifier: GPL-2.0-only
/* The HotSpot virtual machine, and Java's own libraries for threads. */
#include "runtime/runtime.h"

static bool is_jvm(struct dso *dso)
{
	return !strcmp(dso->name, "libjvm.so");
}

/* clang-format off */
const struct runtime jvm_runtime = {
	.patterns[LIBRARY_FUNCTIONS] = PATTERNS(
		"os::Platform*", "Platform[EM]*::*", "Parker::*", "*java.util.concurrent.*", "*jdk.internal.*",
		"Interpreter", "StubRoutines*", "*[bB]lob"),
	.is_in = is_jvm,
	.frames_advice = "For Java's own frames, run it with -XX:+PreserveFramePointer "
			 "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit.",
};
/* clang-format on */
