// SPDX-License-Identifier: GPL-2.0-only
#include "execution/reader/sleep_source.h"

void sleep_source__subscribe(struct sleep_source *source, struct execution *execution,
			     const struct sleep_listener *listener, struct scan *scan)
{
	*source = (struct sleep_source){
		execution,
		.tracker = { *listener, &execution->sites,
			     .wake_ups_since = execution->has_wake_ups ? 0 : UINT64_MAX },
		.calls = { *listener, .machine = execution->session->machine },
	};
	if (execution->has_states)
		sleep_tracker__subscribe(&source->tracker, scan);
}

void sleep_source__exit(struct sleep_source *source)
{
	sleep_tracker__exit(&source->tracker);
	futex_calls__exit(&source->calls);
}

/* The tracker ends its sleeps when the scan does. */
void sleep_source__finish(struct sleep_source *source)
{
	futex_calls__finish(&source->calls, source->execution->session->totals.last_time);
}

const struct sleep *sleep_source__sleep_of(const struct sleep_source *source,
					   const struct task *task)
{
	return source->execution->has_states ? sleep_tracker__sleep_of(&source->tracker, task)
					     : futex_calls__sleep_of(&source->calls, task);
}
