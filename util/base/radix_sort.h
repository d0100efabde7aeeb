// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sorts a long array by a 64-bit member, and keeps equal items in order. It makes one pass for each
 * byte in which the keys differ.
 */
#pragma once

#include "base/types.h"

/* Ascending by @member, which is a u64 or a pointer. */
#define RADIX_SORT(items, count, member)                                                        \
	do {                                                                                    \
		_Static_assert(sizeof(typeof((items)->member)) == sizeof(u64),                  \
			       "the key is one word");                                          \
		radix_sort(items, count, sizeof(*(items)), offsetof(typeof(*(items)), member)); \
	} while (0)

void radix_sort(void *items, size_t count, size_t item_size, size_t key_offset);
