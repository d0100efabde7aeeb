// SPDX-License-Identifier: GPL-2.0-only
/* Counts the samples of a recording that were taken while a thread waited in a spin loop. */
#pragma once

#include "data/c2c_events.h"
#include "session/session.h"

/* Adds to the two counts of samples in @totals. */
MUST_CHECK struct error *run_totals__count_spinning(struct run_totals *totals,
						    struct session *session);
