// SPDX-License-Identifier: GPL-2.0-only
/*
 * An excerpt is a second, small recording that the recorder keeps in memory. It tells which
 * binaries and source files to save at the end, so that the real one, which may have gigabytes, is
 * not read again.
 *
 * It has every record about processes and mappings, and each sample that shows a new code address.
 * The callers in a copied stack are not known until it is unwound. Of such samples it has the first
 * thousands, and then some for each value of the stack pointer.
 */
#pragma once

#include "base/map.h"
#include "data/sample.h"
#include "data/writer.h"

DEFINE_MAP(count_by_number, u64, u64);

/* All zeros is one that was not opened, and ignores records. */
struct excerpt {
	struct writer *writer;
	int fd;
	struct error *error;
	struct count_by_number sightings; /* by the hash of a process, its generation and a place */
	struct count_by_number generations; /* by process: it grows when its code changes */
	u64 copied_stacks;
};

/*
 * @options are those of the real recording, which goes on if the excerpt fails. Sealing tells that.
 */
void excerpt__open(struct excerpt *excerpt, struct writer_options options);
void excerpt__note(struct excerpt *excerpt, const struct evlist *evlist, struct record record);

/* After this, `fd` is a whole recording. */
MUST_CHECK struct error *excerpt__seal(struct excerpt *excerpt);
void excerpt__exit(struct excerpt *excerpt);
