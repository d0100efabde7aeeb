// SPDX-License-Identifier: GPL-2.0-only
#include "base/digits.h"

#include <math.h>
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

void digits__fixed(struct strbuf *out, double value, size_t width)
{
	if (signbit(value) || !(value < UINT32_MAX)) {
		strbuf__printf(out, "%*.2f", (int)width, value);
		return;
	}

	/* A long double holds the product exactly, so this is the only rounding. */
	u64 hundredths = (u64)llrintl((long double)value * 100);

	digits__decimal(out, hundredths / 100, width - MIN(width, strlen(".00")), ' ');
	strbuf__puts(out, ".");
	digits__decimal(out, hundredths % 100, 2, '0');
}

void digits__percent(struct strbuf *out, double percent, size_t width)
{
	digits__fixed(out, percent, width - !!width);
	strbuf__puts(out, "%");
}

void digits__address(struct strbuf *out, u64 value)
{
	char *at = memset(strbuf__extend(out, ADDRESS_DIGITS), ' ', ADDRESS_DIGITS);

	at += ADDRESS_DIGITS;
	do
		*--at = "0123456789abcdef"[value & 0xf];
	while (value >>= 4);
}

void digits__duration(struct strbuf *out, u64 nanoseconds)
{
	static const struct {
		double nanoseconds;
		const char *name;
	} units[] = {
		{ 3600e9, " h" }, { 60e9, " m" }, { 1e9, " s" }, { 1e6, " ms" }, { 1e3, " us" }
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		double scaled = (double)nanoseconds / units[i].nanoseconds;

		if (scaled >= 1) {
			digits__fixed(out, scaled, 0);
			strbuf__puts(out, units[i].name);
			return;
		}
	}
	digits__decimal(out, nanoseconds, 0, ' ');
	strbuf__puts(out, " ns");
}
