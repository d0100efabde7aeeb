// SPDX-License-Identifier: GPL-2.0-only
#include "cli/record_values.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#include "record/branch_types.h"
#include "record/kernel_files.h"
#include "record/registers.h"
#include "record/settings.h"

enum {
	LARGEST_RING = 1 << 30
};

/* Reads a number above 0, and returns what follows it; NULL if there is no such number. */
static const char *read_positive(const char *text, u64 *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, 10);
	return isdigit(*text) && !errno && *number && *number <= INT64_MAX ? end : NULL;
}

/* Reads a number above 0 and one of the letters in @units, each of which has its scale. */
static bool read_scaled(const char *text, const char *units, const u64 *scales, u64 *amount)
{
	const char *rest = read_positive(text, amount);
	const char *unit = rest && rest[0] && !rest[1] ? strchr(units, rest[0]) : NULL;

	return unit && !__builtin_mul_overflow(*amount, scales[unit - units], amount);
}

static bool read_size(const char *text, const char *units, u64 *bytes)
{
	static const u64 scales[] = { 1, 1 << 10, 1 << 20, 1 << 30, 1, 1 << 10, 1 << 20, 1 << 30 };

	return read_scaled(text, units, scales, bytes);
}

struct error *record_value__positive(void *number, const char *text)
{
	const char *rest = read_positive(text, number);

	return rest && !*rest ? NULL : error__usage("'%s' is not a number above 0", text);
}

/* The kernel's limit is found when it refuses this. */
struct error *record_value__frequency(void *frequency, const char *text)
{
	return record_value__positive(frequency, strcmp(text, "max") != 0 ? text : "1000000000");
}

struct error *record_value__size(void *bytes, const char *text)
{
	return read_size(text, "BKMGbkmg", bytes)
		       ? NULL
		       : error__usage("'%s' is not a size such as 100M", text);
}

struct error *record_value__registers(void *mask, const char *text)
{
	if (text)
		return registers__parse(text, mask);
	*(u64 *)mask = registers__all();
	return NULL;
}

struct error *record_value__branches(void *types, const char *text)
{
	return branch_types__parse(types, text ?: "any");
}

/* It is rounded up to a power of two. A second size is for hardware traces, which we lack. */
struct error *record_value__pages(void *value, const char *text)
{
	AUTO_FREE char *first = xstrndup(text, strcspn(text, ","));
	u64 page = (u64)getpagesize(), bytes;
	u32 pages = 1;

	if (!read_size(first, "BKMGbkmg", &bytes)) {
		const char *rest = read_positive(first, &bytes);

		bytes = rest && !*rest && bytes <= LARGEST_RING ? bytes * page : UINT64_MAX;
	}
	if (bytes > LARGEST_RING)
		return error__usage("'%s' is not a number of pages, or a size such as 8M, up to 1G",
				    text);
	while (pages * page < bytes)
		pages *= 2;
	*(u32 *)value = pages;
	return NULL;
}

/* A bare -g leaves a method that was chosen before it. */
struct error *record_value__stacks(void *value, const char *text)
{
	struct stack_choice *stacks = value;

	if (text)
		return stack_choice__parse(stacks, text);
	if (stacks->method == STACKS_AS_OTHERS)
		stacks->method = STACKS_FRAME_POINTERS;
	return NULL;
}

struct error *record_value__clock(void *value, const char *text)
{
	static const struct {
		const char *name, *abbreviation;
		clockid_t id;
	} clocks[] = {
		{ "monotonic", "mono", CLOCK_MONOTONIC },
		{ "monotonic_raw", "raw", CLOCK_MONOTONIC_RAW },
		{ "realtime", "real", CLOCK_REALTIME },
		{ "boottime", "boot", CLOCK_BOOTTIME },
		{ "tai", "tai", CLOCK_TAI },
	};
	const char *name =
		text + (strncasecmp(text, "CLOCK_", strlen("CLOCK_")) ? 0 : strlen("CLOCK_"));
	u64 number;
	bool is_number = kernel_number__parse(text, &number);

	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		if (is_number ? number == (u64)clocks[i].id
			      : !strcasecmp(name, clocks[i].name) ||
					!strcasecmp(name, clocks[i].abbreviation)) {
			*(struct clock_choice *)value = (struct clock_choice){ true, clocks[i].id };
			return NULL;
		}
	}
	return error__usage(
		"'%s' is none of the clocks monotonic, monotonic_raw, realtime, boottime and tai",
		text);
}

/* "1M" is a size, and "1m" a time. */
struct error *record_value__rotation(void *value, const char *text)
{
	static const u64 ns[] = { NS_PER_SECOND, 60ULL * NS_PER_SECOND, 3600ULL * NS_PER_SECOND,
				  86400ULL * NS_PER_SECOND };
	struct rotation_options *rotation = value;
	u64 amount;

	rotation->is_on = true;
	if (!text || !strcmp(text, "signal"))
		return NULL;
	if (read_size(text, "BKMG", &amount))
		rotation->bytes = amount;
	else if (read_scaled(text, "smhd", ns, &amount))
		rotation->ns = amount;
	else
		return error__usage(
			"'%s' is not signal, a size in B, K, M or G, or a time in s, m, h or d",
			text);
	return NULL;
}

struct error *record_value__compression(void *value, const char *text)
{
	struct record_settings *settings = value;
	u64 number = 1;
	const char *rest = text ? read_positive(text, &number) : "";

	if (text && !strcmp(text, "0"))
		number = 0;
	else if (!rest || *rest || number > (u64)ZSTD_maxCLevel())
		return error__usage("'%s' is not a level from 0 to %d", text, ZSTD_maxCLevel());
	settings->compression_level = (int)number;
	settings->has_compression_level = true;
	return NULL;
}
