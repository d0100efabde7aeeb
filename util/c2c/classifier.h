// SPDX-License-Identifier: GPL-2.0-only
/*
 * Classifies shared cache lines as false sharing or true sharing.
 *
 * The uses in the evidence are first grouped by line. Two tests then add *conflicts*. One looks at
 * a single line that has many samples. The other looks at an array, whose lines each have too few
 * samples to be judged alone.
 */
#pragma once

#include "c2c/evidence.h"

enum verdict {
	FALSE_SHARING,
	TRUE_SHARING,
	VERDICTS,
};

/* A bit for each byte of a line. */
typedef unsigned __int128 byte_set;

enum {
	LARGEST_LINE = 128
};

struct line_use {
	const struct use_key *key;
	const struct use *use;
	u32 thread;
	byte_set bytes;
	bool writes;
};

struct used_line {
	const struct line_use *uses; /* by thread */
	size_t use_count;
	bool is_shared;	   /* it has several threads, and a writer */
	bool is_explained; /* by a conflict */
};

/* A use, with the part of its cost that a conflict is to blame for. */
struct charged_use {
	const struct line_use *use;
	double share;
};

struct conflict {
	enum verdict verdict;
	bool is_diffuse;
	size_t lines;
	VECTOR(struct charged_use) charges;
};

struct classifier {
	const struct evidence *evidence;
	VECTOR(struct line_use) uses;
	VECTOR(struct used_line) lines;
	VECTOR(struct conflict) conflicts;
};

/* Finds all the conflicts. @evidence must outlive @classifier. */
void classifier__init(struct classifier *classifier, const struct evidence *evidence);
void classifier__exit(struct classifier *classifier);

/* These are the two tests, in the order in which classifier__init() runs them. */
void classifier__classify_arrays(struct classifier *classifier);
void classifier__classify_line(struct classifier *classifier, const struct used_line *line);
