// SPDX-License-Identifier: GPL-2.0-only
/*
 * Recognizes a program's own lock wrappers, such as Mutex::Lock() or LWLockAcquire(), by what they
 * do. A wrapper only takes a lock, or only releases one. The code that *uses* a lock does both.
 *
 * It learns from pairs of stacks: where a thread waited, and where it was woken from. Going
 * outwards on the waker's stack, the first function that also calls something on the waiter's stack
 * is the user, and those inside it are wrappers. On the waiter's stack, the user is then the first
 * function that calls the outermost of those wrappers. Within one function, the same rule picks
 * among the inlined ones.
 */
#pragma once

#include "code/branches.h"
#include "names/namer.h"

struct code_address {
	struct dso *dso;
	u64 address;
};

enum function_role {
	FUNCTION_UNDECIDED,
	FUNCTION_WRAPS_LOCK,
	FUNCTION_USES_LOCK,
};

struct known_function {
	enum function_role role;
	bool has_callees;
	branch_list callees;
};

struct stack_pair {
	const struct stack *waiter, *waker;
};

DEFINE_MAP(known_functions, struct code_address, struct known_function);
DEFINE_MAP(inline_depths, struct code_address, u32);
DEFINE_MAP(stack_pairs, struct stack_pair, bool);

/* All zeros but for the namer has learned nothing. */
struct lock_wrappers {
	struct namer *namer;
	struct known_functions functions; /* by their start */
	struct inline_depths users; /* by call: how many frames, from the outermost, use the lock */
	struct stack_pairs learned;
};

void lock_wrappers__exit(struct lock_wrappers *wrappers);

/*
 * Learns from one wait for a lock. The first verdict on a function stands, so the longest waits
 * should come first. Without a @waker, only the locks of the C library teach anything.
 */
void lock_wrappers__learn(struct lock_wrappers *wrappers, const struct stack *waiter,
			  const struct stack *waker);

/*
 * Whether the program's code on the stack of @waker also makes one of the calls that @waiter is in.
 */
bool lock_wrappers__waker_also_waits(struct lock_wrappers *wrappers, const struct stack *waiter,
				     const struct stack *waker);

/* Returns the frame of the code that uses the lock. @own is the innermost own one of @frames. */
const struct stack_frame *lock_wrappers__find_user(struct lock_wrappers *wrappers,
						   const source_stack *frames,
						   const struct stack_frame *own);
