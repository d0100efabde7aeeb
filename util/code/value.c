// SPDX-License-Identifier: GPL-2.0-only
#include "code/value.h"

static u64 magnitude(u64 number)
{
	return (s64)number < 0 ? -number : number;
}

static u64 common_divisor(u64 a, u64 b)
{
	for (a = magnitude(a), b = magnitude(b); b;) {
		u64 rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

struct value value__add(struct value a, struct value b)
{
	struct value sum = { .root = a.root ?: b.root,
			     .offset = a.offset + b.offset,
			     .alias = a.alias ?: b.alias };

	if (a.root && b.root)
		return VALUE_UNKNOWN;
	if (!a.stride || !b.stride || (a.unknown && a.unknown == b.unknown)) {
		sum.stride = a.stride + b.stride;
		sum.unknown = a.stride ? a.unknown : b.unknown;
	} else {
		sum.stride = common_divisor(a.stride, b.stride);
	}
	return sum;
}

struct value value__scale(struct value value, u64 factor)
{
	if (factor != 1 && value.root)
		value = VALUE_UNKNOWN;
	value.offset *= factor;
	value.stride *= factor;
	return value;
}

struct value value__either(struct value a, struct value b)
{
	if (value__equals(a, b))
		return a;
	if (a.root != b.root)
		return VALUE_UNKNOWN;
	a.stride = common_divisor(common_divisor(a.stride, b.stride), a.offset - b.offset);
	a.unknown = 0;
	if (a.alias != b.alias)
		a.alias = NULL;
	return a.stride == 1 && !a.root ? VALUE_UNKNOWN : a;
}
