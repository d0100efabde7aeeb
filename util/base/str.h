// SPDX-License-Identifier: GPL-2.0-only
/* Tests strings for prefixes and patterns, and splits lists such as "a,b,c". */
#pragma once

#include <string.h>

#include "base/alloc.h"

static inline bool str__starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* The rest of @text if it starts with @prefix, and else NULL. */
static inline const char *str__after(const char *text, const char *prefix)
{
	return str__starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

/* The decimal number that follows the first @label in @text; 0 if there is none. */
u64 str__number_after(const char *text, const char *label);

/* Whether @text, which may be NULL, matches one of the shell's @patterns. */
bool str__matches_any(const char *const *patterns, size_t count, const char *text);
#define STR_MATCHES_ANY(patterns, text) str__matches_any(patterns, ARRAY_SIZE(patterns), text)

/* Whether @name stands between commas in @list. It may have commas of its own, as in C++. */
bool str__is_listed(const char *list, const char *name);

/* Declares @piece, a copy of each part of @text between @separators in turn, empty ones too. */
#define str__for_each_piece(piece, text, separators)                                               \
	for (char *piece##_copy AUTO_FREE = xstrdup(text), *piece##_rest = piece##_copy, *(piece); \
	     ((piece) = strsep(&piece##_rest, separators));)

static inline bool str__ends_with(const char *text, const char *end)
{
	return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}
