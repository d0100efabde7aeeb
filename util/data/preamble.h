// SPDX-License-Identifier: GPL-2.0-only
/*
 * Builds everything that precedes the records, in a file or in pipe mode, and the little that
 * follows them in pipe mode. Only data/ uses this.
 */
#pragma once

#include "base/strbuf.h"
#include "data/writer.h"

struct file_header {
	u64 magic, size;
	u64 attr_size; /* of an entry, which ends with the section of the event's ids */
	struct file_section attrs, records, event_types;
	u64 features[FEATURE_LIMIT / 64];
};

_Static_assert(sizeof(struct file_header) == FILE_HEADER_SIZE, "it is written as it is");

/* Fills the empty @out, and returns the header that it starts with, which is not sealed. */
struct file_header preamble__for_file(struct strbuf *out, const struct writer_options *options);

MUST_CHECK struct error *preamble__for_pipe(struct strbuf *out,
					    const struct writer_options *options);

/* Appends the records that end a stream. They have what was not known at its start. */
void postamble__for_pipe(struct strbuf *out, const struct writer_options *options);
