// SPDX-License-Identifier: GPL-2.0-only
/* The text of source files, each read once. */
#pragma once

#include "base/map.h"
#include "symbol/dso.h"

struct source_file {
	const char **lines; /* without their line ends */
	size_t line_count;
};

DEFINE_MAP(source_files, const char *, struct source_file);

/* Zeros, apart from the first two members, are an empty cache. */
struct sources {
	const char *symfs; /* is searched first; or NULL */
	struct notes *notes;
	struct source_files files;
	struct arena arena;
};

void sources__exit(struct sources *sources);

/* NULL if the file can't be read, or has no such line. */
const char *sources__text(struct sources *sources, struct source_line line);
