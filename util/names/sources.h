// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads and caches the text of source files. A file comes from the build-id cache if the recorder
 * saved it there. Otherwise it is read from its own path, unless it has changed since it was
 * compiled.
 */
#pragma once

#include "base/map.h"
#include "symbol/dso.h"
#include "symbol/source_text.h"

struct source_file {
	struct source_text text;
	u64 compared_at;     /* the function for whose compilation unit the text was last checked */
	const char *problem; /* a sentence on why it has no lines, or doubtful ones; else NULL */
};

DEFINE_MAP(source_files, const char *, struct source_file);
DEFINE_MAP(compared_facts, const struct source_facts *, bool);

struct source_options {
	const char *symfs;  /* is searched first; or NULL */
	const char *prefix; /* takes the place of a path's first `strip` folders; or NULL */
	unsigned int strip;
};

/* Zeros, apart from the first two members, are an empty cache. */
struct sources {
	struct source_options options;
	struct notes *notes;
	struct source_files files;
	struct compared_facts compared;
	const char *first_failure;
	size_t failures;
	struct arena arena;
};

void sources__exit(struct sources *sources);

/*
 * Returns a line in UTF-8, or NULL if the file can't be read or has no such line. @function is the
 * address in @dso of a function that has code from that file.
 */
const char *sources__text(struct sources *sources, struct dso *dso, u64 function,
			  struct source_line line);

/* The problem of a file whose text has been asked for, or NULL. */
const char *sources__problem(const struct sources *sources, const char *file);

/* Adds one warning for all the files that could not be read so far. */
void sources__note_missing(const struct sources *sources);
