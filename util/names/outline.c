// SPDX-License-Identifier: GPL-2.0-only
#include "names/outline.h"

#include "base/str.h"
#include "base/strbuf.h"
#include "symbol/demangle.h"

enum {
	LONGEST_WHOLE_NAME = 60
};

/* The length of the part that brackets can't start in: "operator<<" has no template. */
static size_t token_length(const char *at)
{
	static const char *const tokens[] = { "(anonymous namespace)",
					      "operator()",
					      "operator<=>",
					      "operator<<",
					      "operator>>",
					      "operator<",
					      "operator>",
					      "operator->" };

	for (size_t i = 0; i < ARRAY_SIZE(tokens); i++)
		if (*at == *tokens[i] && str__starts_with(at, tokens[i]))
			return strlen(tokens[i]);
	return 1;
}

/* Appends @name with its outermost brackets emptied to "...", or else left out. */
static void add_outline(struct strbuf *out, const char *name, bool keeps_brackets)
{
	size_t depth = 0;

	for (size_t length; *name; name += length) {
		length = token_length(name);
		if (length == 1 && (*name == '<' || *name == '(')) {
			if (!depth++ && keeps_brackets)
				strbuf__puts(out, *name == '<'	   ? "<...>"
						  : name[1] == ')' ? "()"
								   : "(...)");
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
	add_outline(&outline, name, false);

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

const char *name__shortened(const char *name, struct arena *arena)
{
	AUTO_STRBUF outline = { 0 };

	/* Rust's "<T as Trait>::f" would lose its subject. */
	if (strlen(name) <= LONGEST_WHOLE_NAME || *name == '<')
		return name;
	add_outline(&outline, name, true);
	return arena__strdup(arena, strbuf__text(&outline));
}
