// SPDX-License-Identifier: GPL-2.0-only
/* Defines the integer types and the few macros that every file uses. */
#pragma once

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t s8;
typedef int32_t s32;
typedef int64_t s64;

/* An element of an array inside a record, which need not be aligned. */
typedef u64 unaligned_u64 __attribute__((aligned(1), may_alias));

#define MUST_CHECK __attribute__((warn_unused_result))
#define UNUSED __attribute__((unused))
#define PRINTF(format_at, values_at) __attribute__((format(printf, format_at, values_at)))

/* Calls @release with the variable's address when it goes out of scope. */
#define GUARD(release) __attribute__((cleanup(release)))

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* These evaluate their arguments twice. */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Gives the first of up to eight comparisons that is not 0. Later ones are not evaluated. */
#define ORDER_BY(...) FIRST_NONZERO(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define FIRST_NONZERO(a, b, c, d, e, f, g, h, ...) \
	((a) ?: (b) ?: (c) ?: (d) ?: (e) ?: (f) ?: (g) ?: (h))

#define NS_PER_SECOND 1000000000

static inline double percent_of(u64 part, u64 whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}
