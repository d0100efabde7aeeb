// SPDX-License-Identifier: GPL-2.0-only
/* The table of commands, and the one place where notes and errors are printed. */
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "builtin/builtin.h"
#include "cli/completion.h"
#include "cli/external.h"
#include "cli/help.h"
#include "cli/output.h"
#include "refcnt.h"

enum {
	EXIT_USAGE = 2
};

static const struct command help_command;

/* clang-format off */
static const struct command *const commands[] = {
	&annotate_command,
	&c2c_command,
	&diagnose_command,
	&help_command,
	&lock_command,
	&record_command,
	&refcnt_command,
	&report_command,
	&script_command,
	&version_command,
	NULL,
};
/* clang-format on */

/* @words are a command and its arguments, and end with NULL. */
static struct error *dispatch(char **words, struct invocation *invocation)
{
	static const struct {
		const char *option;
		const struct command *command;
	} aliases[] = {
		{ "-h", &help_command },
		{ "--help", &help_command },
		{ "-v", &version_command },
		{ "--version", &version_command },
	};

	if (!strcmp(words[0], "--complete")) {
		completion__print(commands, words + 1);
		return NULL;
	}
	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++) {
		if (!strcmp(aliases[i].option, words[0]))
			return command__run(aliases[i].command, words, invocation);
	}
	for (const struct command *const *each = commands; *each; each++) {
		if (!strcmp((*each)->name, words[0]))
			return command__run(*each, words, invocation);
	}

	AUTO_FREE char *plug_in = external__find_plug_in(words[0]);
	AUTO_FREE char *perf = external__find_perf();

	if (plug_in)
		return external__run(plug_in, words + 1);
	if (perf)
		return external__run(perf, words);
	if (!strcmp(words[0], "diff"))
		return error__usage(
			"to compare two recordings, run 'perfline report --baseline OLD -i NEW'; annotate, lock and c2c report take --baseline too");
	return help__refer(help__unknown(commands, words[0]), "perfline");
}

static struct error *run_help(void *settings UNUSED, struct invocation *invocation)
{
	AUTO_VECTOR(char *) words = { 0 };

	if (!invocation->operand_count) {
		help__print_overview(commands);
		return NULL;
	}
	for (char **word = invocation->operands; *word; word++)
		vector__push(&words, *word);
	vector__push(&words, "-h");
	vector__push(&words, NULL);
	return dispatch(words.items, &(struct invocation){ .notes = invocation->notes });
}

static const struct command help_command = {
	.name = "help",
	.summary = "List the commands, or the options of one",
	.operands = "[COMMAND [SUBCOMMAND]]",
	.run = run_help,
};

static void say(const char *label, const char *message)
{
	AUTO_STRBUF escaped = { 0 };

	text__add(&escaped, message);
	fprintf(stderr, "perfline: %s%s\n", label, strbuf__text(&escaped));
}

static void print_notes(const struct invocation *invocation)
{
	vector__for_each(note, &invocation->notes->list) {
		if (note->level == NOTE_WARNING && !invocation->quiet)
			say("warning: ", note->text);
		else if (note->level == NOTE_DETAIL && invocation->verbose)
			say("", note->text);
	}
}

/* Parsing reorders a command line, so the next perf gets @argv and perfline a copy. */
static struct error *run_or_hand_over(int argc, char **argv, struct invocation *invocation)
{
	AUTO_FREE char **words = xcalloc((size_t)argc, sizeof(*words));

	if (argc < 2)
		return help__refer(error__usage("a command is needed"), "perfline");
	memcpy(words, argv + 1, (size_t)argc * sizeof(*words));

	struct error *error = dispatch(words, invocation);
	AUTO_FREE char *perf = error && error->is_unsupported ? external__find_perf() : NULL;

	if (!perf)
		return error;

	AUTO_FREE char *reason = xasprintf("running %s instead: %.*s", perf,
					   (int)strcspn(error->message, ";"), error->message);

	say("", reason);
	error__free(error);
	return external__run(perf, argv + 1);
}

int main(int argc, char **argv)
{
	GUARD(notes__exit) struct notes notes = NOTES_INIT;
	struct output output = { 0 };
	struct invocation invocation = { .notes = &notes, .output = &output };
	struct error *error = run_or_hand_over(argc, argv, &invocation);

	/* Notes and errors come after the pager, where they stay in sight. */
	error = output__finish(&output, error);
	print_notes(&invocation);
	refcnt__name_verbose_option("-v option");
	if (invocation.verbose)
		refcnt__be_verbose();
	if (!error)
		return invocation.exit_status;

	int status = error->is_usage ? EXIT_USAGE : EXIT_FAILURE;

	say("", error->message);
	if (invocation.verbose)
		fprintf(stderr, "perfline: raised at %s:%d\n", error->file, error->line);
	error__free(error);
	return status;
}
