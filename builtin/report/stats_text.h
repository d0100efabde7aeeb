// SPDX-License-Identifier: GPL-2.0-only
/* Prints the counts of records and samples (see report/stats.h) in upstream's layout. */
#pragma once

#include <stdio.h>

#include "report/stats.h"

/* This is the `print` of a text_layout. @context is a struct stats. */
struct error *stats__print(const void *context, const struct view *view, FILE *out);
