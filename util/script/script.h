// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints a recording's samples in the order of time, in upstream's text. The scan's workers write
 * each sample's text, and the calling thread only puts those in order.
 */
#pragma once

#include <stdio.h>

#include "script/fields.h"
#include "script/frames.h"

enum script_format {
	SCRIPT_TEXT,
	SCRIPT_CSV,
	SCRIPT_JSON, /* an array, for the caller to put in its object */
};

/* All zeros are the defaults. */
struct script_style {
	struct field_choices fields;
	struct frame_options frames;
	enum script_format format;
	bool hides_stacks;
	bool nanoseconds;
	bool shows_mappings, shows_tasks, shows_switches, shows_losses; /* their records, as text */
};

/* Whether it asks for registers, branches, cgroups or other records, which only text has. */
bool script_style__needs_text(const struct script_style *style);

MUST_CHECK struct error *script__print(struct analysis_input *input,
				       const struct script_style *style, FILE *out);
