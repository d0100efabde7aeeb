// SPDX-License-Identifier: GPL-2.0-only
/* perfline script: see Documentation/perfline-script.md. */
#include "builtin/script.h"

struct script_command_settings {
	struct reporting reporting;
	struct script_settings script;
	bool dumps;
};

static struct error *run_script(void *context, struct invocation *invocation)
{
	struct script_command_settings *settings = context;

	if (settings->dumps)
		return dump__run(&settings->reporting, invocation);
	return script__run(&settings->reporting, &settings->script, invocation);
}

#define AT(member) offsetof(struct script_command_settings, member)

static const struct option_row script_command_options[] = {
	OPT_INCLUDE(AT(script), script_options),
	OPT_FLAG('D', "dump-raw-trace", AT(dumps), "print every record, with its bytes"),
	OPT_STRING('k', "vmlinux", AT(reporting.session.symbols.vmlinux), "FILE",
		   "the recorded kernel's image"),
	OPT_FLAG(0, "no-demangle", AT(reporting.session.symbols.keep_mangled),
		 "leave C++ and Rust names mangled"),
	OPT_INCLUDE(AT(reporting), reporting_options),
	OPT_END,
};

const struct command script_command = {
	.name = "script",
	.summary = "Print a recording's samples, one by one",
	.options = script_command_options,
	.settings_size = sizeof(struct script_command_settings),
	.run = run_script,
};
