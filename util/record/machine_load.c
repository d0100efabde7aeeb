// SPDX-License-Identifier: GPL-2.0-only
#include "record/machine_load.h"

#include <string.h>
#include <unistd.h>

#include "record/clock.h"
#include "record/kernel_files.h"

/* These are the positions of two numbers in the first line, which is for all CPUs. */
enum {
	IDLE_TICKS = 3,
	IO_WAIT_TICKS = 4,
};

/* The kernel times an idle CPU exactly, but counts a busy one only at each tick. */
struct machine_load machine_load__read(void)
{
	AUTO_FREE char *text = kernel_file__read("/proc/stat");
	char *at = text ? strchr(text, ' ') : NULL;
	struct machine_load load = { .time = clock__read(CLOCK_MONOTONIC),
				     .own_ns = clock__read(CLOCK_PROCESS_CPUTIME_ID) };

	for (int i = 0; at && i <= IO_WAIT_TICKS; i++) {
		u64 ticks = strtoull(at, &at, 10);

		load.idle_ns +=
			i >= IDLE_TICKS ? ticks * (NS_PER_SECOND / sysconf(_SC_CLK_TCK)) : 0;
	}
	while (load.idle_ns && (at = strstr(at + 1, "\ncpu")))
		load.cpus++;
	return load;
}

u64 machine_load__busy_ns(const struct machine_load *before, const struct machine_load *after)
{
	u64 all_ns = (after->time - before->time) * after->cpus;
	u64 known_ns = after->idle_ns - before->idle_ns + after->own_ns - before->own_ns;

	return all_ns - MIN(known_ns, all_ns);
}
