// SPDX-License-Identifier: GPL-2.0-only
/*
 * A source that looks in /proc, now and then, for threads that stay in one futex wait. It writes
 * the samples of data/futex_state.h for them: one for each such wait, and another whenever the
 * lock's owner changes. That is how a report knows who holds a lock in a deadlock.
 *
 * When the recorder attaches, it also samples every wait that is under way, with its stack. Looking
 * takes a hundredth of the time at most. It adds nothing to a recording of the whole machine.
 */
#pragma once

#include "record/source.h"

struct record_source futex_state_source(void);
