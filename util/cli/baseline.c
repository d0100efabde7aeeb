// SPDX-License-Identifier: GPL-2.0-only
#include "cli/baseline.h"

#include <errno.h>
#include <unistd.h>

#include "base/strbuf.h"
#include "cli/cross_links.h"
#include "ui/comparison/conclusion.h"
#include "ui/comparison/join.h"

const struct option_row baseline_options[] = {
	OPT_STRING(0, "baseline", offsetof(struct reporting, baseline), "FILE",
		   "compare with this earlier recording"),
	OPT_END,
};

struct compared_side {
	const struct comparable_analysis *analysis;
	void *state;
	struct view view;
};

static void compared_side__exit(struct compared_side *side)
{
	view__exit(&side->view);
	if (side->state)
		side->analysis->release(side->state);
	free(side->state);
}

static struct error *compared_side__run(struct compared_side *side, void *settings,
					struct analysis_input *input)
{
	side->state = xcalloc(1, side->analysis->state_size);
	return side->analysis->run(side->state, settings, input, &side->view);
}

/* A tracepoint's number changes with each boot, and the rate of sampling changes no amount. */
static void describe_events(const struct evlist *evlist, struct strbuf *names, struct strbuf *keys)
{
	vector__for_each(each, &evlist->evsels) {
		const struct evsel *evsel = *each;
		const struct perf_event_attr *attr = &evsel->attr;

		if (evsel__is_dummy(evsel))
			continue;
		strbuf__printf(names, "%s%s", names->length ? ", " : "", evsel->name);
		if (attr->type == PERF_TYPE_TRACEPOINT)
			strbuf__printf(keys, "%s;", evsel->name);
		else
			strbuf__printf(keys, "%u:%llx:%d:%d;", attr->type, attr->config,
				       (int)attr->exclude_kernel, (int)attr->exclude_user);
	}
}

static struct error *check_events(const struct perf_data *after, const struct perf_data *before)
{
	AUTO_STRBUF after_names = { 0 }, before_names = { 0 };
	AUTO_STRBUF after_keys = { 0 }, before_keys = { 0 };

	describe_events(&after->evlist, &after_names, &after_keys);
	describe_events(&before->evlist, &before_names, &before_keys);
	if (!strcmp(strbuf__text(&after_keys), strbuf__text(&before_keys)))
		return NULL;
	return error__new(
		"can't compare recordings of different events: %s has %s, but %s has %s; record both in the same way",
		after->path, strbuf__text(&after_names), before->path, strbuf__text(&before_names));
}

static u64 stack_fields(const struct evlist *evlist)
{
	u64 fields = 0;

	vector__for_each(evsel, &evlist->evsels)
		fields |= (*evsel)->attr.sample_type;
	return fields & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER | PERF_SAMPLE_BRANCH_STACK);
}

static struct error *check_options(const struct reporting *reporting)
{
	const struct sample_filter_options *filter = &reporting->input.filter;

	if (filter->time || filter->tids || filter->pids)
		return error__usage(
			"times and ids belong to one recording, so --baseline can't have --time, --tid or --pid");
	if (strcmp(reporting->baseline, "-") != 0 && access(reporting->baseline, F_OK))
		return error__system(errno, "--baseline %s", reporting->baseline);
	return NULL;
}

struct error *reporting__compare(const struct reporting *reporting,
				 const struct invocation *invocation, struct analysis_input *input,
				 const struct comparable_analysis *analysis, void *settings)
{
	AUTO_ANALYSIS_INPUT baseline = { 0 };
	GUARD(compared_side__exit) struct compared_side after = { .analysis = analysis };
	GUARD(compared_side__exit) struct compared_side before = { .analysis = analysis };
	AUTO_VIEW joined = { 0 };
	struct reporting other = *reporting;

	other.input.session.input = reporting->baseline;
	TRY(check_options(reporting));
	TRY(reporting__open_input(&other, invocation, &baseline));
	TRY(check_events(input->session->data, baseline.session->data));
	TRY(compared_side__run(&after, settings, input));
	TRY(compared_side__run(&before, settings, &baseline));

	bool like_stacks = stack_fields(&input->session->data->evlist) ==
			   stack_fields(&baseline.session->data->evlist);

	views__join(&after.view, &before.view, like_stacks, &joined);
	if (!like_stacks)
		joined.doubt =
			"the two have different kinds of stacks, so only the rows' own costs compare";
	TRY(comparison__conclude(&joined, baseline.session->data->path));
	return reporting__show_linked(reporting, input, analysis->command, &joined,
				      &(struct text_layout){ comparison__print, NULL });
}
