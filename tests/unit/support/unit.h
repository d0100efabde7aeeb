// SPDX-License-Identifier: GPL-2.0-only
/* cmocka with the headers that it needs, assertions on errors, and random numbers that repeat. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/error.h"

#define TEST(name) static void name(void **state UNUSED)

/* Skips the test. tests/run prints the reason, which is given as to printf(). */
#define skip_because(format, ...)                                    \
	do {                                                         \
		print_message("# skip " format "\n", ##__VA_ARGS__); \
		skip();                                              \
	} while (0)

static inline void outcome__free(struct error **error)
{
	error__free(*error);
}

/* @call must fail with just this message, or succeed if that is "". */
#define assert_outcome(call, expected)                                            \
	do {                                                                      \
		GUARD(outcome__free) struct error *outcome_ = (call);             \
		assert_string_equal(outcome_ ? outcome_->message : "", expected); \
	} while (0)

#define assert_succeeds(call) assert_outcome(call, "")

/* Both bounds are allowed. cmocka 1 and 2 have no such assertion in common. */
#define assert_between(value, least, most)                                                      \
	do {                                                                                    \
		const u64 value_ = (u64)(value), least_ = (u64)(least), most_ = (u64)(most);    \
		if (value_ < least_ || value_ > most_)                                          \
			fail_msg("%s is %" PRIu64 ", not from %" PRIu64 " to %" PRIu64, #value, \
				 value_, least_, most_);                                        \
	} while (0)

/* A number below @limit, from a linear congruential generator. */
static inline u32 seed__draw(u64 *seed, u32 limit)
{
	*seed = *seed * 6364136223846793005U + 1442695040888963407U;
	return (u32)(*seed >> 32) % limit;
}
