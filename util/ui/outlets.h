// SPDX-License-Identifier: GPL-2.0-only
/*
 * Declares the renderers other than those of render.h: the terminal browser, the HTML page, folded
 * stacks and pprof.
 */
#pragma once

#include <stdio.h>

#include "ui/view.h"

/* Browses the view on the terminal that stdout is, until the user quits. */
MUST_CHECK struct error *view__browse(const struct view *view);

/* Whether terminfo knows TERM as a terminal that the browser can draw on. */
bool browser__can_draw(void);

/* One page that needs nothing else. A write that fails is left for ferror(). */
MUST_CHECK struct error *view__render_html(const struct view *view, FILE *out);

/*
 * A line for each distinct stack, as FlameGraph's scripts read them. With a baseline, a line has
 * two weights, the baseline's first.
 */
void stacks__render_folded(const struct stacks *stacks, FILE *out);

/*
 * A gzipped profile.proto, with a pair of sample types for each of the view's stacks and baselines.
 */
MUST_CHECK struct error *view__render_pprof(const struct view *view, FILE *out);
