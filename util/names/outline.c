// SPDX-License-Identifier: GPL-2.0-only
#include "names/outline.h"

#include "base/long_names.h"
#include "base/str.h"
#include "base/strbuf.h"
#include "symbol/demangle.h"

/* Appends @name without its brackets. */
static void add_outline(struct strbuf *out, const char *name)
{
	size_t depth = 0;

	for (size_t length; *name; name += length) {
		length = name__token_length(name);
		if (length == 1 && (*name == '<' || *name == '(')) {
			depth++;
		} else if (!depth) {
			strbuf__add(out, name, length);
		} else if (length == 1 && (*name == '>' || *name == ')')) {
			depth--;
		}
	}
}

static bool starts_with_whole(const char *name, const char *wanted)
{
	size_t length = strlen(wanted);

	return !strncmp(name, wanted, length) &&
	       (strchr("( .[", name[length]) || is_symbol_version(name + length));
}

bool name__matches(const char *name, const char *wanted)
{
	AUTO_STRBUF outline = { 0 };

	if (starts_with_whole(name, wanted))
		return true;
	add_outline(&outline, name);

	const char *bare = strbuf__text(&outline);

	for (const char *at = bare; *at; at++)
		if ((at == bare || at[-1] == ':' || at[-1] == ' ') && starts_with_whole(at, wanted))
			return true;

	/* With its parameters or its template's arguments, but without its scope. */
	for (const char *at = name; strpbrk(wanted, "(<") && *at; at++)
		if ((*at == ':' || *at == ' ') && starts_with_whole(at + 1, wanted))
			return true;
	return false;
}

bool name__is_listed(const char *name, const char *list)
{
	/* A name with parameters may have commas of its own. */
	if (symbol_name__is_listed(list, name) || name__matches(name, list))
		return true;
	str__for_each_piece(wanted, list, ",") {
		if (*wanted && name__matches(name, wanted))
			return true;
	}
	return false;
}
