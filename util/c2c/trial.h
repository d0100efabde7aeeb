// SPDX-License-Identifier: GPL-2.0-only
/*
 * Judges the evidence. Lines are first laid out with their uses. Then two tests each add
 * *conflicts*: one for a line that is fought over, and one for an array of lines of which each is
 * too seldom sampled to tell.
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
struct stake {
	const struct line_use *use;
	double share;
};

struct conflict {
	enum verdict verdict;
	bool is_diffuse;
	size_t lines;
	VECTOR(struct stake) stakes;
};

struct trial {
	const struct evidence *evidence;
	VECTOR(struct line_use) uses;
	VECTOR(struct used_line) lines;
	VECTOR(struct conflict) conflicts;
};

/* Holds the trial. The evidence outlives it. */
void trial__init(struct trial *trial, const struct evidence *evidence);
void trial__exit(struct trial *trial);

/* Its two tests, in the order in which they are made. */
void trial__judge_arrays(struct trial *trial);
void trial__judge_line(struct trial *trial, const struct used_line *line);
