// SPDX-License-Identifier: GPL-2.0-only
#include "base/str.h"

#include <fnmatch.h>

u64 str__number_after(const char *text, const char *label)
{
	const char *found = strstr(text, label);

	return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

bool str__matches_any(const char *const *patterns, size_t count, const char *text)
{
	for (size_t i = 0; text && i < count; i++) {
		if (!fnmatch(patterns[i], text, 0))
			return true;
	}
	return false;
}

bool str__is_listed(const char *list, const char *name)
{
	size_t length = strlen(name);

	for (const char *at = list; length && (at = strstr(at, name)); at++)
		if ((at == list || at[-1] == ',') && (!at[length] || at[length] == ','))
			return true;
	return false;
}
