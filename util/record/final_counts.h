// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the events' counters once they are disabled, and turns them into records and warnings.
 *
 * The kernel loses samples for two reasons that need different remedies. A ring may be full, which
 * it reports in a LOST record once there is room again. It also drops samples at very high rates,
 * which shows only in the counters. A LOST_SAMPLES record has a time in the second case alone.
 */
#pragma once

#include "record/open_events.h"
#include "record/synthesize.h"

struct recorded_totals {
	u64 samples;
	u64 throttles; /* times that the kernel paused an event for its rate */
	u64 last_time; /* of any record; 0 if there is none */
};

/* Adds LOST and LOST_SAMPLES records to @synthesizer, and warns of each kind of loss. */
void open_events__account_for_losses(const struct open_events *opened,
				     const struct recorded_totals *totals,
				     struct synthesizer *synthesizer, struct notes *notes);

/* Adds a READ record for each counter of the events that ask for it. */
void open_events__save_counts(const struct open_events *opened, struct synthesizer *synthesizer);
