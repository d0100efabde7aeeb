// SPDX-License-Identifier: GPL-2.0-only
/*
 * Implements what all commands that read a recording share: their common options, and the steps
 * from those options to a rendered view.
 *
 *	TRY(reporting__prepare_output(reporting, invocation));
 *	TRY(reporting__open_input(reporting, invocation, &input));
 *	... analyse the input, and add to a view ...
 *	return reporting__show(reporting, &view, NULL);
 */
#pragma once

#include <stdio.h>

#include "cli/command.h"
#include "cli/output.h"
#include "hists/input.h"
#include "ui/view.h"

enum output_format {
	OUTPUT_TEXT,
	OUTPUT_JSON,
	OUTPUT_CSV,
	OUTPUT_BROWSER,
	OUTPUT_HTML,
	OUTPUT_FOLDED,
	OUTPUT_PPROF,
	OUTPUT_TRACE,
};

/* All zeros are the defaults. */
struct reporting {
	struct input_options input;
	enum output_format format;   /* final once the output has been prepared */
	const char *format_argument; /* the file, table or stacks that its option named, or NULL */
	bool format_is_chosen;
	bool prefers_browser; /* for a command to set: on a terminal, that is its default */
	bool skips_pager;
	const char *baseline;	   /* the recording to compare with, or NULL: see baseline.h */
	const char *source_prefix; /* a folder to look for sources in, or NULL */
	unsigned int source_strip; /* the folders of their paths to leave out there */
	const char *output;	   /* a file that takes the place of stdout, or NULL */
	struct output *destination;
};

/* -i, -f, -j, --time, --tid, the formats, --no-pager, --symfs and --kallsyms, for OPT_INCLUDE. */
extern const struct option_row reporting_options[];

/* --trace, for a command whose view has a timeline. */
extern const struct option_row timeline_options[];

/* --prefix and --prefix-strip, likewise. */
extern const struct option_row source_path_options[];

static inline bool reporting__exports_stacks(const struct reporting *reporting)
{
	return reporting->format == OUTPUT_FOLDED || reporting->format == OUTPUT_PPROF;
}

static inline bool reporting__is_interactive(const struct reporting *reporting)
{
	return reporting->format == OUTPUT_BROWSER || reporting->format == OUTPUT_HTML;
}

/* The width of the terminal that text goes to, or 0 if it goes elsewhere or is no text. */
size_t reporting__text_width(const struct reporting *reporting);

/* The error for a format that the command can't give, for @reason. */
MUST_CHECK struct error *reporting__refuse_format(const struct reporting *reporting,
						  const char *reason);

/* Decides the format, and redirects stdout to the pager or the file. Call it only once. */
MUST_CHECK struct error *reporting__prepare_output(struct reporting *reporting,
						   const struct invocation *invocation);

/* Opens the recording that the options name. @input needs closing even if this fails. */
MUST_CHECK struct error *reporting__open_input(const struct reporting *reporting,
					       const struct invocation *invocation,
					       struct analysis_input *input);

/* Prepares the output and opens the input, for a command that reads one recording. */
MUST_CHECK struct error *reporting__open(struct reporting *reporting,
					 const struct invocation *invocation,
					 struct analysis_input *input);

/* A command's own text renderer, for an upstream layout that the common one can't produce. */
struct text_layout {
	struct error *(*print)(const void *context, const struct view *view, FILE *out);
	const void *context;
};

/* Renders @view on stdout in the chosen format. @layout is NULL for the common text. */
MUST_CHECK struct error *reporting__show(const struct reporting *reporting, const struct view *view,
					 const struct text_layout *layout);
