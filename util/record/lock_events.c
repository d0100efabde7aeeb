// SPDX-License-Identifier: GPL-2.0-only
#include "record/lock_events.h"

#include "record/tracefs.h"

enum {
	/* Releases are many, and the kernel unwinds while others wait. These reach the holder. */
	HOLDER_FRAMES = 4,
	FUTEX_SNAPSHOT_SIZE = 2048,
};

/* Only the rare events have a whole stack, which keeps the recording light. */
enum stack_need {
	NO_STACK,
	WAITER_STACK,
	HOLDER_STACK,
	USER_STACK,
};

struct lock_tracepoint {
	const char *name;
	enum stack_need stack;
	bool is_only_for_holders;
};

/* A kernel has a set if it has its first event. */
static const struct lock_tracepoint lockdep[] = {
	{ "lock:lock_acquire", NO_STACK, false },
	{ "lock:lock_acquired", NO_STACK, false },
	{ "lock:lock_contended", WAITER_STACK, false },
	{ "lock:lock_release", HOLDER_STACK, false },
	{ 0 },
};

static const struct lock_tracepoint contention[] = {
	{ "lock:contention_begin", WAITER_STACK, false },
	{ "lock:contention_end", WAITER_STACK, false }, /* upstream pairs the two by their stacks */
	{ "lock:contended_release", HOLDER_STACK, true },
	{ 0 },
};

static const struct lock_tracepoint futex[] = {
	{ "syscalls:sys_enter_futex", USER_STACK, false },
	{ "syscalls:sys_exit_futex", NO_STACK, false },
	{ 0 },
};

static void set_stack(struct event *event, enum stack_need need,
		      const struct lock_event_request *request)
{
	struct stack_choice asked = request->settings->stacks;

	event->stacks.method = STACKS_NONE;
	event->attr.exclude_callchain_user = 1;
	if (need == WAITER_STACK || (need == HOLDER_STACK && !request->skips_holders)) {
		event->stacks.method = STACKS_FRAME_POINTERS;
		event->attr.sample_max_stack = need == HOLDER_STACK ? HOLDER_FRAMES : 0;
	} else if (need == USER_STACK) {
		event->attr.exclude_callchain_kernel = 1;
		event->stacks = asked.method == STACKS_SNAPSHOT
					? asked
					: (struct stack_choice){ STACKS_BARE_SNAPSHOT,
								 FUTEX_SNAPSHOT_SIZE };
	}
}

static struct error *add_set(event_list *events, const struct lock_event_request *request,
			     const struct lock_tracepoint *set)
{
	for (; set->name; set++) {
		bool is_wanted = !set->is_only_for_holders;

		if (set->is_only_for_holders && !request->skips_holders)
			TRY(tracefs__has(request->sources, set->name, &is_wanted));
		if (!is_wanted)
			continue;
		TRY(event_list__parse(events, request->sources, set->name));
		set_stack(vector__last(events), set->stack, request);
	}
	return NULL;
}

struct error *lock_events__add(event_list *events, const struct lock_event_request *request,
			       struct notes *notes UNUSED)
{
	bool has_lockdep, has_contention, has_futex;

	TRY(tracefs__has(request->sources, "lock:lock_contended", &has_lockdep));
	TRY(tracefs__has(request->sources, "lock:contention_begin", &has_contention));
	TRY(tracefs__has(request->sources, "syscalls:sys_enter_futex", &has_futex));
	if (!has_lockdep && !has_contention && !has_futex)
		return error__new(
			"this kernel has no lock tracepoints; they need Linux 5.19, or CONFIG_LOCK_STAT");
	if (has_lockdep || has_contention)
		TRY(add_set(events, request, has_lockdep ? lockdep : contention));
	return has_futex ? add_set(events, request, futex) : NULL;
}
