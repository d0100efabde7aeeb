// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads a *jitdump*: the file jit-PID.dump, in which a JIT compiler keeps each function that it
 * makes, with its time, its instructions, and often its source lines and unwind table.
 *
 * All functions go into one ELF image (symbol/code_image.h), where each has a place of its own,
 * although the runtime may have used one address for several.
 */
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "base/vector.h"

/* From @time on, the code at @offset in the image stood at @address. */
struct jit_placement {
	u64 time;
	u64 address, size;
	u64 offset;
};

/* All zeros is empty. */
struct jit_dump {
	VECTOR(struct jit_placement) placements; /* in the order of the file */
	bool has_monotonic_times;		 /* and not those of the processor's own counter */
	bool is_cut_off;
};

/* Opens the image as *@image_fd. A dump that ends within a record keeps those before it. */
MUST_CHECK struct error *jit_dump__parse(struct jit_dump *dump, struct cursor bytes, int *image_fd);

static inline void jit_dump__exit(struct jit_dump *dump)
{
	vector__exit(&dump->placements);
}
