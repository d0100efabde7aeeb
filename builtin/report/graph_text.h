// SPDX-License-Identifier: GPL-2.0-only
/* Formats the call graph of one row of a report as upstream does: as a tree, flat or folded. */
#pragma once

#include "report/report.h"

void report_row__add_graph(const struct report_row *row, size_t width, struct strbuf *out);
