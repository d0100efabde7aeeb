// SPDX-License-Identifier: GPL-2.0-only
#include "cli/record_command.h"

#include <stdio.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/control_run.h"
#include "cli/option_parser.h"
#include "cli/preserve.h"
#include "record/clock.h"
#include "record/recorder.h"

/* Upstream's `c2c record -- -a sleep 1` passes what follows the dashes to `record`. */
static struct error *parse_passed_options(struct record_command *recording,
					  struct invocation *invocation)
{
	AUTO_OPTION_PARSER parser = { 0 };

	if (!invocation->operands[0] || invocation->operands[0][0] != '-')
		return NULL;
	option_parser__add(&parser, recording_options, recording);
	return option_parser__parse(&parser, invocation->operands - 1, true);
}

static void add_command_line(struct env *env)
{
	AUTO_STRBUF words = { 0 };

	error__free(file__read_all("/proc/self/cmdline", &words));
	for (size_t at = 0; at < words.length; at += strlen(words.bytes + at) + 1)
		vector__push(&env->command_line, arena__strdup(&env->arena, words.bytes + at));
}

static void print_stored(const struct cache_tally *tally)
{
	AUTO_FREE char *root = build_cache__root();
	AUTO_STRBUF folder = { 0 };

	if (!root || !(tally->copies + tally->links))
		return;
	text__add(&folder, root);
	fprintf(stderr,
		"[ perfline record: Stored %.3f MB in %s (%" PRIu64 " file%s copied, %" PRIu64
		" linked) ]\n",
		(double)tally->copied_bytes / (1 << 20), strbuf__text(&folder), tally->copies,
		plural(tally->copies), tally->links);
}

static void print_news(const char *news)
{
	AUTO_STRBUF escaped = { 0 };

	text__add(&escaped, news);
	fprintf(stderr, "%s\n", strbuf__text(&escaped));
}

static void print_nothing(const char *news UNUSED)
{
}

static void print_summary(const struct recorder *recorder)
{
	u64 samples = recorder->totals.samples;
	AUTO_STRBUF path = { 0 };

	text__add(&path, recorder->destination.path);
	if (recorder->earlier_bytes)
		strbuf__puts(&path, " and the files before it");
	fprintf(stderr,
		"[ perfline record: Captured and wrote %.3f MB %s (%" PRIu64 " sample%s) ]\n",
		(double)(recorder->earlier_bytes + writer__size(recorder->writer)) / (1 << 20),
		strbuf__text(&path), samples, plural(samples));
}

/* The recording is whole by now, so what goes wrong here is only worth a warning. */
static void preserve(struct recorder *recorder, struct cache_tally *tally)
{
	/* Of a sampled file that could not be stored, the next step tells. */
	if (tally)
		held_files__store(&recorder->held_files, tally);

	/* A stream has no place for the ids of these copies. */
	struct error *unsaved =
		tally && !recorder->destination.is_stream
			? jit_files__store(&recorder->jit_files, &recorder->env, tally)
			: NULL;

	if (unsaved)
		notes__warn(recorder->notes,
			    "not all names of generated code are saved for later: %s",
			    unsaved->message);
	error__free(unsaved);

	AUTO_FREE char *path = file__descriptor_path(recorder->excerpt.fd);
	struct error *error = excerpt__seal(&recorder->excerpt) ?: recording__preserve(path, tally, &recorder->env, recorder->notes)
				      ?: writer__seal(recorder->writer);

	if (error)
		notes__warn(recorder->notes, "the recording lacks its list of build ids: %s",
			    error->message);
	error__free(error);
}

static void measure(struct recorder *recorder, struct record_source sampler,
		    struct command_input input)
{
	struct error *error =
		control_run__make(recorder, sampler, input) ?: writer__seal(recorder->writer);

	if (error)
		notes__warn(recorder->notes, "the cost was not measured: %s", error->message);
	error__free(error);
}

struct error *record_command__settle(struct record_command *recording,
				     struct invocation *invocation)
{
	if (recording->settings.command)
		return NULL;
	TRY(parse_passed_options(recording, invocation));
	recording->settings.command = invocation->operands[0] ? invocation->operands : NULL;
	return NULL;
}

static struct error *check_conflicts(const struct record_settings *settings)
{
	const struct {
		bool holds;
		const char *message;
	} conflicts[] = {
		{ settings->frequency && settings->period,
		  "-F and -c both set the rate of sampling" },
		{ settings->all_cpus && record_settings__attaches(settings),
		  "-a records everything, and -p and -t only some" },
		{ settings->only_user && settings->only_kernel,
		  "--all-user and --all-kernel leave nothing to record" },
		{ settings->only_user_stacks && settings->only_kernel_stacks,
		  "--user-callchains and --kernel-callchains leave no frames" },
		{ settings->branch_types && settings->stacks.method == STACKS_BRANCH_RECORDS,
		  "--call-graph lbr uses the same hardware as -b and -j" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(conflicts); i++) {
		if (conflicts[i].holds)
			return error__usage("%s; give one", conflicts[i].message);
	}
	return NULL;
}

/* The recorder stamps the samples that it writes itself by one clock. */
static struct error *check_clock(const struct record_settings *settings, const event_list *events)
{
	vector__for_each(event, events) {
		if (event->is_synthesized && settings->clock.is_chosen &&
		    settings->clock.id != SHARED_CLOCK)
			return error__usage("-k: this command can only use the clock 'monotonic'");
	}
	return NULL;
}

struct error *record_command__run(struct record_command *recording, const source_list *sources,
				  struct invocation *invocation)
{
	struct record_settings *settings = &recording->settings;
	GUARD(event_list__exit) event_list events = { 0 };
	GUARD(recorder__exit)
	struct recorder recorder = { .settings = settings,
				     .sources = sources,
				     .notes = invocation->notes,
				     .tell = invocation->quiet ? print_nothing : print_news };

	TRY(record_command__settle(recording, invocation));
	TRY(check_conflicts(settings));
	TRY(event_options__parse(&recording->events, &events));
	TRY(source_list__add_events(sources, &events, settings, invocation->notes));
	TRY(event_options__assign_cgroups(&recording->events, settings, &events));
	TRY(check_clock(settings, &events));
	if (recording->is_dry_run)
		return NULL;

	const struct command_input input = command_input__note();
	struct cache_tally stored = { 0 };

	add_command_line(&recorder.env);
	TRY(recorder__run(&recorder, &events));
	if (!recording->skips_build_ids)
		preserve(&recorder, recording->skips_cache ? NULL : &stored);
	TRY(recorder__name_file(&recorder));
	invocation->exit_status = recorder__stop_command(&recorder);
	if (recording->control_sampler.add_events && !recorder.destination.is_stream)
		measure(&recorder, recording->control_sampler, input);
	if (!invocation->quiet) {
		print_stored(&stored);
		print_summary(&recorder);
	}
	return NULL;
}
