// SPDX-License-Identifier: GPL-2.0-only
/* An input is a recording, and then one byte that picks the report to make of it. */
#include <fcntl.h>
#include <string.h>

#include "builtin/builtin.h"
#include "cli/output.h"
#include "tests/fuzz/target.h"

enum {
	WINDOW = 16 /* the bytes that one change may touch */
};

#define SAME_AS_BASELINE "--baseline"

/* The kept cases know these by position, so a new one goes last. */
static const struct report {
	const struct command *command;
	char *words[6];
} reports[] = {
	{ &lock_command, { "report" } },
	{ &lock_command, { "report", "--json", "-t" } },
	{ &lock_command, { "report", "--html", "-" } },
	{ &lock_command, { "contention", "-v" } },
	{ &lock_command, { "contention", "--csv", "-o" } },
	{ &lock_command, { "contention", "--folded", "-l" } },
	{ &lock_command, { "info" } },
	{ &c2c_command, { "report", "-NN", "-g", "--show-all" } },
	{ &c2c_command, { "report", "--json", "--double-cl", "-c", "tid,dso" } },
	{ &c2c_command, { "report", "--html", "-" } },
	{ &annotate_command, { "-l" } },
	{ &annotate_command, { "--source-view", "--callees" } },
	{ &annotate_command, { "--json", "--group" } },
	{ &annotate_command, { "--html", "-" } },
	{ &report_command, { "--header" } },
	{ &report_command, { "--csv", "--group", "--sort", "cpu,tid,srcline" } },
	{ &report_command, { "--html", "-" } },
	{ &report_command, { "--folded" } },
	{ &report_command, { "--pprof", "-" } },
	{ &report_command, { "--stats" } },
	{ &script_command, { "--header" } },
	{ &script_command, { "--json" } },
	{ &script_command, { "-D" } },
	{ &c2c_command, { "report", "--folded" } },
	{ &annotate_command, { "--folded" } },
	{ &diagnose_command, { "--html", "-" } },
	{ &diagnose_command, { "--trace", "-" } },
	{ &report_command, { "--json", SAME_AS_BASELINE } },
	{ &lock_command, { "report", SAME_AS_BASELINE } },
};

static void run(const struct report *report, char *path)
{
	char *const common[] = { "-j1", "--symfs=tests/data/symfs",
				 "--kallsyms=tests/fuzz/cases/symbols/kallsyms", "-i", path };
	AUTO_VECTOR(char *) words = { 0 };
	GUARD(notes__exit) struct notes notes = NOTES_INIT;
	struct output output = { 0 };
	struct invocation invocation = { .notes = &notes, .output = &output, .quiet = true };

	vector__push(&words, (char *)report->command->name);
	for (char *const *word = report->words; *word; word++) {
		vector__push(&words, *word);
		if (!strcmp(*word, SAME_AS_BASELINE))
			vector__push(&words, path);
	}
	for (size_t i = 0; i < ARRAY_SIZE(common); i++)
		vector__push(&words, common[i]);
	vector__push(&words, NULL);

	struct error *error = command__run(report->command, words.items, &invocation);

	error__free(output__finish(&output, error));
	require(output.original); /* else the words were refused, and nothing was read */
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	if (!size || bytes[size - 1] >= ARRAY_SIZE(reports))
		return 0;

	AUTO_INPUT_FILE file = input_file__of(bytes, size - 1);
	AUTO_CLOSE int kept = dup(STDOUT_FILENO);
	AUTO_CLOSE int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);

	require(!fflush(stdout) && dup2(nowhere, STDOUT_FILENO) >= 0);
	run(&reports[bytes[size - 1]], file.path);
	require(dup2(kept, STDOUT_FILENO) >= 0);
	return 0;
}

static void change_in_place(u8 *bytes, size_t size, unsigned int *seed)
{
	static const u64 extremes[] = { 0,	    1,	       INT32_MAX,    1U << 31,
					UINT32_MAX, INT64_MAX, (u64)1 << 63, UINT64_MAX };
	size_t at = rand_r(seed) % (size - WINDOW), width = 2U << rand_r(seed) % 3;

	if (rand_r(seed) % 2)
		LLVMFuzzerMutate(bytes + at, WINDOW, WINDOW);
	else
		memcpy(bytes + at / width * width, &extremes[rand_r(seed) % ARRAY_SIZE(extremes)],
		       width);
}

/*
 * To insert or remove a byte spoils every offset after it, so most changes are made in place. A
 * report costs far more than a change, so several are made at once.
 */
size_t LLVMFuzzerCustomMutator(u8 *bytes, size_t size, size_t room, unsigned int seed)
{
	if (size <= WINDOW || rand_r(&seed) % 16 == 0)
		return LLVMFuzzerMutate(bytes, size, room);
	for (int changes = 1 << rand_r(&seed) % 5; changes; changes--)
		change_in_place(bytes, size, &seed);
	return size;
}
