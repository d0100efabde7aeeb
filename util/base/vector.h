// SPDX-License-Identifier: GPL-2.0-only
/*
 * A vector is a typed array that grows: `VECTOR(struct gap) gaps = { 0 };`. All zeros is an empty
 * vector. Growing one moves its items. The macros evaluate their vector more than once.
 */
#pragma once

#include "base/alloc.h"

#define VECTOR(type)             \
	struct {                 \
		type *items;     \
		size_t count;    \
		size_t capacity; \
	}

static inline void *vector__grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
	if (likely(wanted <= *capacity))
		return items;
	*capacity = MAX(wanted, *capacity * 2);
	return xreallocarray(items, *capacity, item_size);
}

#define vector__item_size(vector) sizeof(typeof(*(vector)->items))

/* Makes room for @extra more items. */
#define vector__reserve(vector, extra)                                        \
	((vector)->items = vector__grow((vector)->items, &(vector)->capacity, \
					(vector)->count + (extra), vector__item_size(vector)))

#define vector__push(vector, ...)                                 \
	do {                                                      \
		typeof(*(vector)->items) pushed_ = (__VA_ARGS__); \
		vector__reserve(vector, 1);                       \
		(vector)->items[(vector)->count++] = pushed_;     \
	} while (0)

#define vector__last(vector) (&(vector)->items[(vector)->count - 1])

#define vector__sort(vector, compare)                                                      \
	do {                                                                               \
		if ((vector)->count > 1)                                                   \
			qsort((vector)->items, (vector)->count, vector__item_size(vector), \
			      compare);                                                    \
	} while (0)

/* The same, for a comparison that takes @context last. */
#define vector__sort_with(vector, compare, context)                                          \
	do {                                                                                 \
		if ((vector)->count > 1)                                                     \
			qsort_r((vector)->items, (vector)->count, vector__item_size(vector), \
				compare, context);                                           \
	} while (0)

#define vector__exit(vector) \
	(free((vector)->items), (vector)->items = NULL, (vector)->count = (vector)->capacity = 0)

/* Declares @item, a pointer to each item in turn. */
#define vector__for_each(item, vector)                           \
	for (typeof(*(vector)->items) *(item) = (vector)->items; \
	     (item) && (item) < (vector)->items + (vector)->count; (item)++)

/* Frees a local vector at the end of its scope. It relies on `items` coming first. */
#define AUTO_VECTOR(type) AUTO_FREE VECTOR(type)

/*
 * The number of leading items of a sorted array for which @is_before holds, by bisection.
 * @is_before is an expression of the index @i, which this declares.
 */
#define PARTITION_POINT(i, count, is_before)                  \
	({                                                    \
		size_t low_ = 0, high_ = (count);             \
		while (low_ < high_) {                        \
			size_t i = low_ + (high_ - low_) / 2; \
			if (is_before)                        \
				low_ = (i) + 1;               \
			else                                  \
				high_ = (i);                  \
		}                                             \
		low_;                                         \
	})
