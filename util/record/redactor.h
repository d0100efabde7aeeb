// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps data that no analysis needs out of the samples.
 *
 * Registers and stacks hold passwords, keys and sometimes the environment, but unwinding needs only
 * return addresses and saved frame pointers. So with STACKS_REDACTED_SNAPSHOT, every word of the
 * copy, and every register, is zeroed unless it points into the code of its process or into the
 * copy itself. An event may keep more, by `enum kept_values`:
 *
 * - KEEP_ARGUMENTS keeps the registers that could be an address or a size.
 * - KEEP_OPERANDS keeps the registers and words of the stack that could be an address or an index.
 *   The others become REDACTED_WORD, so that a reader can tell them from a real zero. This also
 *   holds for an event that has no copy of the stack.
 *
 * The kernel delivers some of the scheduler's tracepoints to the thread that they are about, with
 * the registers and stack of whichever thread is running. If that thread is not being recorded,
 * nothing of those is kept, whatever the user asked for.
 */
#pragma once

#include "record/event.h"
#include "record/mapped_ranges.h"
#include "record/recorded_threads.h"

/* All zeros redacts nothing. */
struct redactor {
	const event_list *events; /* NULL if no sample needs redacting */
	const struct evlist *evlist;
	const struct recorded_threads *threads;
	struct mapped_ranges mapped;
};

/*
 * @evlist decodes the records of @events. @threads is NULL if the whole machine is recorded. All
 * three outlive the redactor.
 */
void redactor__init(struct redactor *redactor, const event_list *events,
		    const struct evlist *evlist, const struct recorded_threads *threads);
void redactor__exit(struct redactor *redactor);

/* Must be given every record that is older than a sample, before that sample is redacted. */
void redactor__note(struct redactor *redactor, const struct record *record, u64 time);

/* Changes a sample in place, and drops the unfilled end of its copy. Other records stay. */
void redactor__redact(struct redactor *redactor, struct record *record);
