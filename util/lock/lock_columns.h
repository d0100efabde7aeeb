// SPDX-License-Identifier: GPL-2.0-only
/* The columns of the lock reports, which lie in a struct lock_row. */
#pragma once

#include "ui/view.h"

enum lock_column {
	COLUMN_END, /* of a list of them */

	/* The measures, which -k and -F choose among. */
	COLUMN_ACQUIRED,
	COLUMN_CONTENDED,
	COLUMN_AVERAGE,
	COLUMN_TOTAL,
	COLUMN_MAX,
	COLUMN_MIN,
	COLUMN_P50,
	COLUMN_P99,
	COLUMN_HOLD_TOTAL,
	COLUMN_HOLD_AVERAGE,
	COLUMN_HOLD_MAX,

	COLUMN_SPIN,
	COLUMN_OVERHEAD,
	COLUMN_FUTEX,
	COLUMN_ATOMIC,
	COLUMN_ESTIMATED,

	COLUMN_NAME,
	COLUMN_ADDRESS,
	COLUMN_TYPE,
	COLUMN_SYMBOL,
	COLUMN_CALLER,
	COLUMN_SPACE,
	COLUMN_PID,
	COLUMN_TID,
	COLUMN_COMM,
	COLUMN_CGROUP,
	COLUMN_OWNER,
	LOCK_COLUMNS,
};

/* All zeros is empty. */
struct lock_column_list {
	enum lock_column ids[LOCK_COLUMNS];
};

const struct column *lock_column__get(enum lock_column id);

/* Finds a measure by its name for -k. The error lists them all. */
MUST_CHECK struct error *lock_column__parse(enum lock_column *id, const char *name);

/* Adds those of a list such as "contended,avg_wait". */
MUST_CHECK struct error *lock_column_list__parse(struct lock_column_list *list, const char *names);

/* Does nothing if the list has it already. */
void lock_column_list__add(struct lock_column_list *list, enum lock_column id);

bool lock_column_list__has_holds(const struct lock_column_list *list);
