// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the instructions at which probes see a function start and return.
 *
 * The kernel's return probes replace the return address on the stack. That aborts a program whose
 * exception passes through the function, and crashes Go when it moves or scans the stack. So a
 * return is observed with ordinary probes instead, on the instructions that return.
 */
#pragma once

#include "symbol/binary.h"

struct probe_point {
	struct binary *binary;
	u64 address;
};

typedef VECTOR(struct probe_point) probe_point_list;
typedef VECTOR(struct binary *) binary_list;

/* All zeros is empty. */
struct function_exits {
	/* The return instructions of the function, and of all the code that it jumps to. */
	probe_point_list returns;

	/*
	 * The function jumps to other code, as for a tail call or to its cold part. Calls of other
	 * functions may then end at those returns too.
	 */
	bool leaves;

	/* It jumps through a pointer or the loader, so a call may return from elsewhere. */
	bool is_open;
};

static inline void function_exits__exit(struct function_exits *exits)
{
	vector__exit(&exits->returns);
}

/*
 * Finds an instruction that runs once in each call of @function, while the arguments and the stack
 * are still as the caller left them, and that the kernel can probe.
 */
MUST_CHECK struct error *probe_points__entry(struct binary *binary, const struct symbol *function,
					     u64 *address);

/* Fills empty @exits. Imported functions are looked for in the @loaded binaries. */
void probe_points__exits(struct binary *binary, const struct symbol *function,
			 const binary_list *loaded, struct function_exits *exits);

/* Appends the instruction after each call in @caller that names @function, which @binary has. */
void probe_points__after_calls(struct binary *caller, const struct binary *binary,
			       const struct symbol *function, probe_point_list *points);
