// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *source* is one kind of thing that can be recorded, such as lock waits or memory samples. Each
 * is a file in record/sources/. The recorder knows them only through this interface.
 *
 * A source adds its events, and chooses for each the fields, registers and stack that it needs.
 * Most do nothing else. One that also watches the program by other means writes its own samples.
 */
#pragma once

#include "data/sample.h"
#include "record/held_files.h"
#include "record/open_events.h"
#include "record/recorded_threads.h"
#include "record/synthesize.h"

/* What a source may use while the recorder runs. */
struct source_context {
	const struct record_settings *settings;
	struct open_events *events;
	const struct evlist *evlist;		 /* decodes their records */
	const pid_list *threads;		 /* that the events were opened for */
	const pid_list *processes;		 /* that the recorder attached to */
	const struct recorded_threads *recorded; /* empty if the whole machine is recorded */
	struct synthesizer *output;		 /* the recorder writes what is added here */
	struct held_files *held_files;
	struct notes *notes;
};

/* Adds @sample to the output, as one of the synthesized event at position @event. */
static inline void source_context__add_sample(const struct source_context *context, u32 event,
					      struct made_sample sample)
{
	sample.attr = &context->events->events->items[event].attr;
	sample.id = context->events->items[event].ids.items[0];
	synthesizer__sample(context->output, &sample);
}

/* All functions but the first may be NULL. */
struct record_source {
	void *state;

	/* Appends to @events, which already has those of -e and of the sources before this one. */
	struct error *(*add_events)(void *state, event_list *events,
				    const struct record_settings *settings, struct notes *notes);

	/* Runs once the events are enabled, before a command is started. */
	void (*start)(void *state, const struct source_context *context);

	/* Sees each record before it is written. */
	void (*see_record)(void *state, const struct record *record, const struct stamp *stamp);

	/*
	 * Runs at least ten times a second, and with @is_last just before the events are disabled.
	 * Returns the nanoseconds within which it must run again, or UINT64_MAX.
	 */
	u64 (*poll)(void *state, const struct source_context *context, bool is_last);

	void (*release)(void *state);

	/* Its report would be wrong after a pause, or in one file of several. */
	bool needs_whole_run;
};

typedef VECTOR(struct record_source) source_list;

static inline void source_list__exit(source_list *sources)
{
	vector__for_each(source, sources) {
		if (source->release)
			source->release(source->state);
	}
	vector__exit(sources);
}

#define AUTO_SOURCES GUARD(source_list__exit) source_list
