// SPDX-License-Identifier: GPL-2.0-only
/* Prints help from the tables of commands and options. Every list of commands ends with NULL. */
#pragma once

#include "cli/command.h"
#include "cli/option_parser.h"

void help__print_overview(const struct command *const *commands);

/* @path is what one types to run it, as in "perfline lock report". */
void help__print_command(const struct command *command, const char *path,
			 const struct option_parser *parser);

/* The error for a @word that names none of @commands. It suggests those that are close. */
MUST_CHECK struct error *help__unknown(const struct command *const *commands, const char *word);

/* Turns @cause into a usage error that says how to get the help of the command at @path. */
MUST_CHECK struct error *help__refer(struct error *cause, const char *path);
