// SPDX-License-Identifier: GPL-2.0-only
/*
 * Works out how many events the kernel dropped, and when.
 *
 * A LOST record is written once its ring has room again, so the gap runs from the ring's previous
 * record up to it. LOST_SAMPLES records count the same events again, by event. Where they count
 * more, the ring was still full when the recording ended.
 */
#pragma once

#include "session/session.h"

static inline bool session_totals__show_losses(const struct session_totals *totals)
{
	return totals->by_type[PERF_RECORD_LOST] || totals->by_type[PERF_RECORD_LOST_SAMPLES];
}

/*
 * Reads @ranges to fill in the session's gaps, and warns of the losses. A gap grows to cover any
 * records that were not read.
 */
MUST_CHECK struct error *session__find_losses(struct session *session,
					      const struct data_part *ranges, size_t count);
