// SPDX-License-Identifier: GPL-2.0-only
#include "record/lock_events.h"

#include "record/tracefs.h"

/* Releases are many, and the kernel unwinds while others wait. These frames reach the holder. */
enum {
	HOLDER_FRAMES = 4
};

struct lock_tracepoint {
	const char *name;
	bool needs_stack; /* only the rare events have one, which keeps the recording light */
	bool tells_holder;
};

static const struct lock_tracepoint lockdep[] = {
	{ "lock:lock_acquire", false, false },
	{ "lock:lock_acquired", false, false },
	{ "lock:lock_contended", true, false },
	{ "lock:lock_release", false, false },
	{ 0 },
};

static const struct lock_tracepoint contention[] = {
	{ "lock:contention_begin", true, false },
	{ "lock:contention_end", true, false }, /* upstream pairs the two by their stacks */
	{ "lock:contended_release", true, true },
	{ 0 },
};

static struct error *add_set(event_list *events, const struct event_sources *sources,
			     const struct lock_tracepoint *set)
{
	for (; set->name; set++) {
		bool exists = true;

		if (set->tells_holder)
			TRY(tracefs__has(sources, set->name, &exists));
		if (!exists)
			continue;
		TRY(event_list__parse(events, sources, set->name));

		struct event *event = vector__last(events);

		event->stacks.method = set->needs_stack ? STACKS_FRAME_POINTERS : STACKS_NONE;
		event->attr.exclude_callchain_user = 1;
		event->attr.sample_max_stack = set->tells_holder ? HOLDER_FRAMES : 0;
	}
	return NULL;
}

struct error *lock_events__add(event_list *events, const struct event_sources *sources)
{
	bool has_lockdep, has_contention;

	TRY(tracefs__has(sources, "lock:lock_contended", &has_lockdep));
	TRY(tracefs__has(sources, "lock:contention_begin", &has_contention));
	if (!has_lockdep && !has_contention)
		return error__new(
			"this kernel has no lock tracepoints; they need Linux 5.19, or CONFIG_LOCK_STAT");
	return add_set(events, sources, has_lockdep ? lockdep : contention);
}
