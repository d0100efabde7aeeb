// SPDX-License-Identifier: GPL-2.0-only
/* perfline record: samples a command, running processes or the whole machine into a file. */
#include "builtin/builtin.h"
#include "cli/record_command.h"
#include "record/sources/cycles.h"

static struct error *run_record(void *recording, struct invocation *invocation)
{
	AUTO_SOURCES sources = { 0 };

	vector__push(&sources, cycles_source());
	return record_command__run(recording, &sources, invocation);
}

const struct command record_command = {
	.name = "record",
	.summary = "Sample a command, running processes or the whole machine into perf.data",
	.operands = "[--] [COMMAND [ARGUMENT...]]",
	.runs_workload = true,
	.options = recording_options,
	.settings_size = sizeof(struct record_command),
	.run = run_record,
};
