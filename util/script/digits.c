// SPDX-License-Identifier: GPL-2.0-only
#include "script/digits.h"

#include <string.h>

enum {
	ADDRESS_DIGITS = 16,
	MOST_DECIMAL_DIGITS = 20,
};

void digits__decimal(struct strbuf *out, u64 value, size_t width, char fill)
{
	size_t count = 1;

	for (u64 power = 10; count < MOST_DECIMAL_DIGITS && value >= power; power *= 10)
		count++;
	width = MAX(width, count);

	char *start = strbuf__extend(out, width), *at = start + width;

	for (; count; count--, value /= 10)
		*--at = (char)('0' + value % 10);
	while (at > start)
		*--at = fill;
}

void digits__address(struct strbuf *out, u64 value)
{
	char *at = memset(strbuf__extend(out, ADDRESS_DIGITS), ' ', ADDRESS_DIGITS);

	at += ADDRESS_DIGITS;
	do
		*--at = "0123456789abcdef"[value & 0xf];
	while (value >>= 4);
}
