// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/futex_calls.h"

#include <linux/futex.h>

enum {
	FUTEX_SNAPSHOT_SIZE = 2048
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

/* These tracepoints fire with the registers of user space, so excluding the kernel loses none. */
static struct error *add_events(void *state UNUSED, event_list *events,
				const struct record_settings *settings, struct notes *notes UNUSED)
{
	TRY(event_list__parse(events, &(struct event_sources){ 0 },
			      "syscalls:sys_enter_futex,syscalls:sys_exit_futex"));

	struct event *exit = vector__last(events), *enter = exit - 1;

	enter->attr.exclude_kernel = exit->attr.exclude_kernel = 1;
	enter->attr.exclude_callchain_kernel = 1;
	enter->stacks = record_settings__stack_copy(settings, FUTEX_SNAPSHOT_SIZE);
	enter->redact_payload = redact_futex_call;
	exit->stacks.method = STACKS_NONE;
	return NULL;
}

struct record_source futex_call_source(void)
{
	return (struct record_source){ .add_events = add_events, .needs_whole_run = true };
}
