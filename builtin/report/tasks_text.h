// SPDX-License-Identifier: GPL-2.0-only
/* Prints the tree of threads in upstream's layout. */
#pragma once

#include <stdio.h>

#include "ui/view.h"

/* For a struct text_layout, on a view that has the section "tasks". */
struct error *tasks__print(const void *context, const struct view *view, FILE *out);
