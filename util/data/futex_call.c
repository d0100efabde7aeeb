// SPDX-License-Identifier: GPL-2.0-only
#include "data/futex_call.h"

#include <linux/futex.h>
#include <string.h>

enum futex_interface futex_interface__named(const char *name)
{
	static const struct {
		const char *name;
		enum futex_interface interface;
	} calls[] = {
		{ "futex", FUTEX_INTERFACE_CLASSIC },
		{ "futex_time32", FUTEX_INTERFACE_CLASSIC },
		{ "futex_wait", FUTEX_INTERFACE_WAIT },
		{ "futex_waitv", FUTEX_INTERFACE_VECTOR },
	};

	for (size_t i = 0; name && i < ARRAY_SIZE(calls); i++) {
		if (!strcmp(name, calls[i].name))
			return calls[i].interface;
	}
	return FUTEX_INTERFACE_NONE;
}

/* The newer calls mark a private futex with the same bit as futex() does. */
struct futex_call futex_call__of_wait(u64 address, u64 value, u64 flags)
{
	return (struct futex_call){ address, FUTEX_WAIT | (flags & FUTEX_PRIVATE_FLAG),
				    (u32)value };
}

struct futex_call futex_call__of(enum futex_interface interface, const u64 *arguments)
{
	switch (interface) {
	case FUTEX_INTERFACE_CLASSIC:
		return (struct futex_call){ arguments[0], (u32)arguments[1], (u32)arguments[2] };
	case FUTEX_INTERFACE_WAIT:
		return futex_call__of_wait(arguments[0], arguments[1], arguments[3]);
	default:
		return (struct futex_call){ .operation = FUTEX_WAIT };
	}
}

bool futex_call__is_among(const struct futex_call *call, u32 commands)
{
	u32 command = call->operation & (u32)FUTEX_CMD_MASK;

	return command <= FUTEX_LOCK_PI2 && commands >> command & 1;
}

bool futex_call__inherits(const struct futex_call *call)
{
	return futex_call__is_among(call, 1U << FUTEX_LOCK_PI | 1U << FUTEX_LOCK_PI2);
}

bool futex_call__waits(const struct futex_call *call)
{
	return futex_call__inherits(call) ||
	       futex_call__is_among(call, 1U << FUTEX_WAIT | 1U << FUTEX_WAIT_BITSET |
						  1U << FUTEX_WAIT_REQUEUE_PI);
}

bool futex_call__wakes(const struct futex_call *call)
{
	return futex_call__is_among(call, 1U << FUTEX_WAKE | 1U << FUTEX_WAKE_BITSET |
						  1U << FUTEX_WAKE_OP | 1U << FUTEX_REQUEUE |
						  1U << FUTEX_CMP_REQUEUE | 1U << FUTEX_UNLOCK_PI);
}
