// SPDX-License-Identifier: GPL-2.0-only
#include "annotate/annotate.h"
#include "builtin/annotate-text.h"
#include "builtin/reporting.h"

enum grouping {
	GROUP_AS_RECORDED,
	GROUP_ALL,
	GROUP_NONE,
};

struct annotate_settings {
	struct reporting reporting;
	struct profile_filter filter;
	struct annotate_style style;
	enum grouping grouping;
	bool no_source;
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

#define SETTING(member) offsetof(struct annotate_settings, member)
#define SYMBOLS(member) SETTING(reporting.session.symbols.member)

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
	OPT_FLAG(0, "no-source", SETTING(no_source), "don't interleave source code"),
	OPT_FLAG(0, "no-demangle", SYMBOLS(keep_mangled), "keep C++ and Rust names mangled"),
	OPT_STRING('k', "vmlinux", SYMBOLS(vmlinux), "FILE", "the recorded kernel's ELF file"),
	OPT_INCLUDE(SETTING(reporting), reporting_options),
	OPT_REFUSED('C', "cpu", NULL),
	OPT_REFUSED('D', "dump-raw-trace", NULL),
	OPT_REFUSED('m', "modules", NULL),
	OPT_REFUSED('M', "disassembler-style", NULL),
	OPT_REFUSED(0, "addr2line", "source lines are read in process"),
	OPT_REFUSED(0, "asm-raw", NULL),
	OPT_REFUSED(0, "data-type", NULL),
	OPT_REFUSED(0, "demangle-kernel", NULL),
	OPT_REFUSED(0, "gtk", "use --stdio"),
	OPT_REFUSED(0, "ignore-vmlinux", "a vmlinux is read only if -k names it"),
	OPT_REFUSED(0, "insn-stat", NULL),
	OPT_REFUSED(0, "itrace", NULL),
	OPT_REFUSED(0, "objdump", "code is disassembled in process"),
	OPT_REFUSED(0, "percent-limit", NULL),
	OPT_REFUSED(0, "percent-type", NULL),
	OPT_REFUSED(0, "prefix", "put the sources below --symfs"),
	OPT_REFUSED(0, "prefix-strip", "put the sources below --symfs"),
	OPT_REFUSED(0, "show-total-period", NULL),
	OPT_REFUSED(0, "skip-empty", NULL),
	OPT_REFUSED(0, "skip-missing", "binaries that are missing are always skipped"),
	OPT_REFUSED(0, "stdio-color", NULL),
	OPT_REFUSED(0, "stdio2", "use --stdio"),
	OPT_REFUSED(0, "tui", "use --stdio"),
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

static struct error *show(struct annotate_settings *settings, const struct profile *profile,
			  const struct session *session)
{
	const struct evlist *evlist = &session->data->evlist;
	const struct text_layout layout = { annotate_text__print, &settings->style };
	GUARD(sources__exit)
	struct sources sources = { .symfs = settings->reporting.session.symbols.symfs,
				   .notes = session->notes };

	for (size_t first = 0; first < evlist->evsels.count;) {
		struct event_range range = events_from(settings, evlist, first);
		AUTO_VIEW view = { 0 };

		settings->style.group_name = evlist->evsels.items[first]->group_name;
		annotate__view(profile, evlist, range, settings->no_source ? NULL : &sources,
			       &view);
		TRY(reporting__show(&settings->reporting, &view, &layout));
		first += range.count;
	}
	return NULL;
}

static struct error *run_annotate(void *context, struct invocation *invocation)
{
	struct annotate_settings *settings = context;
	AUTO_SESSION *session = NULL;
	AUTO_PROFILE profile = { 0 };

	if (invocation->operand_count + !!settings->filter.symbol > 1)
		return error__usage("name one symbol at most");
	if (invocation->operand_count)
		settings->filter.symbol = invocation->operands[0];

	TRY(reporting__open(&settings->reporting, invocation, &session));
	TRY(profile__collect(&profile, session, &settings->filter));
	return show(settings, &profile, session);
}

const struct command annotate_command = {
	.name = "annotate",
	.summary = "Show the instructions and source lines on which samples fell",
	.operands = "[SYMBOL]",
	.options = annotate_options,
	.settings_size = sizeof(struct annotate_settings),
	.run = run_annotate,
};
