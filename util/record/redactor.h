// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the program's data out of the samples of events with STACKS_REDACTED_SNAPSHOT.
 *
 * A copy of a stack holds passwords, keys and sometimes the environment, but unwinding needs only
 * return addresses and saved frame pointers. So every word of the copy, and every register, is
 * zeroed unless it points into the code of its process or into the copy itself. An event may also
 * keep the registers that could be addresses or small numbers, which text and keys almost never
 * are. One that keeps such words of the stack too has the others set to REDACTED_WORD, so that a
 * reader can tell them from a real zero.
 */
#pragma once

#include "record/code_ranges.h"
#include "record/event.h"

/* All zeros redacts nothing. */
struct redactor {
	const event_list *events; /* NULL if none of them is redacted */
	const struct evlist *evlist;
	struct code_ranges code;
};

/* @evlist decodes the records of @events. Both outlive the redactor. */
void redactor__init(struct redactor *redactor, const event_list *events,
		    const struct evlist *evlist);
void redactor__exit(struct redactor *redactor);

/* Must be given every record that is older than a sample, before that sample is redacted. */
void redactor__note(struct redactor *redactor, const struct record *record, u64 time);

/* Changes a sample in place, and drops the unfilled end of its copy. Other records, and samples of
 * other events, stay as they are. */
void redactor__redact(struct redactor *redactor, struct record *record);
