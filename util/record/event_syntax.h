// SPDX-License-Identifier: GPL-2.0-only
/*
 * Splits the text of -e into groups, events and their parts. This is syntax only: event.h looks up
 * what the names mean.
 */
#pragma once

#include "base/error.h"
#include "base/vector.h"

enum phrase_kind {
	PHRASE_NAMED, /* a generic event, a raw code, a PMU or an alias */
	PHRASE_TRACEPOINT,
	PHRASE_BREAKPOINT,
};

/* One event as it was written. A part that was left out is NULL. */
struct phrase {
	enum phrase_kind kind;
	char *text;   /* all of it */
	char *word;   /* the name, a tracepoint's system, or a breakpoint's address */
	char *detail; /* a tracepoint's name, or a breakpoint's length */
	char *access; /* of a breakpoint */
	char *terms;
	char *modifiers;
};

/* One item of the list: a group, or a phrase alone. */
struct clause {
	VECTOR(struct phrase) phrases;
	bool is_group;
	char *name;
	char *modifiers;
};

void clause__exit(struct clause *clause);

/* Reads the clause at *@at, and leaves *@at on the comma or the end of text that follows it. */
MUST_CHECK struct error *clause__parse(struct clause *clause, const char **at);
