// SPDX-License-Identifier: GPL-2.0-only
/* Says in a few sentences what changed between two recordings, and prints a comparison as text. */
#pragma once

#include <stdio.h>

#include "ui/view.h"

/*
 * Puts the list "comparison" first in @joined, which views__join() has filled. It tells of a doubt.
 */
MUST_CHECK struct error *comparison__conclude(struct view *joined, const char *baseline_path);

/*
 * Prints that list, the joined tables, and what lies behind the greatest changes. A table has all
 * its significant changes, and a few of its other rows.
 */
MUST_CHECK struct error *comparison__print(const void *context, const struct view *joined,
					   FILE *out);
