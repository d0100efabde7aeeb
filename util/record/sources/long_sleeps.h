// SPDX-License-Identifier: GPL-2.0-only
/*
 * A source that looks in /proc, now and then, for threads that stay in one sleep. It writes the
 * samples of FUTEX_STATE_EVENT for them (see data/lock_events.h): one for each such sleep, and
 * another whenever the owner of its lock changes. That is how a report knows who holds a lock in a
 * deadlock, and why a long sleep always has a stack, even where stacks are sampled.
 *
 * When the recorder attaches, it samples every sleep that is under way. Looking takes a hundredth
 * of the time at most. It adds nothing to a recording of the whole machine.
 */
#pragma once

#include "record/source.h"

struct record_source long_sleep_source(void);
