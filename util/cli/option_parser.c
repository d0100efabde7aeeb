// SPDX-License-Identifier: GPL-2.0-only
#include "cli/option_parser.h"

#include <ctype.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/arena.h"
#include "base/str.h"
#include "base/strbuf.h"

/* What getopt_long() returns. A long option is LONG_CODE + 2 * its index, plus 1 if negated. */
enum {
	OPERAND_CODE = 1,
	LONG_CODE = 256,
};

struct getopt_tables {
	struct strbuf letters;
	VECTOR(struct option) names;
	struct arena arena;
};

void option_parser__exit(struct option_parser *parser)
{
	vector__exit(&parser->options);
}

void option_parser__add(struct option_parser *parser, const struct option_row *table,
			void *settings)
{
	for (; table && table->type != OPTION_END; table++) {
		struct bound_option option = { *table, (char *)settings + table->offset };
		struct option_row *row = &option.row;

		if (row->type == OPTION_INCLUDE) {
			option_parser__add(parser, row->included, option.value);
			continue;
		}
		vector__for_each(earlier, &parser->options) {
			if (row->letter == earlier->row.letter)
				row->letter = 0;
			if (row->name && earlier->row.name && !strcmp(row->name, earlier->row.name))
				row->name = NULL;
		}
		if (row->letter || row->name)
			vector__push(&parser->options, option);
	}
}

static void getopt_tables__exit(struct getopt_tables *tables)
{
	strbuf__exit(&tables->letters);
	vector__exit(&tables->names);
	arena__exit(&tables->arena);
}

static void getopt_tables__add(struct getopt_tables *tables, const struct option_row *row, int code)
{
	static const char *const marks[] = {
		[no_argument] = "",
		[required_argument] = ":",
		[optional_argument] = "::",
	};
	int takes = row->value_name ? required_argument : no_argument;

	if (row->type == OPTION_REFUSED || option_row__value_is_optional(row))
		takes = optional_argument;
	if (row->letter)
		strbuf__printf(&tables->letters, "%c%s", row->letter, marks[takes]);
	if (!row->name)
		return;
	vector__push(&tables->names, (struct option){ row->name, takes, NULL, code });
	if (row->type == OPTION_FLAG) {
		const char *opposite = str__after(row->name, "no-")
					       ?: arena__printf(&tables->arena, "no-%s", row->name);

		vector__push(&tables->names, (struct option){ opposite, takes, NULL, code + 1 });
	}
}

static struct error *parse_number(unsigned int *value, const char *text)
{
	char *end;
	unsigned long long number = strtoull(text, &end, 10);

	if (!isdigit((u8)*text) || *end || number > UINT_MAX)
		return error__usage("'%s' is not a whole number from 0 to %u", text, UINT_MAX);
	*value = (unsigned int)number;
	return NULL;
}

static struct error *parse_decimal(double *value, const char *text)
{
	char *end;

	*value = strtod(text, &end);
	if (end == text || *end || !isfinite(*value))
		return error__usage("'%s' is not a number", text);
	return NULL;
}

static struct error *store(const struct bound_option *option, const char *text, bool negated)
{
	const struct option_row *row = &option->row;

	switch (row->type) {
	case OPTION_FLAG:
		*(bool *)option->value = !negated;
		return NULL;
	case OPTION_COUNTER:
		++*(unsigned int *)option->value;
		return NULL;
	case OPTION_STRING:
		*(const char **)option->value = text;
		return NULL;
	case OPTION_NUMBER:
		return parse_number(option->value, text);
	case OPTION_DECIMAL:
		return parse_decimal(option->value, text);
	case OPTION_CALLBACK:
	case OPTION_TRAILING:
		return row->parse(option->value, text);
	case OPTION_IGNORED:
		return NULL;
	default:
		return error__unsupported("this option of upstream perf is not supported%s%s",
					  row->help ? "; " : "", row->help ?: "");
	}
}

static const struct bound_option *find_by_code(const struct option_parser *parser, int code)
{
	if (code >= LONG_CODE)
		return &parser->options.items[(code - LONG_CODE) / 2];
	vector__for_each(option, &parser->options) {
		if (code && option->row.letter == code)
			return option;
	}
	return NULL;
}

/* getopt_long() takes the next @word for a value whatever it is, as in "--html --stdio". */
static bool is_next_option(const struct option_row *row, const char *word)
{
	if (optarg != word || word[0] != '-' || !word[1])
		return false;
	return (word[1] == '-' && isalpha((u8)word[2])) || !strcmp(row->value_name, "FILE") ||
	       !strcmp(row->value_name, "FOLDER");
}

/* An optional value may stand as in "-z3" or "-z=3", and for some options as in "-g flat". */
static const char *take_value(const struct option_row *row, int code, char **words)
{
	if (!option_row__value_is_optional(row))
		return optarg;
	if (optarg)
		return optarg + (code < LONG_CODE && *optarg == '=');
	if (row->type == OPTION_TRAILING && words[optind] && words[optind][0] != '-')
		return words[optind++];
	return NULL;
}

/* Acts on a @result of getopt_long() that is no operand. */
static struct error *apply(const struct option_parser *parser, int result, char **words)
{
	const char *word = words[optind - 1];
	int code = result == '?' || result == ':' ? optopt : result;
	const struct bound_option *option = find_by_code(parser, code);
	struct error *error;

	if (!option && code)
		return error__unsupported("unknown option '-%c'", code);
	if (!option)
		return error__unsupported("unknown or ambiguous option '%s'", word);

	if (result == ':')
		error = error__usage("needs a value, %s", option->row.value_name);
	else if (result == '?')
		error = error__usage("takes no value");
	else if (is_next_option(&option->row, word))
		error = error__usage("needs a value, %s, and '%s' looks like an option",
				     option->row.value_name, word);
	else
		error = store(option, take_value(&option->row, code, words),
			      code >= LONG_CODE && code % 2);
	return code >= LONG_CODE ? error__wrap(error, "--%s", option->row.name)
				 : error__wrap(error, "-%c", code);
}

struct error *option_parser__parse(const struct option_parser *parser, char **words,
				   bool stop_at_operand)
{
	GUARD(getopt_tables__exit) struct getopt_tables tables = { 0 };
	int count = 0, kept = 1, result;

	/* '-' hands us operands in their order, whatever POSIXLY_CORRECT says. */
	strbuf__puts(&tables.letters, stop_at_operand ? "+:" : "-:");
	for (size_t i = 0; i < parser->options.count; i++)
		getopt_tables__add(&tables, &parser->options.items[i].row, LONG_CODE + 2 * (int)i);
	vector__push(&tables.names, (struct option){ 0 });

	while (words[count])
		count++;
	optind = 0;
	while ((result = getopt_long(count, words, tables.letters.bytes, tables.names.items,
				     NULL)) != -1) {
		if (result == OPERAND_CODE)
			words[kept++] = optarg;
		else
			TRY(apply(parser, result, words));
	}
	memmove(words + kept, words + optind, (size_t)(count - optind + 1) * sizeof(*words));
	return NULL;
}
