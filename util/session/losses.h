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

/* If the totals show such records, makes a pass to fill in the session's gaps, and warns. */
MUST_CHECK struct error *session__find_losses(struct session *session);
