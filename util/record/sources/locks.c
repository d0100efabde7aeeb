// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/locks.h"

#include <linux/futex.h>
#include <string.h>
#include <unistd.h>

#include "record/refusal.h"
#include "record/tracefs.h"

enum {
	/* Releases are many, and the kernel unwinds while others wait. These reach the holder. */
	HOLDER_FRAMES = 5,
	FUTEX_SNAPSHOT_SIZE = 2048,
};

struct lock_event_request {
	const struct event_sources *sources;
	const struct record_settings *settings;
	bool skips_holders;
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

/* The arguments of futex(), in the order in which its tracepoint's payload has them. */
enum futex_argument {
	FUTEX_ARGUMENT_ADDRESS = 1 << 0,
	FUTEX_ARGUMENT_OPERATION = 1 << 1,
	FUTEX_ARGUMENT_VALUE = 1 << 2,
	FUTEX_ARGUMENT_TIMEOUT = 1 << 3, /* or a second value */
	FUTEX_ARGUMENT_ADDRESS2 = 1 << 4,
	FUTEX_ARGUMENT_VALUE3 = 1 << 5,
};

/* The tracepoint copies six registers. Those that the operation ignores may hold anything. */
static void redact_futex_call(u8 *payload, size_t size)
{
	enum {
		FIRST_ARGUMENT = 16,
		ARGUMENTS = 6,
		WAIT = FUTEX_ARGUMENT_VALUE | FUTEX_ARGUMENT_TIMEOUT,
		REQUEUE = WAIT | FUTEX_ARGUMENT_ADDRESS2,
	};
	static const u8 used_by[] = {
		[FUTEX_WAIT] = WAIT,
		[FUTEX_WAKE] = FUTEX_ARGUMENT_VALUE,
		[FUTEX_REQUEUE] = REQUEUE,
		[FUTEX_CMP_REQUEUE] = REQUEUE | FUTEX_ARGUMENT_VALUE3,
		[FUTEX_WAKE_OP] = REQUEUE | FUTEX_ARGUMENT_VALUE3,
		[FUTEX_LOCK_PI] = FUTEX_ARGUMENT_TIMEOUT,
		[FUTEX_WAIT_BITSET] = WAIT | FUTEX_ARGUMENT_VALUE3,
		[FUTEX_WAKE_BITSET] = FUTEX_ARGUMENT_VALUE | FUTEX_ARGUMENT_VALUE3,
		[FUTEX_WAIT_REQUEUE_PI] = REQUEUE,
		[FUTEX_CMP_REQUEUE_PI] = REQUEUE | FUTEX_ARGUMENT_VALUE3,
		[FUTEX_LOCK_PI2] = FUTEX_ARGUMENT_TIMEOUT,
	};
	unaligned_u64 *arguments = (unaligned_u64 *)(payload + FIRST_ARGUMENT);

	if (size < FIRST_ARGUMENT + ARGUMENTS * sizeof(u64))
		return;

	u32 command = (u32)arguments[1] & (u32)FUTEX_CMD_MASK;
	unsigned int used = FUTEX_ARGUMENT_ADDRESS | FUTEX_ARGUMENT_OPERATION |
			    (command < ARRAY_SIZE(used_by) ? used_by[command] : 0);

	for (size_t i = 0; i < ARGUMENTS; i++)
		arguments[i] = used >> i & 1 ? arguments[i] : 0;
}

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
		event->redact_payload = redact_futex_call;
		event->stacks = asked.method == STACKS_SNAPSHOT
					? asked
					: (struct stack_choice){ STACKS_REDACTED_SNAPSHOT,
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

/* Keeps those of futex() alone, which any user may record, if the others would be refused. */
static struct error *add_futex_set(event_list *events, size_t first_kernel_event,
				   const struct lock_event_request *request, struct notes *notes)
{
	bool is_system_wide = record_settings__is_system_wide(request->settings);
	bool drops_kernel = !is_system_wide && events->count > first_kernel_event &&
			    refusal__is_certain(&events->items[first_kernel_event]);

	if (drops_kernel)
		event_list__truncate(events, first_kernel_event);

	size_t first = events->count;

	TRY(add_set(events, request, futex));
	/* They fire with the registers of user space, so this loses none. */
	for (size_t i = first; i < events->count; i++)
		events->items[i].attr.exclude_kernel = drops_kernel;
	if (drops_kernel && !refusal__is_certain(&events->items[first]))
		notes__warn(notes, "recorded user-space locks only; to see the kernel's too, run "
				   "'sudo sysctl kernel.perf_event_paranoid=-1'");
	return NULL;
}

static struct error *add_events(void *options, event_list *events,
				const struct record_settings *settings, struct notes *notes)
{
	const struct lock_event_request *request = &(struct lock_event_request){
		&(struct event_sources){ 0 }, settings,
		((const struct lock_source_options *)options)->skips_holders
	};
	bool has_lockdep, has_contention, has_futex;
	size_t first = events->count;
	struct error *error = tracefs__has(request->sources, "lock:lock_contended", &has_lockdep);

	if (error)
		return geteuid() ? error__first(refusal__explain_tracefs(request->sources), error)
				 : error;
	TRY(tracefs__has(request->sources, "lock:contention_begin", &has_contention));
	TRY(tracefs__has(request->sources, "syscalls:sys_enter_futex", &has_futex));
	if (!has_lockdep && !has_contention && !has_futex)
		return error__new(
			"this kernel has no lock tracepoints; they need Linux 5.19, or CONFIG_LOCK_STAT");

	if (has_lockdep || has_contention)
		TRY(add_set(events, request, has_lockdep ? lockdep : contention));
	else
		notes__warn(notes, "recorded user-space locks only; the kernel's need Linux 5.19");
	if (has_futex)
		return add_futex_set(events, first, request, notes);
	notes__warn(
		notes,
		"recorded the kernel's locks only; those of user space need CONFIG_FTRACE_SYSCALLS");
	return NULL;
}

struct record_source lock_source(struct lock_source_options *options)
{
	return (struct record_source){ options, .add_events = add_events };
}
