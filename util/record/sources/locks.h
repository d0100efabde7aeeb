// SPDX-License-Identifier: GPL-2.0-only
/*
 * Chooses the sources that `lock record` uses, by what the kernel has and by what the user may
 * trace. With all rights, those are the kernel's locks and every sleep. Where the scheduler's
 * tracepoints are refused, the sleeps are polled from /proc instead.
 */
#pragma once

#include "record/source.h"

/* All zeros are the defaults. */
struct lock_source_options {
	bool skips_holders;    /* of the kernel's locks */
	bool samples_accesses; /* so that the recording also serves c2c */
	bool follows_wake_ups; /* so that it can be replayed */
};

/* Sets the scope, ring and compression that such a recording needs, unless the user has. */
void record_settings__adapt_to_locks(struct record_settings *settings);

/* Appends the sources, and warns of whatever must be left out. */
MUST_CHECK struct error *source_list__add_locks(source_list *sources,
						const struct lock_source_options *options,
						const struct record_settings *settings,
						struct notes *notes);
