// SPDX-License-Identifier: GPL-2.0-only
/* Prints a report in upstream's layout. */
#pragma once

#include <stdio.h>

#include "base/ranges.h"
#include "report/report.h"

/* All zeros are the defaults. */
struct report_style {
	const char *separator; /* between columns, or NULL for spaces */
	range_list widths;     /* of the first columns; longer texts are cut. 0 leaves one alone */
	bool hides_headings;
};

struct report_text {
	const struct report *report;
	struct report_style style;
};

/* For a struct text_layout whose context is a report_text. */
struct error *report__print(const void *text, const struct view *view, FILE *out);
