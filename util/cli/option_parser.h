// SPDX-License-Identifier: GPL-2.0-only
/* Reads a command line by the tables of options.h. */
#pragma once

#include "base/vector.h"
#include "cli/options.h"

/* A row, tied to the place of its value. Its letter or name is gone if an earlier row has it. */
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
 * Stores the options among @words, which end with NULL and whose first is skipped, and leaves only
 * the operands after that first word. With @stop_at_operand, all from the first operand on are.
 */
MUST_CHECK struct error *option_parser__parse(const struct option_parser *parser, char **words,
					      bool stop_at_operand);

static inline bool option_row__value_is_optional(const struct option_row *row)
{
	return row->value_name && row->value_name[0] == '[';
}
