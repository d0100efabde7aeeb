// SPDX-License-Identifier: GPL-2.0-only
/* Linear forms: a constant plus multiples of a few numbered variables, modulo 2^64. */
#pragma once

#include "base/types.h"

enum {
	MOST_TERMS = 6
};

/* All zeros is zero. No term has a factor of zero. */
struct form {
	u64 constant;
	struct form_term {
		u64 factor;
		u32 variable;
	} terms[MOST_TERMS];
	u8 count;
	bool is_lost; /* it needed too many terms */
};

static inline struct form form__of(u32 variable)
{
	return (struct form){ .terms = { { 1, variable } }, .count = 1 };
}

static inline u64 form__factor(const struct form *form, u32 variable)
{
	for (size_t i = 0; i < form->count; i++)
		if (form->terms[i].variable == variable)
			return form->terms[i].factor;
	return 0;
}

static inline void form__add_term(struct form *form, u32 variable, u64 factor)
{
	for (size_t i = 0; i < form->count; i++) {
		if (form->terms[i].variable == variable) {
			factor += form->terms[i].factor;
			form->terms[i] = form->terms[--form->count];
			break;
		}
	}
	if (factor && form->count == MOST_TERMS)
		form->is_lost = true;
	else if (factor)
		form->terms[form->count++] = (struct form_term){ factor, variable };
}

/* @form + @other * @factor */
static inline struct form form__add(struct form form, const struct form *other, u64 factor)
{
	form.constant += other->constant * factor;
	form.is_lost |= other->is_lost;
	for (size_t i = 0; i < other->count; i++)
		form__add_term(&form, other->terms[i].variable, other->terms[i].factor * factor);
	return form;
}

/* Whether @form lies a constant distance after @other, which is then stored. */
static inline bool form__distance(const struct form *form, const struct form *other, s64 *distance)
{
	struct form difference = form__add(*form, other, -1ULL);

	*distance = (s64)difference.constant;
	return !difference.count && !difference.is_lost;
}
