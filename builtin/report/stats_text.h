// SPDX-License-Identifier: GPL-2.0-only
/* The counts of records and samples, in upstream's layout. */
#pragma once

#include <stdio.h>

#include "report/stats.h"

/* A text_layout, whose @context is a struct stats. */
struct error *stats__print(const void *context, const struct view *view, FILE *out);
