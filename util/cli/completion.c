// SPDX-License-Identifier: GPL-2.0-only
#include "cli/completion.h"

#include <stdio.h>
#include <string.h>

#include "base/str.h"

/* A command that the words have named. */
struct level {
	const struct command *command;
	const struct level *parent;
};

static void offer_commands(const struct command *const *commands, const char *word)
{
	puts("words");
	for (; *commands; commands++) {
		if (str__starts_with((*commands)->name, word))
			printf("%s\t%s\n", (*commands)->name, (*commands)->summary);
	}
}

static void offer_option(const char *dashes, const char *name, const char *help, const char *word)
{
	AUTO_FREE char *spelling = xasprintf("%s%s", dashes, name);

	if (str__starts_with(spelling, word))
		printf("%s\t%s\n", spelling, help);
}

static void offer_options(const struct option_parser *parser, const char *word)
{
	puts("words");
	vector__for_each(option, &parser->options) {
		const struct option_row *row = &option->row;

		if (!option_row__is_offered(row))
			continue;
		if (row->letter)
			offer_option("-", (char[]){ row->letter, 0 }, row->help, word);
		if (row->name)
			offer_option("--", row->name, row->help, word);
	}
}

static void offer_value(const struct option_row *row)
{
	const char *kind = row && row->value_name ? row->value_name : "";

	puts(!strcmp(kind, "FILE") ? "files" : !strcmp(kind, "FOLDER") ? "folders" : "nothing");
}

/* The row of "--NAME" or "--NAME=VALUE", or NULL. */
static const struct option_row *find_name(const struct option_parser *parser, const char *word)
{
	size_t length = strcspn(word + 2, "=");

	vector__for_each(option, &parser->options) {
		const char *name = option->row.name;

		if (name && !strncmp(name, word + 2, length) && !name[length])
			return &option->row;
	}
	return NULL;
}

/* The row of the first letter in "-LETTERS" that takes a value, if no value is attached. */
static const struct option_row *find_last_letter(const struct option_parser *parser,
						 const char *word)
{
	while (*++word) {
		vector__for_each(option, &parser->options) {
			if (option->row.letter == *word && option->row.value_name)
				return word[1] ? NULL : &option->row;
		}
	}
	return NULL;
}

/* The row that takes the word after the option @word for its value, or NULL. */
static const struct option_row *find_taker(const struct option_parser *parser, const char *word)
{
	const struct option_row *row =
		word[1] == '-' ? find_name(parser, word) : find_last_letter(parser, word);

	if (!row || !row->value_name || option_row__value_is_optional(row) || strchr(word, '='))
		return NULL;
	return row;
}

static void offer_last(const struct command *command, const struct option_parser *parser,
		       const char *word)
{
	if (str__starts_with(word, "--") && strchr(word, '='))
		offer_value(find_name(parser, word));
	else if (*word == '-' || (!command->subcommands && !command->operands))
		offer_options(parser, word);
	else if (command->subcommands)
		offer_commands(command->subcommands, word);
	else
		puts(command->runs_workload ? "programs" : "nothing");
}

static void level__complete(const struct level *level, void *settings, char **words)
{
	const struct command *command = level->command;
	AUTO_OPTION_PARSER parser = { 0 };
	struct invocation invocation;
	bool wants_help;

	for (const struct level *each = level; each;
	     each = command->stands_alone ? NULL : each->parent)
		option_parser__add(&parser, each->command->options, settings);
	command__add_common_options(&parser, &invocation, &wants_help);

	for (; words[1]; words++) {
		bool is_dashes = !strcmp(*words, "--");

		if (**words == '-' && !is_dashes) {
			const struct option_row *taker = find_taker(&parser, *words);

			if (taker && !(++words)[1])
				return offer_value(taker);
		} else if (command->subcommands) {
			struct level below = { command__find(command->subcommands, *words), level };

			if (!below.command)
				return offer_value(NULL);
			return level__complete(&below, settings, words + 1);
		} else if (command->runs_workload) {
			puts(is_dashes && !words[2] ? "programs" : "files");
			return;
		}
	}
	offer_last(command, &parser, *words);
}

void completion__print(const struct command *const *commands, char **words)
{
	if (words[0] && words[1] && !strcmp(words[0], "help"))
		words++;
	if (!words[0] || !words[1])
		return offer_commands(commands, words[0] ?: "");

	struct level top = { command__find(commands, words[0]), NULL };

	/* It may be a plug-in. */
	if (!top.command) {
		puts("files");
		return;
	}

	AUTO_FREE void *settings = xcalloc(1, top.command->settings_size);

	level__complete(&top, settings, words + 1);
}
