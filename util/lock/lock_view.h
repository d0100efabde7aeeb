// SPDX-License-Identifier: GPL-2.0-only
/* A lock summary as a view. */
#pragma once

#include "lock/lock_columns.h"
#include "lock/summary.h"

struct lock_view_options {
	bool contention; /* in the layouts of `lock contention`, not of `lock report` */
	struct lock_column_list fields; /* that text shows; empty for the layout's own */
	bool has_plain_symbol;		/* the name and the type are columns of their own */
	bool only_table;		/* without its headings */
	size_t most_rows;		/* 0 for all */
	size_t stack_frames;		/* of each row's worst stack; 0 to show none */
};

/* What a view of the summary refers to. */
struct lock_view {
	struct lock_summary *summary;
	struct lock_view_options options;
};

/* A report has its budget, the table, the worst locks in detail, all else, and the conclusion. */
void lock_view__build(struct lock_view *source, struct view *view);

/* Adds "threads" and "instances": each with a lock event, by number and by name. */
void lock_view__add_threads(struct lock_summary *by_thread, struct view *view);
void lock_view__add_instances(struct lock_summary *by_lock, struct view *view);
