// SPDX-License-Identifier: GPL-2.0-only
/* perfline lock: which locks were waited for, by whom, and who held them meanwhile. */
#include <unistd.h>

#include "base/file.h"
#include "builtin/builtin.h"
#include "builtin/lock/text.h"
#include "cli/baseline.h"
#include "cli/cross_links.h"
#include "cli/record_command.h"
#include "lock/lock_view.h"
#include "record/sources/locks.h"

enum {
	USUAL_STACK_FRAMES = 8
};

struct lock_settings {
	struct script_settings script; /* with the options of every report */
	struct record_command recording;
	struct lock_source_options source;
	struct lock_summary_options summary;
	struct lock_view_options view;
	enum lock_column order;
	const char *separator;
	unsigned int entries, max_stack, stack_skip;
	bool by_thread, by_owner, by_cgroup, lists_instances, is_live;
};

/* The locks of one recording. All zeros is empty. */
struct lock_analysis {
	struct lock_profile profile;
	struct task_cgroups cgroups;
	struct lock_summary summary;
	struct lock_view source;
};

static void lock_analysis__exit(void *state)
{
	struct lock_analysis *analysis = state;

	if (analysis->summary.profile)
		lock_summary__exit(&analysis->summary);
	task_cgroups__exit(&analysis->cgroups);
	lock_profile__exit(&analysis->profile);
}

static bool needs_cgroups(const struct lock_settings *settings)
{
	return settings->by_cgroup || settings->summary.filter.cgroup_names;
}

static struct error *open_input(struct lock_settings *settings, struct invocation *invocation,
				struct analysis_input *input)
{
	settings->script.reporting.input.session.needs_gaps = true;
	return reporting__open(&settings->script.reporting, invocation, input);
}

static struct error *collect(struct lock_profile *profile, const struct lock_settings *settings,
			     struct analysis_input *input)
{
	struct lock_column_list wanted = settings->view.fields;

	lock_column_list__add(&wanted, settings->order);
	return lock_profile__collect(
		profile, input,
		&(struct execution_options){
			.times_holds = settings->script.reporting.format != OUTPUT_TEXT ||
				       lock_column_list__has_holds(&wanted),
			.skipped_frames = settings->stack_skip,
		});
}

static struct error *analyse(void *state, void *chosen, struct analysis_input *input,
			     struct view *view)
{
	const struct lock_settings *settings = chosen;
	struct lock_analysis *analysis = state;
	struct lock_summary_options options = settings->summary;

	if (needs_cgroups(settings))
		TRY(task_cgroups__read(&analysis->cgroups, input->session));
	options.filter.cgroups = &analysis->cgroups;
	TRY(collect(&analysis->profile, settings, input));

	/* A free lock in user space is taken unseen, so acquisitions would rank nothing. */
	bool ranks_by_cost = settings->view.contention || analysis->profile.execution.has_futexes ||
			     analysis->profile.execution.has_sleeps;

	if (settings->order || !ranks_by_cost)
		options.order = lock_column__get(settings->order ?: COLUMN_ACQUIRED);
	lock_summary__init(&analysis->summary, &analysis->profile, &options);
	analysis->source = (struct lock_view){ &analysis->summary, settings->view };
	lock_view__build(&analysis->source, view);
	return NULL;
}

static struct error *show_summary(struct lock_settings *settings, struct invocation *invocation)
{
	const struct comparable_analysis comparable = {
		settings->view.contention ? "lock contention" : "lock report",
		sizeof(struct lock_analysis), analyse, lock_analysis__exit
	};
	struct reporting *reporting = &settings->script.reporting;
	struct text_layout separated = lock_separated_layout(settings->separator);
	AUTO_ANALYSIS_INPUT input = { 0 };
	GUARD(lock_analysis__exit) struct lock_analysis analysis = { 0 };
	AUTO_VIEW view = { 0 };

	if (settings->script.dumps)
		return dump__run(reporting, invocation);
	if (reporting->baseline && (settings->entries || settings->separator))
		return error__usage("--baseline compares all rows; leave out -E and -x");
	TRY(open_input(settings, invocation, &input));
	settings->view.most_rows = settings->entries;
	settings->view.only_table = invocation->quiet && reporting->format == OUTPUT_TEXT;
	if (reporting->baseline)
		return reporting__compare(reporting, invocation, &input, &comparable, settings);
	TRY(analyse(&analysis, settings, &input, &view));
	return reporting__show_linked(reporting, &input, comparable.command, &view,
				      settings->separator ? &separated : NULL);
}

static struct error *run_report(void *chosen, struct invocation *invocation)
{
	struct lock_settings *settings = chosen;

	settings->summary.grouping = settings->by_thread ? GROUP_BY_THREAD : GROUP_BY_LOCK;
	return show_summary(settings, invocation);
}

static struct error *run_record(void *chosen, struct invocation *invocation)
{
	struct lock_settings *settings = chosen;
	struct record_settings *recording = &settings->recording.settings;
	AUTO_SOURCES sources = { 0 };

	record_settings__adapt_to_locks(recording);
	TRY(record_command__settle(&settings->recording, invocation));
	TRY(source_list__add_locks(&sources, &settings->source, recording, invocation->notes));
	return record_command__run(&settings->recording, &sources, invocation);
}

/* Records to a file of its own, which is gone afterwards. */
static struct error *record_and_show(struct lock_settings *settings, struct invocation *invocation)
{
	AUTO_FREE char *path = NULL;
	bool was_quiet = invocation->quiet;

	if (settings->script.reporting.input.session.input)
		return error__usage(
			"-i names a recording to read, so there is nothing to record; give one or the other");
	TRY(file__make_temporary(&path));
	settings->recording.settings.output = settings->script.reporting.input.session.input = path;
	settings->recording.skips_cache = invocation->quiet = true;
	settings->recording.settings.with_cgroups = needs_cgroups(settings);

	struct error *error = run_record(settings, invocation);

	invocation->quiet = was_quiet;
	error = error ?: show_summary(settings, invocation);
	unlink(path);
	return error;
}

static struct error *run_contention(void *chosen, struct invocation *invocation)
{
	struct lock_settings *settings = chosen;
	struct record_settings *target = &settings->recording.settings;
	bool by_lock = settings->summary.splits_user_locks;

	if (by_lock + (settings->by_thread || settings->by_owner) + settings->by_cgroup > 1)
		return error__usage(
			"-l has a row for each lock, -t and -o one for each thread, and --lock-cgroup one for each cgroup; give one");
	if (settings->separator && !*settings->separator)
		return error__usage("-x needs a separator");

	settings->summary.grouping = settings->by_owner	   ? GROUP_BY_HOLDER
				     : settings->by_thread ? GROUP_BY_THREAD
				     : settings->by_cgroup ? GROUP_BY_CGROUP
				     : by_lock		   ? GROUP_BY_LOCK
							   : GROUP_BY_CALLER;
	settings->summary.only_contended = settings->view.contention = true;
	settings->view.has_plain_symbol = settings->separator;
	settings->view.stack_frames =
		invocation->verbose ? settings->max_stack ?: USUAL_STACK_FRAMES : 0;

	/* With a recording to read, --tid chooses among its threads. */
	if (settings->script.reporting.input.session.input)
		settings->script.reporting.input.filter.tids = MOVE(target->tids);
	if (invocation->operand_count || record_settings__attaches(target) || target->all_cpus ||
	    target->cpus || (settings->is_live && !settings->script.reporting.input.session.input))
		return record_and_show(settings, invocation);
	return show_summary(settings, invocation);
}

static struct error *run_info(void *chosen, struct invocation *invocation)
{
	struct lock_settings *settings = chosen;
	AUTO_ANALYSIS_INPUT input = { 0 };
	GUARD(lock_profile__exit) struct lock_profile profile = { 0 };

	if (settings->script.dumps)
		return dump__run(&settings->script.reporting, invocation);
	TRY(open_input(settings, invocation, &input));
	TRY(collect(&profile, settings, &input));

	GUARD(lock_summary__exit) struct lock_summary threads, locks;
	AUTO_VIEW view = { 0 };

	lock_summary__init(&threads, &profile,
			   &(struct lock_summary_options){ .grouping = GROUP_BY_THREAD });
	lock_summary__init(
		&locks, &profile,
		&(struct lock_summary_options){ .splits_user_locks = true,
						.order = lock_column__get(COLUMN_NAME) });
	if (settings->by_thread || !settings->lists_instances)
		lock_view__add_threads(&threads, &view);
	if (settings->lists_instances || !settings->by_thread)
		lock_view__add_instances(&locks, &view);
	return reporting__show(&settings->script.reporting, &view, &lock_info_layout);
}

static struct error *run_script(void *chosen, struct invocation *invocation)
{
	return script__run(&((struct lock_settings *)chosen)->script, invocation);
}

static struct error *parse_order(void *order, const char *text)
{
	return lock_column__parse(order, text);
}

static struct error *parse_fields(void *fields, const char *text)
{
	return lock_column_list__parse(fields, text);
}

static struct error *parse_types(void *types, const char *text)
{
	return lock_filter__parse_types(types, text);
}

#define AT(member) offsetof(struct lock_settings, member)

static const struct option_row record_options[] = {
	OPT_FLAG(0, "no-holders", AT(source.skips_holders),
		 "don't record who holds the kernel's locks, which costs less"),
	OPT_REFUSED('F', "freq", "every lock event is needed"),
	OPT_REFUSED('c', "count", "every lock event is needed"),
	OPT_INCLUDE(AT(recording), recording_options),
	OPT_END,
};

static const struct option_row table_options[] = {
	OPT_CALLBACK('k', "key", AT(order), "FIELD", "sort by this field", parse_order),
	OPT_CALLBACK(
		'F', "field", AT(view.fields), "FIELDS",
		"show these of acquired, contended, avg_wait, wait_total, wait_max, wait_min, p50, p99, hold_total, avg_hold, hold_max, spin, overhead, futex_cpu and atomic_cpu",
		parse_fields),
	OPT_INCLUDE(AT(script.reporting), baseline_options),
	OPT_NUMBER('E', "entries", AT(entries), "ROWS", "show only so many rows"),
	OPT_FLAG('t', "threads", AT(by_thread), "one row for each waiting thread"),
	OPT_FLAG('l', "lock-addr", AT(summary.splits_user_locks),
		 "one row for each lock, by its address"),
	OPT_CALLBACK('Y', "type-filter", AT(summary.filter.types), "TYPES",
		     "only locks of these types, as in spinlock,rwsem:W", parse_types),
	OPT_STRING('L', "lock-filter", AT(summary.filter.locks), "LOCKS",
		   "only the locks with these names or addresses"),
	OPT_STRING('S', "callstack-filter", AT(summary.filter.functions), "NAMES",
		   "only waits whose stack has a function with one of these in its name"),
	OPT_NUMBER(0, "stack-skip", AT(stack_skip), "FRAMES",
		   "never take the first so many frames of a kernel stack for the caller"),
	OPT_END,
};

static const struct option_row report_options[] = {
	OPT_INCLUDE(0, table_options),
	OPT_FLAG('c', "combine-locks", AT(summary.combines_kernel_locks),
		 "one row for all the kernel's locks of one name"),
	OPT_END,
};

static const struct option_row contention_options[] = {
	OPT_INCLUDE(0, table_options),
	OPT_FLAG('o', "lock-owner", AT(by_owner), "one row for each thread that held the locks"),
	OPT_STRING('x', "field-separator", AT(separator), "TEXT",
		   "print plain numbers, separated by TEXT"),
	OPT_NUMBER(0, "max-stack", AT(max_stack), "FRAMES",
		   "with -v, show so many frames of each row's stack (default: 8)"),
	OPT_INCLUDE(AT(recording.settings), target_options),
	OPT_FLAG('b', "use-bpf", AT(is_live), "record and report in one step, which needs no BPF"),
	OPT_FLAG(0, "lock-cgroup", AT(by_cgroup), "one row for each cgroup of waiting threads"),
	OPT_STRING('G', "cgroup-filter", AT(summary.filter.cgroup_names), "CGROUPS",
		   "only the waits of threads in these cgroups"),
	OPT_IGNORED('M', "map-nr-entries", "ENTRIES"),
	OPT_END,
};

static const struct option_row info_options[] = {
	OPT_FLAG('t', "threads", AT(by_thread), "list only the threads"),
	OPT_FLAG('m', "map", AT(lists_instances), "list only the locks"),
	OPT_END,
};

static const struct option_row lock_options[] = {
	OPT_INCLUDE(AT(script.reporting), reporting_options),
	OPT_FLAG('D', "dump-raw-trace", AT(script.dumps),
		 "print the records as they stand in the file"),
	OPT_STRING(0, "output", AT(script.reporting.output), "FILE", "write the report to FILE"),
	OPT_STRING(0, "vmlinux", AT(script.reporting.input.session.symbols.vmlinux), "FILE",
		   "the recorded kernel, for its symbols and lines"),
	OPT_END,
};

static const struct command record_subcommand = {
	.name = "record",
	.summary = "Record the lock events of a command, running processes or the whole machine",
	.operands = "[--] [COMMAND [ARGUMENT...]]",
	.runs_workload = true,
	.stands_alone = true,
	.options = record_options,
	.run = run_record,
};

static const struct command report_subcommand = {
	.name = "report",
	.summary = "Show the locks that were waited for, who waited, and who held them",
	.options = report_options,
	.run = run_report,
};

static const struct command contention_subcommand = {
	.name = "contention",
	.summary = "Show the waits by the code that waited, from a recording or live",
	.operands = "[[--] COMMAND [ARGUMENT...]]",
	.runs_workload = true,
	.options = contention_options,
	.run = run_contention,
};

static const struct command info_subcommand = {
	.name = "info",
	.summary = "List the threads and the locks of a recording",
	.options = info_options,
	.run = run_info,
};

static const struct command script_subcommand = {
	.name = "script",
	.summary = "Print every event of a recording",
	.options = (const struct option_row[]){ OPT_INCLUDE(AT(script), script_options), OPT_END },
	.run = run_script,
};

const struct command lock_command = {
	.name = "lock",
	.summary = "Find the locks that threads wait for, and who holds them",
	.options = lock_options,
	.subcommands = (const struct command *const[]){ &record_subcommand, &report_subcommand,
							&contention_subcommand, &info_subcommand,
							&script_subcommand, NULL },
	.settings_size = sizeof(struct lock_settings),
};
