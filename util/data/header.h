// SPDX-License-Identifier: GPL-2.0-only
/*
 * Collects a recording's metadata, and then applies it to the struct perf_data. A file has the
 * metadata in sections. A stream has it in records, which come in any order, so nothing is
 * interpreted until all of it has been read. Only data/ uses this.
 *
 * Events go straight into the recording's list. Errors leave it to the caller to name the file.
 */
#pragma once

#include "base/cursor.h"
#include "base/strbuf.h"
#include "data/perf_data.h"
#include "data/source.h"

DEFINE_MAP(name_by_number, u64, const char *);

struct header {
	struct perf_data *data;
	struct notes *notes;
	bool is_compressed;
	bool is_from_simpleperf;
	bool is_of_directory;
	struct strbuf features[FEATURE_LIMIT];	/* empty where absent */
	struct name_by_number tracepoint_names; /* by config; old recorders give these */
	struct name_by_number updated_names;	/* by id */
};

void header__exit(struct header *header);

/* Reads the sections of a file, or just the magic of a stream, and says where the records are. */
MUST_CHECK struct error *header__read(struct header *header, const struct source *source,
				      struct data_part *records);

/* Searches @records for those that carry metadata in place of sections, as in pipe mode. */
MUST_CHECK struct error *header__gather(struct header *header, const struct data_part *records);

/* Takes one entry of an old recorder's table of event types. */
void header__add_event_type(struct header *header, struct cursor entry);

/* Whether header__apply() has a use for @feature. */
bool header__wants(u64 feature);

/* Fills in the environment, and the events' names, groups and formats. */
void header__apply(struct header *header);
