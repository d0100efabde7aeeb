// SPDX-License-Identifier: GPL-2.0-only
/*
 * Collects the options of `record` that make up its list of events: each -e, with the --filter and
 * the --exclude-perf that follow it, and the cgroups of -G.
 */
#pragma once

#include "cli/options.h"
#include "record/settings.h"

enum {
	MOST_EVENT_OPTIONS = 256
};

/* All zeros has no events. */
struct event_options {
	struct event_option {
		enum {
			EVENT_TEXT,
			EVENT_FILTER,
			EVENT_CGROUPS
		} kind;
		const char *text; /* a filter without one leaves out the recorder itself */
	} items[MOST_EVENT_OPTIONS];
	size_t count;
};

/* For OPT_INCLUDE, on a struct event_options. */
extern const struct option_row event_option_rows[];

/* Appends the events of every -e, with their filters. */
MUST_CHECK struct error *event_options__parse(const struct event_options *options,
					      event_list *events);

/* Gives the cgroups to @events in order. A single cgroup is for all of them. */
MUST_CHECK struct error *event_options__assign_cgroups(const struct event_options *options,
						       const struct record_settings *settings,
						       event_list *events);
