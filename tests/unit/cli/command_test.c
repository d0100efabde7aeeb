// SPDX-License-Identifier: GPL-2.0-only
#include "cli/command.h"

#include "base/strbuf.h"
#include "tests/unit/support/unit.h"

struct nested {
	bool all;
	unsigned int count;
};

struct settings {
	const char *key, *input, *color;
	bool no_sort;
	double limit;
	struct nested nested;
};

#define AT(member) offsetof(struct settings, member)

/* Fails with what it was given, for the test to compare. */
static struct error *echo(void *context, struct invocation *invocation)
{
	const struct settings *settings = context;
	AUTO_STRBUF text = { 0 };

	strbuf__printf(&text, "%s %s %s %d %g %d %u v%u", settings->key ?: "-",
		       settings->input ?: "-", settings->color ?: "-", settings->no_sort,
		       settings->limit, settings->nested.all, settings->nested.count,
		       invocation->verbose);
	for (size_t i = 0; i < invocation->operand_count; i++)
		strbuf__printf(&text, " [%s]", invocation->operands[i]);
	assert_null(invocation->operands[invocation->operand_count]);
	return error__new("%s", text.bytes);
}

static struct error *parse_color(void *color, const char *text)
{
	*(const char **)color = text ?: "auto";
	return text && !*text ? error__usage("is empty") : NULL;
}

static const struct option_row nested_options[] = {
	OPT_FLAG('a', "all", offsetof(struct nested, all), ""),
	OPT_NUMBER('n', "count", offsetof(struct nested, count), "N", ""),
	OPT_END,
};

static const struct option_row parent_options[] = {
	OPT_STRING('k', "input", AT(input), "FILE", ""),
	OPT_INCLUDE(AT(nested), nested_options),
	OPT_END,
};

static const struct option_row report_options[] = {
	OPT_STRING('k', "key", AT(key), "KEY", ""),
	OPT_FLAG(0, "no-sort", AT(no_sort), ""),
	OPT_DECIMAL(0, "limit", AT(limit), "PERCENT", ""),
	OPT_CALLBACK(0, "color", AT(color), "[WHEN]", "", parse_color),
	OPT_REFUSED('b', "bpf", "record first"),
	OPT_END,
};

static const struct command report = {
	.name = "report",
	.operands = "[NAME...]",
	.options = report_options,
	.run = echo,
};
static const struct command record = {
	.name = "record",
	.operands = "WORKLOAD...",
	.runs_workload = true,
	.run = echo,
};
static const struct command info = { .name = "info", .run = echo };
static const struct command *const subcommands[] = { &report, &record, &info, NULL };
static const struct command tool = {
	.name = "t",
	.options = parent_options,
	.subcommands = subcommands,
	.settings_size = sizeof(struct settings),
};

static struct error *run(const char *line)
{
	AUTO_FREE char *text = xstrdup(line);
	AUTO_VECTOR(char *) words = { 0 };

	for (char *rest = text; rest;)
		vector__push(&words, strsep(&rest, " "));
	vector__push(&words, NULL);
	return command__run(&tool, words.items, &(struct invocation){ 0 });
}

#define assert_refused(line, message) \
	assert_outcome(run("t report " line), message "; see 'perfline t report -h'")

TEST(stores_every_type_of_option)
{
	assert_outcome(run("t report"), "- - - 0 0 0 0 v0");
	assert_outcome(run("t report -avvn3 --key=x --inp y --no-sort --limit 0.5 --color"),
		       "x y auto 1 0.5 1 3 v2");
	assert_outcome(run("t report -a --no-all --no-sort --sort --color=no"),
		       "- - no 0 0 0 0 v0");
}

TEST(a_letter_belongs_to_the_innermost_command_so_far)
{
	assert_outcome(run("t -k file -v report -k key -v"), "key file - 0 0 0 0 v2");
}

TEST(options_follow_operands_unless_those_are_a_workload)
{
	assert_outcome(run("t report x -a y -- -n"), "- - - 0 0 1 0 v0 [x] [y] [-n]");
	assert_outcome(run("t record -n1 ls -a -- x"), "- - - 0 0 0 1 v0 [ls] [-a] [--] [x]");
}

TEST(a_subcommand_is_named_by_a_unique_prefix)
{
	assert_outcome(run("t rep -k x"), "x - - 0 0 0 0 v0");
	assert_outcome(
		run("t re"),
		"'re' is not a command (did you mean 'report' or 'record'?); see 'perfline t -h'");
	assert_outcome(run("t -a"), "a subcommand is needed; see 'perfline t -h'");
	assert_outcome(run("t i x"), "unexpected argument 'x'; see 'perfline t info -h'");
}

TEST(bad_options_are_named)
{
	assert_refused("-az", "unknown option '-z'");
	assert_refused("--zap x", "unknown or ambiguous option '--zap'");
	assert_refused("--co", "unknown or ambiguous option '--co'");
	assert_refused("-k", "-k: needs a value, KEY");
	assert_refused("--all=1", "--all: takes no value");
	assert_refused("--color=", "--color: is empty");
	assert_refused("--limit nan", "--limit: 'nan' is not a number");
	assert_refused("-n -1", "-n: '-1' is not a whole number from 0 to 4294967295");
	assert_refused("-n4294967296",
		       "-n: '4294967296' is not a whole number from 0 to 4294967295");
	assert_refused("--bpf=x",
		       "--bpf: this option of upstream perf is not supported; record first");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(stores_every_type_of_option),
		cmocka_unit_test(a_letter_belongs_to_the_innermost_command_so_far),
		cmocka_unit_test(options_follow_operands_unless_those_are_a_workload),
		cmocka_unit_test(a_subcommand_is_named_by_a_unique_prefix),
		cmocka_unit_test(bad_options_are_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
