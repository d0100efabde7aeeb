// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tells which system call a thread is in, and so what kind of thing it waits for. A sample by the
 * kernel holds the call's arguments but not its number, so the stack must tell. A sample from /proc
 * has the number, and one function of the kernel's.
 */
#pragma once

#include "data/futex_call.h"
#include "data/lock_type.h"
#include "names/namer.h"

struct system_call {
	const char *name;	    /* "fdatasync", "page fault", or NULL if it is unknown */
	enum lock_type type;	    /* of a sleep in it; LOCK_FUTEX in any call of a futex */
	enum futex_interface futex; /* only if the kernel's own frames name the call */
};

#define PAGE_FAULT_NAME "page fault"

/* Returns the type of a sleep that /proc has shown, or LOCK_UNKNOWN. @name may be NULL. */
enum lock_type system_call__polled_type(const char *name, const char *wait_channel);

/* Reads the kernel's frames. Where those have no names, it goes by the function in libc. */
struct system_call system_call__of(struct namer *namer, const struct stack *stack);
