// SPDX-License-Identifier: GPL-2.0-only
/* Reads the limits (execution/limits.h) of an execution, during its survey. */
#pragma once

#include "execution/execution.h"
#include "session/scan.h"

/* The summaries of the actors must be complete by the time that this consumer of @scan ends. */
void limit_reader__subscribe(struct execution *execution, struct scan *scan);
