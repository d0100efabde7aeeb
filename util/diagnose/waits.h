// SPDX-License-Identifier: GPL-2.0-only
/* Says what a period of waiting was for, by the rows of a lock summary. */
#pragma once

#include "lock/summary.h"

DEFINE_MAP(row_by_lock, struct lock_id, const struct lock_row *);

struct wait_index {
	struct lock_summary *summary;
	struct row_by_lock rows;
};

struct wait_subject {
	const struct lock_row *row; /* NULL if the summary has none */
	enum span_state state;
	bool is_transfer; /* I/O through a pipe or a socket, which may be with the program itself */
	bool is_unseen;	  /* it has no stack */
	bool is_unknown;  /* it is unseen, or is in a system call that does not show what for */
};

/* @summary is by lock, and outlives the index. */
void wait_index__init(struct wait_index *index, struct lock_summary *summary);
void wait_index__exit(struct wait_index *index);

struct wait_subject wait_index__subject(const struct wait_index *index,
					const struct thread_period *period);
