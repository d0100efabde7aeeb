// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tells from a stack which system call a thread is in, and so what kind of thing it waits for. A
 * sample's registers hold the call's arguments, but not its number.
 */
#pragma once

#include "lock/lock_type.h"
#include "names/namer.h"

struct system_call {
	const char *name;    /* "fdatasync", "page fault", or NULL if it is unknown */
	enum lock_type type; /* of a sleep in it; LOCK_FUTEX in any call of a futex */
};

/* Reads the kernel's frames. Where those have no names, it goes by the function in libc. */
struct system_call system_call__of(struct namer *namer, const struct stack *stack);
