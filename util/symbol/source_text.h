// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads a source file into lines, and compares it with what DWARF says of the compiled file.
 *
 * A checksum settles the question. Without one, the names of functions and variables must stand
 * where DWARF has them. That finds an edit that moved lines, but not an edit within a line.
 */
#pragma once

#include <sys/stat.h>

#include "base/arena.h"
#include "base/error.h"
#include "symbol/dwarf/source_facts.h"

struct source_text {
	const char **lines; /* without their line ends */
	size_t line_count;
	const char *bytes; /* as the file has them */
	size_t size;
	u8 md5[MD5_SIZE]; /* worked out when it is first needed */
	bool knows_md5;
	struct stat status;
};

/* Reads the file that is open as @fd. The lines lie in @arena. @path is for messages. */
MUST_CHECK struct error *source_text__read(struct source_text *text, int fd, const char *path,
					   struct arena *arena);

/* Of several units' answers for one file, the greatest counts. */
enum source_match {
	SOURCE_MAY_MATCH, /* DWARF has nothing against it, so the file's time must decide */
	SOURCE_MATCHES,
	SOURCE_DIFFERS,
};

/* @name is the file's path as DWARF spells it, which tells its language. @facts may be NULL. */
enum source_match source_text__compare(struct source_text *text, const char *name,
				       const struct source_facts *facts);
