// SPDX-License-Identifier: GPL-2.0-only
/* Prints the view of `c2c report` in upstream's text layout, with banners and two-row headings. */
#pragma once

#include "c2c/options.h"
#include "cli/report_command.h"

struct c2c_text {
	const struct c2c_options *options; /* as c2c__analyse() left them */
	size_t table_sections;		   /* the view's other sections are the findings */
};

/* This is the `print` of a text_layout. @context is a struct c2c_text. */
struct error *c2c_text__print(const void *context, const struct view *view, FILE *out);
