// SPDX-License-Identifier: GPL-2.0-only
/* Builds the list of events by which the records of a recording are decoded. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "data/evsel.h"

void evlist__exit(struct evlist *evlist);

/* Adds an event, given its attributes, of any size, and an array of its ids. */
MUST_CHECK struct error *evlist__add(struct evlist *evlist, struct cursor attr, struct cursor ids);

/* Gives @id to @evsel, unless another event has it already. */
void evlist__add_id(struct evlist *evlist, const struct evsel *evsel, u64 id);

/* Names the event that has @id. Returns false if there is none. */
bool evlist__rename(struct evlist *evlist, u64 id, const char *name);

/* Works out where records carry their ids, once all events are in. */
MUST_CHECK struct error *evlist__locate_ids(struct evlist *evlist);

/* An empty @name changes nothing. */
void evsel__rename(struct evsel *evsel, const char *name);
