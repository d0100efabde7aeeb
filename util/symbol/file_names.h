// SPDX-License-Identifier: GPL-2.0-only
/*
 * Shortens the paths of source files. Each file keeps just enough of its path to differ from the
 * others that were added: "main.c", but "a/util.c" and "b/util.c". Two spellings of one path, such
 * as "lib/../util.c" and "./util.c", count as one file.
 *
 * Adding a file can lengthen another's name, so a report adds all of its files before it asks for
 * any. All zeros knows no file. It serves one thread at a time.
 */
#pragma once

#include "base/interner.h"
#include "base/map.h"

DEFINE_MAP(normal_by_spelling, u32, const char *);

struct file_names {
	bool keeps_paths; /* whole */
	struct interner spellings;
	struct normal_by_spelling normal_paths;
	struct interner suffixes; /* every path without its first 0, 1, 2... folders */
	VECTOR(struct file_suffix {
		u32 files; /* that end so */
		bool is_whole_path;
	}) by_suffix;
};

void file_names__exit(struct file_names *names);

/* Ignores NULL. */
void file_names__add(struct file_names *names, const char *path);

/* Adds @path too. The name lasts as long as @names, and equal names are equal pointers. */
const char *file_names__short(struct file_names *names, const char *path);

/* Whether two paths may name one file: without "." and "..", one of them ends with the other. */
bool source_paths__agree(const char *a, const char *b);
