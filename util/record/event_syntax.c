// SPDX-License-Identifier: GPL-2.0-only
#include "record/event_syntax.h"

#include <string.h>

#include "base/str.h"
#include "record/event_modifiers.h"
#include "record/event_terms.h"
#include "record/generic_events.h"

#define PUNCTUATION ":/,{} "

void clause__exit(struct clause *clause)
{
	vector__for_each(phrase, &clause->phrases) {
		free(phrase->text);
		free(phrase->word);
		free(phrase->detail);
		free(phrase->access);
		free(phrase->terms);
		free(phrase->modifiers);
	}
	vector__exit(&clause->phrases);
	free(clause->name);
	free(clause->modifiers);
}

static struct error *expected(const char *what, const char *at)
{
	if (!*at)
		return error__usage("expected %s at the end", what);
	return error__usage("expected %s at '%s'", what, at);
}

static bool skip(const char **at, const char *text)
{
	const char *rest = str__after(*at, text);

	*at = rest ?: *at;
	return rest;
}

static void skip_spaces(const char **at)
{
	*at += strspn(*at, " ");
}

static char *take(const char **at, size_t length)
{
	*at += length;
	return xstrndup(*at - length, length);
}

static struct error *take_word(const char **at, const char *what, char **word)
{
	*word = take(at, strcspn(*at, PUNCTUATION));
	return **word ? NULL : expected(what, *at);
}

/* In "A:B", B is modifiers if it looks like them or if A is a generic event. */
static bool continues_as_tracepoint(const char *word, const char *at)
{
	struct event_code code;

	if (!skip(&at, ":"))
		return false;

	AUTO_FREE char *next = take(&at, strcspn(at, PUNCTUATION));

	return *at == ':' || (!modifiers__are_known(next) && !event_code__parse(&code, word));
}

static struct error *parse_breakpoint(struct phrase *phrase, const char **at)
{
	phrase->kind = PHRASE_BREAKPOINT;
	TRY(take_word(at, "an address", &phrase->word));
	if (**at == '/' && strspn(*at + 1, "0123456789") && skip(at, "/"))
		TRY(take_word(at, "a length", &phrase->detail));
	if (**at == ':' && strspn(*at + 1, "rwx") && skip(at, ":"))
		TRY(take_word(at, "an access", &phrase->access));
	return NULL;
}

static struct error *parse_head(struct phrase *phrase, const char **at)
{
	if (skip(at, "mem:"))
		return parse_breakpoint(phrase, at);
	TRY(take_word(at, "an event", &phrase->word));
	if (!continues_as_tracepoint(phrase->word, *at))
		return NULL;
	phrase->kind = PHRASE_TRACEPOINT;
	++*at;
	return take_word(at, "a tracepoint", &phrase->detail);
}

static struct error *parse_phrase(struct clause *clause, const char **at)
{
	skip_spaces(at);
	vector__push(&clause->phrases, (struct phrase){ 0 });

	struct phrase *phrase = vector__last(&clause->phrases);
	const char *start = *at;

	TRY(parse_head(phrase, at));
	if (skip(at, "/")) {
		phrase->terms = take(at, terms__span(*at, "/"));
		if (!skip(at, "/"))
			return expected("'/'", *at);
	}
	if (skip(at, ":") || (phrase->terms && strcspn(*at, PUNCTUATION)))
		TRY(take_word(at, "modifiers", &phrase->modifiers));
	phrase->text = xstrndup(start, (size_t)(*at - start));
	skip_spaces(at);
	return NULL;
}

static struct error *parse_members(struct clause *clause, const char **at)
{
	do
		TRY(parse_phrase(clause, at));
	while (skip(at, ","));
	if (!skip(at, "}"))
		return expected("',' or '}'", *at);
	if (skip(at, ":"))
		TRY(take_word(at, "modifiers", &clause->modifiers));
	skip_spaces(at);
	return NULL;
}

struct error *clause__parse(struct clause *clause, const char **at)
{
	skip_spaces(at);

	size_t length = strcspn(*at, PUNCTUATION);

	clause->is_group = (*at)[length] == '{';
	if (clause->is_group) {
		clause->name = length ? take(at, length) : NULL;
		++*at;
		TRY(parse_members(clause, at));
	} else {
		TRY(parse_phrase(clause, at));
	}
	return **at && **at != ',' ? expected("','", *at) : NULL;
}
