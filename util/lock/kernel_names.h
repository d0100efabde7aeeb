// SPDX-License-Identifier: GPL-2.0-only
/* Names kernel locks and the code that wanted them, from the kernel's symbols. */
#pragma once

#include "base/map.h"
#include "session/machine.h"

struct kernel_frame {
	const char *function; /* NULL if it has no symbol */
	u64 offset;	      /* in the function, or else the address */
};

DEFINE_MAP(caller_by_stack, u32, struct kernel_frame);

struct kernel_names {
	const struct machine *machine;
	struct notes *notes;
	bool has_looked;
	struct text_range {
		u64 start, end;
	} locking_text[2];
	struct caller_by_stack callers;
};

void kernel_names__exit(struct kernel_names *names);

/* The variable that holds the lock, or NULL. */
const char *kernel_names__lock(struct kernel_names *names, u64 address);

/* The first frame of @stack, which may be NULL, that lies outside the locking code. */
struct kernel_frame kernel_names__caller(struct kernel_names *names, const struct interned *stack);
