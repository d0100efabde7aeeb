// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *place* is where the user can do something about a cause. It is the user's own line, with the
 * library function that it calls. Nothing that the system installed counts as the user's, unless it
 * is a program with source lines. Where a stack has no such line, the place is the nearest function
 * that has a name.
 */
#pragma once

#include "execution/sites/sites.h"

/* Each member is NULL if it is unknown. The texts last as long as the namer. */
struct user_place {
	const char *function;
	struct source_line source;
	struct code_ref code;
	const char *call;
	const char
		*library; /* This is what the called code belongs to, as "glibc" or "libz.so.1". */
	bool is_users;	  /* Otherwise it is only the nearest function with a name. */
};

/* Finds the place of @first, which is one of @frames, or of its callers. */
struct user_place user_place__of_frames(struct namer *namer, const source_stack *frames,
					const struct stack_frame *first);

/* Finds the place of a running thread. @stack may be NULL. */
struct user_place user_place__of_stack(struct namer *namer, const struct stack *stack);

/* Finds the place of a wait or a release, beyond the program's own lock wrappers. */
struct user_place user_place__of_wait(struct sites *sites, const struct stack *stack,
				      bool is_user_lock);
