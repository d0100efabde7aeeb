// SPDX-License-Identifier: GPL-2.0-only
/* Prints a report in the layout of upstream's `report --stdio`. */
#pragma once

#include "cli/report_command.h"

/* This is the `print` of a text_layout. @context is a struct report. */
MUST_CHECK struct error *report__print(const void *context, const struct view *view, FILE *out);
