// SPDX-License-Identifier: GPL-2.0-only
/* Parses a command line, using the tables of options that options.h describes. */
#pragma once

#include "base/vector.h"
#include "cli/options.h"

/*
 * An option's row, with the address of its value. It loses a letter or a name that an earlier row
 * already has.
 */
struct bound_option {
	struct option_row row;
	void *value;
};

/* All zeros has no options. */
struct option_parser {
	VECTOR(struct bound_option) options;
};

#define AUTO_OPTION_PARSER GUARD(option_parser__exit) struct option_parser

void option_parser__exit(struct option_parser *parser);

/* @table may be NULL. Its offsets count from @settings. */
void option_parser__add(struct option_parser *parser, const struct option_row *table,
			void *settings);

/*
 * Parses the options in @words, from the second word up to the NULL. Afterwards @words holds only
 * its first word and the operands. With @stop_at_operand, the first operand ends the options.
 */
MUST_CHECK struct error *option_parser__parse(const struct option_parser *parser, char **words,
					      bool stop_at_operand);

/* Whether -h and completion offer it. A row without help is an old spelling of another. */
static inline bool option_row__is_offered(const struct option_row *row)
{
	return row->type != OPTION_REFUSED && row->help;
}

static inline bool option_row__value_is_optional(const struct option_row *row)
{
	return row->value_name && row->value_name[0] == '[';
}
