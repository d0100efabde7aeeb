// SPDX-License-Identifier: GPL-2.0-only
/* The call trees of a report's rows, as sections of a view. */
#pragma once

#include "report/report.h"

/*
 * A section's `open` for report_rows. In the browser and the page, a function opens into its
 * "callees" and its "callers". Elsewhere it opens into "calls", in the order of the call graph.
 */
MUST_CHECK struct error *report_row__open_calls(void *context, const void *opened,
						struct view *detail);

/* Sets @code to the function's start. Returns false if it has no code of its own. */
bool graph_function__code(const struct graph_function *function, struct code_ref *code);
