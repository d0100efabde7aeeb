// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/sleeps.h"

#include "base/parallel.h"
#include "data/lock_events.h"
#include "record/sources/memory.h"

enum {
	/* glibc's fprintf() has a frame of 8 KB. A release is seldom as far from its caller. */
	SLEEP_SNAPSHOT_SIZE = 12288,
	SNAPSHOT_SIZE = 4096,
	KERNEL_FRAMES = 32,

	/* It is no multiple of a millisecond, so that it drifts against a program's own timers. */
	TIMER_PERIOD_NS = 1013000,
	CPUS_AT_FULL_RATE = 8,

	/* Sharing takes more samples to show, so each of those has less of the stack. */
	ACCESS_PERIOD_NS = 401000,
	ACCESS_SNAPSHOT_SIZE = 2048,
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

/* The records of switches need an event that is always on, on every CPU. */
static void ask_for_switches(event_list *events)
{
	u32 carrier = events->count && !events->items[0].cpus
			      ? 0
			      : event_list__add_dummy(events, "dummy:u");

	events->items[carrier].attr.context_switch = 1;
	events->items[carrier].attr.sample_type |= PERF_SAMPLE_CPU;
}

static struct error *add_tracepoints(void *state UNUSED, event_list *events,
				     const struct record_settings *settings,
				     struct notes *notes UNUSED)
{
	ask_for_switches(events);
	TRY(add_event(events, "sched:sched_switch", settings, SLEEP_SNAPSHOT_SIZE));
	vector__last(events)->throttles = THROTTLE_STACKS;
	vector__last(events)->filter = "prev_state & 3"; /* asleep, and not preempted or dead */

	TRY(add_event(events, "sched:sched_waking", settings, SNAPSHOT_SIZE));
	vector__last(events)->throttles = THROTTLE_STACKS;
	vector__last(events)->attr.exclude_callchain_kernel = 1;

	return NULL;
}

static struct error *add_wake_ups(void *state UNUSED, event_list *events,
				  const struct record_settings *settings UNUSED,
				  struct notes *notes UNUSED)
{
	TRY(event_list__parse(events, &(struct event_sources){ 0 }, "sched:sched_waking"));

	struct event *event = vector__last(events);

	free(event->name);
	event->name = xstrdup(WAKE_UP_EVENT);
	event->stacks.method = STACKS_NONE;
	event->throttles = THROTTLE_WAKE_UPS;
	return NULL;
}

static struct error *add_timer(void *state, event_list *events,
			       const struct record_settings *settings, struct notes *notes UNUSED)
{
	const struct running_options *options = state;

	ask_for_switches(events);
	TRY(add_event(events, options->only_user ? "cpu-clock:uI" : "cpu-clock:I", settings,
		      options->samples_accesses ? ACCESS_SNAPSHOT_SIZE : SNAPSHOT_SIZE));

	struct event *timer = vector__last(events);

	timer->attr.sample_period =
		(u64)(options->samples_accesses ? ACCESS_PERIOD_NS : TIMER_PERIOD_NS) *
		MAX(parallel__cpus() / CPUS_AT_FULL_RATE, 1);
	timer->attr.sample_type |= PERF_SAMPLE_CPU;
	timer->throttles = THROTTLE_STACKS; /* each switch of threads has to reprogram it */
	timer->has_free_samples = options->samples_accesses;
	if (options->samples_accesses)
		timer__sample_accesses(timer, settings);
	return NULL;
}

struct record_source running_source(struct running_options options)
{
	struct running_options *copy = xmalloc(sizeof(*copy));

	*copy = options;
	return (struct record_source){ copy, .add_events = add_timer, .release = free,
				       .needs_whole_run = true };
}

struct record_source sleep_source(void)
{
	return (struct record_source){ .add_events = add_tracepoints, .needs_whole_run = true };
}

struct record_source wake_up_source(void)
{
	return (struct record_source){ .add_events = add_wake_ups, .needs_whole_run = true };
}
