// SPDX-License-Identifier: GPL-2.0-only
/* Formats the data source of a memory sample as upstream's `script` prints it. */
#pragma once

#include "base/strbuf.h"

/* Appends "|OP LOAD|LVL L1 hit|SNP None|TLB L1 or L2 hit|LCK No|BLK N/A", or the like. */
void data_source__describe(u64 source, struct strbuf *out);
