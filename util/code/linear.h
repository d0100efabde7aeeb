// SPDX-License-Identifier: GPL-2.0-only
/*
 * Implements linear expressions such as 8 * v1 + v2 + 16: a constant plus multiples of a few
 * numbered variables, modulo 2^64. Symbolic execution describes addresses with them.
 */
#pragma once

#include "base/types.h"

enum {
	MOST_TERMS = 6
};

/* All zeros is zero. No term has a factor of zero. */
struct linear {
	u64 constant;
	struct linear_term {
		u64 factor;
		u32 variable;
	} terms[MOST_TERMS];
	u8 count;
	bool is_lost; /* it needed too many terms */
};

static inline struct linear linear__of(u32 variable)
{
	return (struct linear){ .terms = { { 1, variable } }, .count = 1 };
}

static inline u64 linear__factor(const struct linear *expression, u32 variable)
{
	for (size_t i = 0; i < expression->count; i++)
		if (expression->terms[i].variable == variable)
			return expression->terms[i].factor;
	return 0;
}

static inline void linear__add_term(struct linear *expression, u32 variable, u64 factor)
{
	for (size_t i = 0; i < expression->count; i++) {
		if (expression->terms[i].variable == variable) {
			factor += expression->terms[i].factor;
			expression->terms[i] = expression->terms[--expression->count];
			break;
		}
	}
	if (factor && expression->count == MOST_TERMS)
		expression->is_lost = true;
	else if (factor)
		expression->terms[expression->count++] = (struct linear_term){ factor, variable };
}

/* @expression + @other * @factor */
static inline struct linear linear__add(struct linear expression, const struct linear *other,
					u64 factor)
{
	expression.constant += other->constant * factor;
	expression.is_lost |= other->is_lost;
	for (size_t i = 0; i < other->count; i++)
		linear__add_term(&expression, other->terms[i].variable,
				 other->terms[i].factor * factor);
	return expression;
}

/* Whether @expression lies a constant distance after @other, which is then stored. */
static inline bool linear__distance(const struct linear *expression, const struct linear *other,
				    s64 *distance)
{
	struct linear difference = linear__add(*expression, other, -1ULL);

	*distance = (s64)difference.constant;
	return !difference.count && !difference.is_lost;
}
