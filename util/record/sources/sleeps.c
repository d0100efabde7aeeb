// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/sleeps.h"

#include "base/parallel.h"

enum {
	/* glibc's fprintf() has a frame of 8 KB. A release is seldom as far from its caller. */
	SLEEP_SNAPSHOT_SIZE = 12288,
	SNAPSHOT_SIZE = 4096,
	KERNEL_FRAMES = 32,

	/* It is no multiple of a millisecond, so that it drifts against a program's own timers. */
	TIMER_PERIOD_NS = 1013000,
	CPUS_AT_FULL_RATE = 8,
};

static struct error *add_event(event_list *events, const char *name,
			       const struct record_settings *settings, u32 snapshot_size)
{
	TRY(event_list__parse(events, &(struct event_sources){ 0 }, name));

	struct event *event = vector__last(events);

	event->stacks = record_settings__stack_copy(settings, snapshot_size);
	event->attr.sample_max_stack = KERNEL_FRAMES;
	event->keeps = KEEP_ARGUMENTS;
	return NULL;
}

static struct error *add_events(void *state UNUSED, event_list *events,
				const struct record_settings *settings, struct notes *notes UNUSED)
{
	/* The records of switches need an event that is always on, on every CPU. */
	u32 carrier = events->count && !events->items[0].cpus
			      ? 0
			      : event_list__add_dummy(events, "dummy:u");

	events->items[carrier].attr.context_switch = 1;
	events->items[carrier].attr.sample_type |= PERF_SAMPLE_CPU;

	TRY(add_event(events, "sched:sched_switch", settings, SLEEP_SNAPSHOT_SIZE));
	vector__last(events)->throttles = THROTTLE_STACKS;
	vector__last(events)->filter = "prev_state & 3"; /* asleep, and not preempted or dead */

	TRY(add_event(events, "sched:sched_waking", settings, SNAPSHOT_SIZE));
	vector__last(events)->throttles = THROTTLE_STACKS;
	vector__last(events)->attr.exclude_callchain_kernel = 1;

	TRY(add_event(events, "cpu-clock:I", settings, SNAPSHOT_SIZE));

	struct perf_event_attr *timer = &vector__last(events)->attr;

	timer->sample_period = (u64)TIMER_PERIOD_NS * MAX(parallel__cpus() / CPUS_AT_FULL_RATE, 1);
	timer->sample_type |= PERF_SAMPLE_CPU;
	vector__last(events)->throttles =
		THROTTLE_STACKS; /* each switch of threads has to reprogram it */
	return NULL;
}

struct record_source sleep_source(void)
{
	return (struct record_source){ .add_events = add_events, .needs_whole_run = true };
}
