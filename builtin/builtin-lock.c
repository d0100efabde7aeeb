// SPDX-License-Identifier: GPL-2.0-only
/* perfline lock: which locks were waited for, for how long, and by whom. */
#include "builtin/lock-record.h"
#include "builtin/reporting.h"
#include "lock/lock_view.h"

struct lock_settings {
	struct reporting reporting;
	struct lock_recording recording;
	const struct column *order;
	bool combines_locks;
	bool by_address;
};

static struct error *summarize(struct lock_settings *settings, struct invocation *invocation,
			       struct lock_summary_options options, const char *usual_order)
{
	AUTO_SESSION *session = NULL;
	GUARD(lock_profile__exit) struct lock_profile profile = { 0 };

	options.order = settings->order;
	if (!options.order)
		TRY(lock_column__find(usual_order, &options.order));
	settings->reporting.session.needs_gaps = true;
	TRY(reporting__open(&settings->reporting, invocation, &session));
	TRY(lock_profile__collect(&profile, session));

	GUARD(lock_summary__exit) struct lock_summary summary;
	AUTO_VIEW view = { 0 };

	lock_summary__init(&summary, &profile, &options);
	lock_summary__view(&summary, &view);
	return reporting__show(&settings->reporting, &view, NULL);
}

static struct error *run_report(void *chosen, struct invocation *invocation)
{
	struct lock_settings *settings = chosen;
	struct lock_summary_options options = {
		.grouping = settings->combines_locks ? GROUP_BY_NAME : GROUP_BY_LOCK,
	};

	return summarize(settings, invocation, options, "acquired");
}

static struct error *run_contention(void *chosen, struct invocation *invocation)
{
	struct lock_settings *settings = chosen;
	struct lock_summary_options options = {
		.contention = true,
		.grouping = settings->by_address ? GROUP_BY_LOCK : GROUP_BY_CALLER,
	};

	return summarize(settings, invocation, options, "wait_total");
}

static struct error *run_record(void *chosen, struct invocation *invocation)
{
	struct lock_settings *settings = chosen;

	return lock_recording__run(&settings->recording, invocation);
}

static struct error *parse_order(void *order, const char *text)
{
	return lock_column__find(text, order);
}

#define AT(member) offsetof(struct lock_settings, member)

static const struct option_row report_options[] = {
	OPT_CALLBACK(
		'k', "key", AT(order), "KEY",
		"sort by acquired (default), contended, avg_wait, wait_total, wait_max or wait_min",
		parse_order),
	OPT_FLAG('c', "combine-locks", AT(combines_locks), "one row for all the locks of one name"),
	OPT_REFUSED('F', "field", NULL),
	OPT_REFUSED('t', "threads", NULL),
	OPT_REFUSED('E', "entries", NULL),
	OPT_END,
};

static const struct option_row contention_options[] = {
	OPT_CALLBACK('k', "key", AT(order), "KEY",
		     "sort by wait_total (default), contended, avg_wait, wait_max or wait_min",
		     parse_order),
	OPT_FLAG('l', "lock-addr", AT(by_address), "one row for each lock, not for each caller"),
	OPT_REFUSED('F', "field", NULL),
	OPT_REFUSED('t', "threads", NULL),
	OPT_REFUSED('E', "entries", NULL),
	OPT_END,
};

static const struct option_row lock_options[] = {
	OPT_INCLUDE(AT(reporting), reporting_options),
	OPT_REFUSED('D', "dump-raw-trace", NULL),
	OPT_REFUSED(0, "output", NULL),
	OPT_REFUSED(0, "vmlinux", NULL),
	OPT_END,
};

static const struct option_row record_options[] = {
	OPT_INCLUDE(AT(recording), lock_recording_options),
	OPT_END,
};

static const struct command record_subcommand = {
	.name = "record",
	.summary = "Record the lock events of a command, running processes or the whole machine",
	.operands = "[--] [COMMAND [ARGUMENT...]]",
	.runs_workload = true,
	.options = record_options,
	.run = run_record,
};

static const struct command report_subcommand = {
	.name = "report",
	.summary = "Show how often each lock was taken, and how long it was waited for",
	.options = report_options,
	.run = run_report,
};

static const struct command contention_subcommand = {
	.name = "contention",
	.summary = "Show the waits, by the code that waited",
	.options = contention_options,
	.run = run_contention,
};

const struct command lock_command = {
	.name = "lock",
	.summary = "Find the locks that threads wait for",
	.options = lock_options,
	.subcommands = (const struct command *const[]){ &record_subcommand, &report_subcommand,
							&contention_subcommand, NULL },
	.settings_size = sizeof(struct lock_settings),
};
