// SPDX-License-Identifier: GPL-2.0-only
/*
 * Classifies shared cache lines as false sharing or true sharing, by what different CPUs did to
 * them at the same time (overlap.h).
 *
 * The uses and the line samples are first gathered by line. Lines that the same instructions use
 * make a *group*, whose samples together tell more than those of one line. Two tests then add
 * *conflicts*. One looks at a line that has many samples. The other looks at an array: a group's
 * lines that each have too few. No use is charged to more than one conflict.
 */
#pragma once

#include "c2c/overlap.h"

enum verdict {
	FALSE_SHARING,
	TRUE_SHARING,
	VERDICTS,
};

struct line_use {
	const struct use_key *key;
	struct use *use;
	u32 thread;
	byte_set bytes;
	bool writes;
};

struct used_line {
	const struct line_use *uses; /* by thread */
	size_t use_count;
	const struct line_sample *samples; /* in time order */
	size_t sample_count;
	bool is_shared;	   /* it has several threads, and a writer */
	bool is_explained; /* as part of an array */
	u32 group;	   /* its position, or NO_GROUP */
};

#define NO_GROUP UINT32_MAX

struct line_group {
	struct overlap any_bytes, same_bytes; /* summed over its lines */
	VECTOR(struct used_line *) seldom_sampled;
};

/* A use, with the part of its cost that a conflict is to blame for. */
struct charged_use {
	const struct line_use *use;
	double share;
	bool is_bystander; /* in true sharing: its own bytes are not shared, but their line is */
};

typedef VECTOR(struct charged_use) charge_list;

struct conflict {
	enum verdict verdict;
	bool is_array;
	size_t lines;
	charge_list charges;
};

struct classifier {
	struct evidence *evidence;
	struct overlap_tester *tester;
	VECTOR(struct line_use) uses;
	VECTOR(struct used_line) lines;
	VECTOR(struct line_group) groups;
	VECTOR(struct conflict) conflicts;
};

/*
 * Finds all the conflicts. It reorders the line samples of @evidence, and moves the cost of
 * barriers to the stores that they waited for. @evidence must outlive @classifier.
 */
void classifier__init(struct classifier *classifier, struct evidence *evidence);
void classifier__exit(struct classifier *classifier);

/* These are the two tests, in the order in which classifier__init() runs them. */
void classifier__classify_array(struct classifier *classifier, const struct line_group *group);
void classifier__classify_line(struct classifier *classifier, const struct used_line *line);

/* A *field* is some bytes of a line that one instruction writes. */
typedef VECTOR(byte_set) byte_field_list;

void used_line__find_fields(const struct used_line *line, byte_field_list *fields);

/* These test the use of any bytes of the line, and of the same bytes. */
struct overlap used_line__test_any_bytes(const struct used_line *line,
					 struct overlap_tester *tester);
struct overlap used_line__test_same_bytes(const struct used_line *line,
					  struct overlap_tester *tester);
