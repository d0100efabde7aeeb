// SPDX-License-Identifier: GPL-2.0-only
/* perfline record: samples a command, running processes or the whole machine into a file. */
#include "builtin/recording.h"

static struct error *choose_default(void *context UNUSED, struct record_settings *settings UNUSED,
				    event_list *events, struct notes *notes UNUSED)
{
	return events->count ? NULL
			     : event_list__parse(events, &(struct event_sources){ 0 }, "cycles:P");
}

static struct error *run_record(void *recording, struct invocation *invocation)
{
	return recording__run(recording, (struct event_chooser){ choose_default, NULL },
			      invocation);
}

const struct command record_command = {
	.name = "record",
	.summary = "Sample a command, running processes or the whole machine into perf.data",
	.operands = "[--] [COMMAND [ARGUMENT...]]",
	.runs_workload = true,
	.options = recording_options,
	.settings_size = sizeof(struct recording),
	.run = run_record,
};
