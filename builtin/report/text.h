// SPDX-License-Identifier: GPL-2.0-only
/* A report in the layout of upstream's `report --stdio`. */
#pragma once

#include "cli/report_command.h"

/* For a text_layout whose context is a struct report. */
MUST_CHECK struct error *report__print(const void *context, const struct view *view, FILE *out);
