// SPDX-License-Identifier: GPL-2.0-only
/* Describes the open events and this machine in the form that the writer of a recording takes. */
#pragma once

#include "data/writer.h"
#include "record/open_events.h"

/* All zeros is empty. */
struct event_description {
	VECTOR(struct written_event) events;
	char *header_page, *header_event, *printk_formats;
};

/* It also fills @env. The description points into @opened. */
void event_description__init(struct event_description *description,
			     const struct open_events *opened, struct env *env);
void event_description__exit(struct event_description *description);

/* Returns options with all but the destination and the compression. */
struct writer_options event_description__options(const struct event_description *description,
						 const struct env *env);

/* Fills empty @evlist, which can then decode the events' records. */
MUST_CHECK struct error *event_description__fill_evlist(const struct event_description *description,
							struct evlist *evlist);
