// SPDX-License-Identifier: GPL-2.0-only
#include "session/sample_sums.h"

struct stamp sample_sum__stamp(const struct sample_sums_entry *sum, const struct evlist *evlist)
{
	return (struct stamp){ .evsel = evlist->evsels.items[sum->key.event_and_mode >> 8],
			       .time = sum->value.first_time,
			       .pid = (u32)(sum->key.thread >> 32),
			       .tid = (u32)sum->key.thread,
			       .cpu = ID_UNKNOWN,
			       .cpumode = (u8)sum->key.event_and_mode };
}

bool sample_sums__are_exact(const struct sample_sums *sums, const struct evlist *evlist,
			    struct resolver *resolver)
{
	map__for_each(sum, sums) {
		const struct stamp stamp = sample_sum__stamp(sum, evlist);
		const struct task *task = resolver__task(resolver, &stamp);
		const struct address_space *space = stamp.cpumode == PERF_RECORD_MISC_KERNEL
							    ? resolver->kernel_space
							    : task->space;
		u64 until = resolver__span(resolver, space, sum->key.ip, stamp.time)->last_time;

		if (sum->value.last_time > MIN(task->last_time, until))
			return false;
	}
	return true;
}
