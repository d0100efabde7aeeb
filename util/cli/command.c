// SPDX-License-Identifier: GPL-2.0-only
#include "cli/command.h"

#include <string.h>

#include "base/str.h"
#include "cli/help.h"

/* A command line, as far as it has been read. */
struct command_line {
	const struct command *command;
	const struct command_line *parent;
	const char *path; /* as in "perfline lock report" */
	void *settings;
	struct invocation *invocation;
};

static const struct option_row common_options[] = {
	OPT_COUNTER('v', "verbose", offsetof(struct invocation, verbose), "say more on stderr"),
	OPT_FLAG('q', "quiet", offsetof(struct invocation, quiet), "print no warnings"),
	OPT_END,
};

static const struct option_row help_option[] = {
	OPT_FLAG('h', "help", 0, "print this help"),
	OPT_END,
};

void command__add_common_options(struct option_parser *parser, struct invocation *invocation,
				 bool *wants_help)
{
	option_parser__add(parser, common_options, invocation);
	option_parser__add(parser, help_option, wants_help);
}

const struct command *command__find(const struct command *const *commands, const char *word)
{
	const struct command *found = NULL;
	size_t matches = 0;

	for (const struct command *const *each = commands; *each; each++) {
		if (!strcmp((*each)->name, word))
			return *each;
		if (*word && str__starts_with((*each)->name, word)) {
			found = *each;
			matches++;
		}
	}
	return matches == 1 ? found : NULL;
}

static struct error *command_line__run(const struct command_line *call, char **words);

static struct error *command_line__descend(const struct command_line *call, char **words)
{
	const struct command *subcommand = command__find(call->command->subcommands, words[0]);

	if (!subcommand)
		return help__refer(help__unknown(call->command->subcommands, words[0]), call->path);

	AUTO_FREE char *path = xasprintf("%s %s", call->path, subcommand->name);

	return command_line__run(
		&(struct command_line){ subcommand, call, path, call->settings, call->invocation },
		words);
}

static struct error *command_line__run(const struct command_line *call, char **words)
{
	const struct command *command = call->command;
	struct invocation *invocation = call->invocation;
	AUTO_OPTION_PARSER parser = { 0 };
	bool wants_help = false;

	for (const struct command_line *level = call; level;
	     level = command->stands_alone ? NULL : level->parent)
		option_parser__add(&parser, level->command->options, call->settings);
	command__add_common_options(&parser, invocation, &wants_help);

	struct error *error = option_parser__parse(&parser, words,
						   command->subcommands || command->runs_workload);
	char **operands = words + 1;

	if (error)
		return help__refer(error, call->path);
	if (wants_help) {
		help__print_command(command, call->path, &parser);
		return NULL;
	}
	if (command->subcommands && *operands)
		return command_line__descend(call, operands);
	if (!command->run)
		return help__refer(error__usage("a subcommand is needed"), call->path);
	if (!command->operands && *operands)
		return help__refer(error__usage("unexpected argument '%s'", *operands), call->path);

	invocation->operands = operands;
	while (operands[invocation->operand_count])
		invocation->operand_count++;
	return command->run(call->settings, invocation);
}

struct error *command__run(const struct command *command, char **words,
			   struct invocation *invocation)
{
	AUTO_FREE void *settings = xcalloc(1, command->settings_size);
	AUTO_FREE char *path = xasprintf("perfline %s", command->name);

	return command_line__run(
		&(struct command_line){ command, NULL, path, settings, invocation }, words);
}
