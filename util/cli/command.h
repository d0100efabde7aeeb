// SPDX-License-Identifier: GPL-2.0-only
/*
 * Describes and runs the commands. To add one, define a constant struct command in a file of its
 * own, and list it in main.c. The dispatcher parses the options into the command's settings, runs
 * it, prints its notes and its error, and exits.
 */
#pragma once

#include "base/notes.h"
#include "cli/option_parser.h"

struct invocation {
	char **operands; /* what is left after the options; ends with NULL */
	size_t operand_count;
	struct notes *notes;
	struct output *output; /* see output.h */
	unsigned int verbose;  /* -v and -q, which every command takes */
	bool quiet;
	int exit_status; /* lets a command that succeeds exit with a status other than 0 */
};

/*
 * A subcommand shares its parent's settings, and takes the parent's options on either side of its
 * name. Where two rows have one letter or name, the first wins, and a subcommand's come first.
 */
struct command {
	const char *name;
	const char *summary;
	const char *operands; /* for the usage line, as in "[SYMBOL]"; NULL if it takes none */
	bool runs_workload; /* its operands are a command line, so the first one ends the options */
	bool stands_alone;  /* a subcommand that has no use for its parent's options */
	const struct option_row *options;
	const struct command *const *subcommands; /* ends with NULL */
	size_t settings_size;			  /* of a top-level command; they start as zeros */
	struct error *(*run)(void *settings, struct invocation *invocation);
};

/*
 * Parses @words, which start with the command's name and end with NULL, and runs the command or
 * the subcommand that they name, by any unique prefix. For -h, prints its help instead.
 */
MUST_CHECK struct error *command__run(const struct command *command, char **words,
				      struct invocation *invocation);

/* NULL unless @word is the name of one of @commands, or the start of exactly one. */
const struct command *command__find(const struct command *const *commands, const char *word);

/* The options that every command takes, after its own. */
void command__add_common_options(struct option_parser *parser, struct invocation *invocation,
				 bool *wants_help);
