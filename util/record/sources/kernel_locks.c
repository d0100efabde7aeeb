// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/kernel_locks.h"

#include "data/lock_events.h"
#include "record/tracefs.h"

enum {
	/* Releases are many, and the kernel unwinds while others wait. These reach the holder. */
	HOLDER_FRAMES = 5,
	WAITER_SNAPSHOT_SIZE = 4096,
};

/* Appends a tracepoint with up to @frames of the kernel's stack: 0 for all, or -1 for no stack. */
static struct error *add_tracepoint(event_list *events, const char *name, int frames)
{
	TRY(event_list__parse(events, &(struct event_sources){ 0 }, name));

	struct event *event = vector__last(events);

	event->stacks.method = frames < 0 ? STACKS_NONE : STACKS_FRAME_POINTERS;
	event->attr.sample_max_stack = (u16)MAX(frames, 0);
	event->attr.exclude_callchain_user = 1;
	return NULL;
}

static struct error *add_lockdep(event_list *events, bool skips_holders)
{
	TRY(add_tracepoint(events, "lock:lock_acquire", -1));
	TRY(add_tracepoint(events, "lock:lock_acquired", -1));
	TRY(add_tracepoint(events, "lock:lock_contended", 0));
	return add_tracepoint(events, "lock:lock_release", skips_holders ? -1 : HOLDER_FRAMES);
}

static struct error *add_contention(event_list *events, bool skips_holders)
{
	bool has_releases = false;

	/* The first event reports tasks and mappings, so it must never be switched off. */
	if (!events->count)
		event_list__add_dummy(events, "dummy:u");
	TRY(add_tracepoint(events, "lock:contention_begin", 0));
	vector__last(events)->throttles = THROTTLE_SPINLOCKS;
	TRY(add_tracepoint(events, "lock:contention_end", 0)); /* upstream pairs them by stack */
	vector__last(events)->throttles = THROTTLE_SPINLOCKS;
	if (!skips_holders)
		TRY(tracefs__has(&(struct event_sources){ 0 }, "lock:contended_release",
				 &has_releases));
	if (!has_releases)
		return NULL;
	TRY(add_tracepoint(events, "lock:contended_release", HOLDER_FRAMES));
	vector__last(events)->throttles = THROTTLE_STACKS | THROTTLE_SPINLOCKS;
	return NULL;
}

static struct error *add_events(void *state, event_list *events,
				const struct record_settings *settings, struct notes *notes UNUSED)
{
	const struct kernel_lock_options *options = state;

	TRY((options->has_lockdep ? add_lockdep : add_contention)(events, options->skips_holders));
	TRY(add_tracepoint(
		events, options->has_lockdep ? "lock:lock_contended" : "lock:contention_begin", 0));

	struct event *waiter = vector__last(events);

	free(waiter->name);
	waiter->name = xstrdup(KERNEL_WAITER_EVENT);
	waiter->stacks = record_settings__stack_copy(settings, WAITER_SNAPSHOT_SIZE);
	waiter->throttles = THROTTLE_STACKS | (options->has_lockdep ? 0 : THROTTLE_SPINLOCKS);
	return NULL;
}

struct record_source kernel_lock_source(struct kernel_lock_options options)
{
	struct kernel_lock_options *state = xmalloc(sizeof(*state));

	*state = options;
	return (struct record_source){ state, .add_events = add_events, .release = free,
				       .needs_whole_run = true };
}
