// SPDX-License-Identifier: GPL-2.0-only
#include "base/ranges.h"

#include <ctype.h>

#include "base/str.h"

static bool parse_number(const char *text, u32 *number)
{
	char *end;
	u64 value = strtoull(text, &end, 10);

	*number = (u32)value;
	return isdigit((u8)*text) && !*end && value < UINT32_MAX;
}

static bool parse_range(char *text, struct range *range)
{
	const char *first = strsep(&text, "-");

	return parse_number(first, &range->first) && parse_number(text ?: first, &range->last) &&
	       range->first <= range->last;
}

bool range_list__parse(range_list *ranges, const char *text)
{
	struct range range;

	str__for_each_piece(piece, text, ",") {
		if (!parse_range(piece, &range))
			return false;
		vector__push(ranges, range);
	}
	return true;
}

bool range_list__has(const range_list *ranges, u64 number)
{
	vector__for_each(range, ranges)
		if (range->first <= number && number <= range->last)
			return true;
	return false;
}
