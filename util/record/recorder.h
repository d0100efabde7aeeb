// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes one recording: it opens the events, starts or attaches to the program, and copies records
 * from the kernel's ring buffers into the file. What is recorded is up to its sources (source.h).
 *
 * It ends when the command does, when all that it attached to has, or on SIGINT, SIGTERM or SIGHUP.
 * The rings are written out at least ten times a second, so a recorder that is killed loses little.
 */
#pragma once

#include "record/description.h"
#include "record/destination.h"
#include "record/excerpt.h"
#include "record/final_counts.h"
#include "record/held_files.h"
#include "record/jit_files.h"
#include "record/omissions.h"
#include "record/redactor.h"
#include "record/signals.h"
#include "record/source.h"
#include "record/workload.h"

struct recorder {
	const struct record_settings *settings;
	const source_list *sources;
	struct notes *notes;
	void (*tell)(const char *news); /* It prints at once. A control run needs none. */
	struct env env; /* its owner may add the command line before, and build ids after */
	struct recorded_totals totals;
	struct held_files held_files;
	struct jit_files jit_files;
	struct excerpt excerpt;
	bool was_interrupted; /* by a signal */

	struct destination destination;
	struct rotation rotation;
	struct control control;
	struct workload workload;
	struct open_events opened;
	struct targets targets;
	struct recorded_threads recorded;
	struct omission_finder omissions;
	struct synthesizer source_records;
	u64 busiest_samples;  /* the sum of what the fullest ring held each time */
	struct evlist evlist; /* decodes the records */
	struct redactor redactor;
	struct strbuf redacted; /* records on their way from a ring to the writer */
	struct strbuf renamed;	/* a copy of one record, with the id that the file lists */
	struct writer *writer;
	struct event_description description;
	u64 earlier_bytes; /* of the files that rotation has finished */
	struct held_signals signals;
};

/* Appends to @events, which has those of -e, the events of each source. */
MUST_CHECK struct error *source_list__add_events(const source_list *sources, event_list *events,
						 const struct record_settings *settings,
						 struct notes *notes);

/*
 * Records @events, which include those of the sources, and seals the file. All but the first
 * four members start as zeros. If recording fails after the command has started, as on a full disk,
 * this lets the command finish before it returns the error, except in a control run.
 */
MUST_CHECK struct error *recorder__run(struct recorder *recorder, event_list *events);

/* Gives the finished file its last name, which may have the time in it. */
MUST_CHECK struct error *recorder__name_file(struct recorder *recorder);

/* Ends the command if it still runs. Returns its exit status, or 0 without one. */
int recorder__stop_command(struct recorder *recorder);

void recorder__exit(struct recorder *recorder);
