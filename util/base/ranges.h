// SPDX-License-Identifier: GPL-2.0-only
/*
 * Parses and searches lists such as "0-3,8", in which the kernel and perf write CPUs, ids or bits.
 */
#pragma once

#include "base/vector.h"

struct range {
	u32 first, last; /* both inclusive, and below UINT32_MAX */
};

typedef VECTOR(struct range) range_list;

/* Appends the ranges of @text as far as it is such a list, and returns whether all of it is. */
bool range_list__parse(range_list *ranges, const char *text);

bool range_list__has(const range_list *ranges, u64 number);
