// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes a recording that upstream perf reads too: as a file, or in pipe mode.
 *
 * A file is readable at every moment. Until it is sealed its header gives no data size, as a
 * killed recorder's does, and a copy of the features stands between the attributes and the data,
 * where upstream does not look and our reader does.
 *
 * Once records could not be written, every later call fails alike. The caller ignores SIGPIPE and
 * SIGXFSZ if it wants those failures as errors.
 */
#pragma once

#include "base/error.h"
#include "data/env.h"
#include "data/format.h"

struct written_event {
	const char *name;
	const struct perf_event_attr *attr;
	const u64 *ids;
	size_t id_count;
	u32 leader; /* its place in the list; members follow their leader */
	const char *group_name;
	const char *system, *format; /* of a tracepoint, else NULL */
};

struct writer_options {
	int fd;		  /* stays the caller's */
	const char *path; /* for messages */
	bool is_pipe;
	int compression_level; /* zstd's; 0 for none */

	/* These must last until the writer is closed. */
	const struct written_event *events;
	size_t event_count;
	const struct env *env;
	const char *header_page, *header_event; /* of tracefs, if there are tracepoints */
	const char *printk_formats;		/* likewise: the strings that payloads point at */
};

struct writer;

/* Writes all that precedes the records. */
MUST_CHECK struct error *writer__open(const struct writer_options *options, struct writer **writer);
void writer__close(struct writer *writer);

/*
 * Appends the kernel's records, compressed if that was asked for. A ring that wraps gives two
 * pieces, so a record may straddle two calls.
 */
MUST_CHECK struct error *writer__add(struct writer *writer, const void *bytes, size_t size);

/* After whole records: marks that every ring has been drained once, and leaves nothing buffered. */
MUST_CHECK struct error *writer__end_round(struct writer *writer);

/*
 * Writes the features and completes the header. It may be called again once the environment has
 * more build ids. If it fails, the file is left as readable as it was. No records may follow.
 * In pipe mode it only writes what is buffered.
 */
MUST_CHECK struct error *writer__seal(struct writer *writer);

/* The bytes written so far. */
u64 writer__size(const struct writer *writer);
