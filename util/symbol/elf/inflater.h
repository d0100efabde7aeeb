// SPDX-License-Identifier: GPL-2.0-only
/*
 * Expands a zlib stream piece by piece. perfline does that with ISA-L. The reference-count debugger
 * has its own, on zlib, because programs must be able to link it statically.
 */
#pragma once

#include <sys/types.h>

#include "base/cursor.h"

struct inflater;

struct inflater *inflater__new(void);
void inflater__delete(struct inflater *inflater);

/*
 * Takes some of @input, and returns how many of @size bytes it filled; -1 if the stream is damaged.
 */
ssize_t inflater__run(struct inflater *inflater, struct cursor *input, u8 *into, u32 size);
