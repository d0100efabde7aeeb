// SPDX-License-Identifier: GPL-2.0-only
#include "cli/help.h"

#include <stdio.h>
#include <string.h>

#include "base/spelling.h"
#include "base/strbuf.h"

enum {
	OPTION_WIDTH = 28,
	MOST_TYPOS = 2,
};

static void print_commands(const struct command *const *commands)
{
	puts("\nCommands:");
	for (; *commands; commands++)
		printf("  %-12s %s\n", (*commands)->name, (*commands)->summary);
}

void help__print_overview(const struct command *const *commands)
{
	puts("Usage: perfline COMMAND [ARGUMENT...]");
	print_commands(commands);
	puts("\n'perfline help COMMAND' lists a command's options.\n"
	     "Any other COMMAND runs perfline-COMMAND from PATH.");
}

static void print_option(const struct option_row *row)
{
	AUTO_STRBUF usage = { 0 };

	if (row->letter)
		strbuf__printf(&usage, "-%c%s", row->letter, row->name ? ", " : "");
	else
		strbuf__puts(&usage, "    ");
	if (row->name)
		strbuf__printf(&usage, "--%s", row->name);
	if (option_row__value_is_optional(row))
		strbuf__printf(&usage, "[%s%s", row->name ? "=" : "", row->value_name + 1);
	else if (row->value_name)
		strbuf__printf(&usage, " %s", row->value_name);
	printf("  %-*s %s\n", OPTION_WIDTH, strbuf__text(&usage), row->help);
}

void help__print_command(const struct command *command, const char *path,
			 const struct option_parser *parser)
{
	const char *operands = command->subcommands ? "COMMAND [ARGUMENT...]" : command->operands;

	printf("Usage: %s [OPTION...]%s%s\n\n%s\n", path, operands ? " " : "", operands ?: "",
	       command->summary);
	if (command->subcommands)
		print_commands(command->subcommands);
	puts("\nOptions:");
	vector__for_each(option, &parser->options) {
		if (option_row__is_offered(&option->row))
			print_option(&option->row);
	}
}

struct error *help__unknown(const struct command *const *commands, const char *word)
{
	AUTO_STRBUF guesses = { 0 };
	size_t length = strlen(word);

	/* The fewest typos win. With half of it changed, a word resembles anything. */
	for (int typos = 0; !guesses.length && typos <= MOST_TYPOS && 2 * (size_t)typos < length;
	     typos++) {
		for (const struct command *const *each = commands; *each; each++) {
			const char *name = (*each)->name;

			if (!strncmp(name, word, length) || spelling__is_within(name, word, typos))
				strbuf__printf(&guesses, "%s'%s'", guesses.length ? " or " : "",
					       name);
		}
	}
	if (!guesses.length)
		return error__usage("'%s' is not a command", word);
	return error__usage("'%s' is not a command (did you mean %s?)", word, guesses.bytes);
}

struct error *help__refer(struct error *cause, const char *path)
{
	struct error *error = error__usage("%s; see '%s -h'", cause->message, path);

	error->is_unsupported = cause->is_unsupported;
	error__free(cause);
	return error;
}
