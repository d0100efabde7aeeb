// SPDX-License-Identifier: GPL-2.0-only
/* What every command that reads a recording shares: its common options, and the way out. */
#pragma once

#include <stdio.h>

#include "builtin/command.h"
#include "session/session.h"
#include "ui/view.h"

enum output_format {
	OUTPUT_TEXT,
	OUTPUT_JSON,
	OUTPUT_CSV,
};

/* All zeros are the defaults. */
struct reporting {
	struct session_options session;
	enum output_format format;
	const char *output; /* a file that takes the place of stdout, or NULL */
};

/* -i, -f, -j, --stdio, --json, --csv, --symfs and --kallsyms, for OPT_INCLUDE. */
extern const struct option_row reporting_options[];

MUST_CHECK struct error *reporting__open(const struct reporting *reporting,
					 const struct invocation *invocation,
					 struct session **session);

/* A command's own way to lay its view out as text, where upstream's is too particular. */
struct text_layout {
	struct error *(*print)(const void *context, const struct view *view, FILE *out);
	const void *context;
};

/* Renders @view on stdout in the chosen format. @layout is NULL for the common text. */
MUST_CHECK struct error *reporting__show(const struct reporting *reporting, const struct view *view,
					 const struct text_layout *layout);
