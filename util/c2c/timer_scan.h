// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns timer samples with registers into evidence. It recovers the addresses that each sample
 * shows (code/address_recovery.h), and counts how much of the CPU time that explains.
 */
#pragma once

#include "c2c/conflicts.h"
#include "session/scan.h"

/* Whether the event is a timer, or counts cycles, and samples the registers. */
bool evsel__is_c2c_timer(const struct evsel *evsel);

/* Whether the recording has such an event, and no memory samples. */
bool evlist__is_timed(const struct evlist *evlist);

/*
 * Has @scan fill in @evidence, whose first three members must be set. Each stretch but the last is
 * added to @conflicts as it ends. The last one is left in @evidence.
 */
void timer_scan__subscribe(struct evidence *evidence, struct conflicts *conflicts,
			   struct scan *scan);
