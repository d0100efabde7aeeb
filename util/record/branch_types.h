// SPDX-License-Identifier: GPL-2.0-only
/* Parses the kinds of branch that the processor is to record with each sample, as -j names them. */
#pragma once

#include "base/error.h"

/* Adds a list such as "any_call,u" to @types, which holds PERF_SAMPLE_BRANCH_* bits. */
MUST_CHECK struct error *branch_types__parse(u64 *types, const char *list);
