// SPDX-License-Identifier: GPL-2.0-only
/* perfline annotate: the instructions and source lines on which samples fell. */
#include <unistd.h>

#include "builtin/annotate/text.h"
#include "builtin/builtin.h"
#include "cli/baseline.h"
#include "cli/cross_links.h"

enum grouping {
	GROUP_AS_RECORDED,
	GROUP_ALL,
	GROUP_NONE,
};

enum coloring {
	COLOR_AUTO,
	COLOR_ALWAYS,
	COLOR_NEVER,
};

struct annotate_settings {
	struct reporting reporting;
	struct profile_filter filter;
	struct annotate_style style;
	enum grouping grouping;
	enum coloring coloring;
	struct annotate_options options;
	bool callees;
	bool lacks_symbol; /* one of two recordings that are compared has no samples in it */
};

static struct error *group_all(void *grouping, const char *text UNUSED)
{
	*(enum grouping *)grouping = GROUP_ALL;
	return NULL;
}

static struct error *group_none(void *grouping, const char *text UNUSED)
{
	*(enum grouping *)grouping = GROUP_NONE;
	return NULL;
}

static struct error *parse_percent_type(void *type, const char *text)
{
	static const char *const names[] = {
		[PERCENT_LOCAL_PERIOD] = "local-period",
		[PERCENT_LOCAL_HITS] = "local-hits",
		[PERCENT_GLOBAL_PERIOD] = "global-period",
		[PERCENT_GLOBAL_HITS] = "global-hits",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcmp(text, names[i])) {
			*(enum percent_type *)type = (enum percent_type)i;
			return NULL;
		}
	}
	return error__usage("'%s' is not local-period, local-hits, global-period or global-hits",
			    text);
}

static struct error *parse_coloring(void *coloring, const char *text)
{
	if (!strcmp(text, "always"))
		*(enum coloring *)coloring = COLOR_ALWAYS;
	else if (!strcmp(text, "never"))
		*(enum coloring *)coloring = COLOR_NEVER;
	else if (!strcmp(text, "auto"))
		*(enum coloring *)coloring = COLOR_AUTO;
	else
		return error__usage("'%s' is not always, never or auto", text);
	return NULL;
}

static struct error *parse_syntax(void *is_intel, const char *text)
{
	*(bool *)is_intel = !strcmp(text, "intel");
	return *(bool *)is_intel || !strcmp(text, "att")
		       ? NULL
		       : error__usage("'%s' is not att or intel", text);
}

#define SETTING(member) offsetof(struct annotate_settings, member)
#define SYMBOLS(member) SETTING(reporting.input.session.symbols.member)

static const struct option_row annotate_options[] = {
	OPT_STRING('d', "dsos", SETTING(filter.dsos), "DSO[,DSO...]",
		   "only functions of these binaries"),
	OPT_STRING('s', "symbol", SETTING(filter.symbol), "SYMBOL", "only this function"),
	OPT_CALLBACK(0, "group", SETTING(grouping), NULL, "show all events side by side",
		     group_all),
	OPT_CALLBACK(0, "no-group", SETTING(grouping), NULL, "show each event alone", group_none),
	OPT_FLAG('l', "print-line", SETTING(style.print_lines), "sum up and name the source lines"),
	OPT_FLAG('P', "full-paths", SETTING(style.full_paths), "don't shorten paths"),
	OPT_FLAG('n', "show-nr-samples", SETTING(style.show_samples),
		 "show samples, not percentages"),
	OPT_FLAG(0, "show-total-period", SETTING(style.show_period),
		 "show periods, not percentages"),
	OPT_CALLBACK(0, "percent-type", SETTING(options.listing.percent_type), "TYPE",
		     "local-period (the default), local-hits, global-period or global-hits",
		     parse_percent_type),
	OPT_DECIMAL(0, "percent-limit", SETTING(options.percent_limit), "PERCENT",
		    "leave out functions with less of the recording"),
	OPT_STRING('C', "cpu", SETTING(reporting.input.filter.cpus), "CPUS",
		   "only the samples of these CPUs"),
	OPT_FLAG(0, "source-view", SETTING(style.source_view),
		 "show source alone, with inlined code's cost on the calling line"),
	OPT_FLAG(0, "expand", SETTING(style.expands_inlined),
		 "the same, with the inlined lines below each call"),
	OPT_FLAG(0, "callees", SETTING(callees), "show what each call instruction's callee cost"),
	OPT_FLAG(0, "no-source", SETTING(options.no_source_text), "don't interleave source code"),
	OPT_FLAG(0, "asm-raw", SETTING(options.listing.shows_bytes),
		 "show each instruction's bytes"),
	OPT_CALLBACK('M', "disassembler-style", SETTING(options.listing.is_intel), "STYLE",
		     "x86's syntax: att (the default) or intel", parse_syntax),
	OPT_FLAG(0, "stdio2", SETTING(style.is_compact),
		 "leave out zeros and addresses, and mark jumps"),
	OPT_CALLBACK(0, "stdio-color", SETTING(coloring), "WHEN",
		     "always, never or auto (the default)", parse_coloring),
	OPT_FLAG(0, "skip-missing", SETTING(filter.skips_missing),
		 "say nothing of code that can't be read"),
	OPT_FLAG(0, "skip-empty", SETTING(options.skips_empty), "leave out events without samples"),
	OPT_INCLUDE(SETTING(reporting), source_path_options),
	OPT_FLAG(0, "no-demangle", SYMBOLS(keep_mangled), "keep C++ and Rust names mangled"),
	OPT_STRING('k', "vmlinux", SYMBOLS(vmlinux), "FILE", "the recorded kernel's ELF file"),
	OPT_INCLUDE(SETTING(reporting), reporting_options),
	OPT_INCLUDE(SETTING(reporting), baseline_options),
	OPT_REFUSED('D', "dump-raw-trace", NULL),
	OPT_IGNORED('m', "modules", NULL),
	OPT_IGNORED(0, "addr2line", "PATH"),
	OPT_IGNORED(0, "objdump", "PATH"),
	OPT_REFUSED(0, "data-type", NULL),
	OPT_REFUSED(0, "demangle-kernel", NULL),
	OPT_REFUSED(0, "gtk", "use --stdio"),
	OPT_REFUSED(0, "ignore-vmlinux", "give --kallsyms, and no vmlinux is looked for"),
	OPT_REFUSED(0, "insn-stat", NULL),
	OPT_REFUSED(0, "itrace", NULL),
	OPT_REFUSED(0, "type-stat", NULL),
	OPT_END,
};

/* The events that are shown beside number @first. JSON and CSV are one document, with them all. */
static struct event_range events_from(const struct annotate_settings *settings,
				      const struct evlist *evlist, size_t first)
{
	size_t left = evlist->evsels.count - first;
	size_t members = MAX(evlist->evsels.items[first]->group_size, 1);

	if (settings->grouping == GROUP_ALL || settings->reporting.format != OUTPUT_TEXT)
		return (struct event_range){ first, left };
	return (struct event_range){ first,
				     settings->grouping == GROUP_NONE ? 1 : MIN(members, left) };
}

static struct error *show(struct annotate_settings *settings, struct annotator *annotator)
{
	const struct evlist *evlist = &annotator->input->session->data->evlist;
	const struct text_layout layout = { annotate_text__print, &settings->style };

	settings->style.namer = &annotator->input->namer;
	if (settings->reporting.format == OUTPUT_TEXT && !settings->style.full_paths &&
	    (settings->style.print_lines || settings->style.source_view))
		annotator__add_files(annotator);
	for (size_t first = 0; first < evlist->evsels.count;) {
		struct event_range range = events_from(settings, evlist, first);
		AUTO_VIEW view = { 0 };

		settings->style.group_name = evlist->evsels.items[first]->group_name;
		annotator__view(annotator, range, &view);
		TRY(reporting__show_annotated(&settings->reporting, annotator, "annotate", &view,
					      &layout));
		first += range.count;
	}
	return NULL;
}

static bool wants_colors(enum coloring coloring)
{
	const char *refusal = getenv("NO_COLOR");

	if (coloring != COLOR_AUTO)
		return coloring == COLOR_ALWAYS;
	return is_capable_terminal(STDOUT_FILENO) && !(refusal && *refusal);
}

/* Stacks and inlined frames take time, so they are read only where they are shown. */
static void resolve_defaults(struct annotate_settings *settings)
{
	struct annotate_options *options = &settings->options;
	struct annotate_style *style = &settings->style;

	style->source_view |= style->expands_inlined;
	style->percent_type = options->listing.percent_type;
	style->has_colors = wants_colors(settings->coloring);
	reporting__adapt_annotate(&settings->reporting, options);
	options->opens_on_source = style->source_view;
	options->is_compared = settings->reporting.baseline;
	options->no_source_view =
		!style->source_view && (settings->reporting.format == OUTPUT_TEXT ||
					settings->reporting.format == OUTPUT_CSV);
	options->no_callees =
		options->no_source_view && !settings->callees && !options->is_compared;
	options->lists_callers = settings->filter.symbol;
}

/* Each frame has its source line, which is what tells these stacks from those of `report`. */
static struct error *export_stacks(const struct annotate_settings *settings,
				   const struct invocation *invocation,
				   struct analysis_input *input)
{
	struct report_options options = {
		.sort = { { SORT_COMM, SORT_DSO, SORT_SYMBOL, SORT_SRCLINE }, .count = 4 },
		.graph.key = GRAPH_BY_LINE,
		.dsos = settings->filter.dsos,
		.symbol = settings->filter.symbol,
	};

	return samples__export(&settings->reporting, invocation, input, &options);
}

static struct error *count_samples(struct annotator *annotator,
				   const struct annotate_settings *settings,
				   struct analysis_input *input)
{
	annotator__init(annotator, input, &settings->options);
	return profile__count(&annotator->profile, input, !settings->options.no_callees);
}

static struct error *analyse(void *state, void *chosen, struct analysis_input *input,
			     struct view *view)
{
	struct annotate_settings *settings = chosen;
	struct annotator *annotator = state;

	TRY(count_samples(annotator, settings, input));

	struct error *error =
		profile__choose(&annotator->profile, input->session, &settings->filter);

	if (error && (!settings->filter.symbol || settings->lacks_symbol))
		return error;

	/* A function that was made fast enough has no samples left. */
	settings->lacks_symbol = error;
	error__free(error);
	annotator__view(annotator,
			(struct event_range){ 0, input->session->data->evlist.evsels.count }, view);
	view->is_excerpt = settings->filter.symbol || settings->filter.dsos;
	return NULL;
}

static void release(void *annotator)
{
	annotator__exit(annotator);
}

static const struct comparable_analysis comparable = { "annotate", sizeof(struct annotator),
						       analyse, release };

static struct error *run_annotate(void *context, struct invocation *invocation)
{
	struct annotate_settings *settings = context;
	AUTO_ANALYSIS_INPUT input = { 0 };
	AUTO_ANNOTATOR annotator = { 0 };

	if (invocation->operand_count + !!settings->filter.symbol > 1)
		return error__usage("name one symbol at most");
	if (invocation->operand_count)
		settings->filter.symbol = invocation->operands[0];

	settings->reporting.prefers_browser = !settings->style.is_compact;
	TRY(reporting__prepare_output(&settings->reporting, invocation));
	resolve_defaults(settings);
	settings->reporting.input.session.sums_samples = true;
	settings->reporting.input.session.needs_stacks = !settings->options.no_callees;
	TRY(reporting__open_input(&settings->reporting, invocation, &input));
	if (reporting__exports_stacks(&settings->reporting))
		return export_stacks(settings, invocation, &input);
	if (settings->reporting.baseline)
		return reporting__compare(&settings->reporting, invocation, &input, &comparable,
					  settings);
	TRY(count_samples(&annotator, settings, &input));
	TRY(profile__choose(&annotator.profile, input.session, &settings->filter));
	return show(settings, &annotator);
}

const struct command annotate_command = {
	.name = "annotate",
	.summary = "Show the instructions and source lines on which samples fell",
	.operands = "[SYMBOL]",
	.options = annotate_options,
	.settings_size = sizeof(struct annotate_settings),
	.run = run_annotate,
};
