// SPDX-License-Identifier: GPL-2.0-only
/*
 * Chooses the fields that `script` prints for each event. Each type of event has defaults, which -F
 * changes.
 */
#pragma once

#include "data/perf_data.h"

enum script_field {
	FIELD_COMM = 1 << 0,
	FIELD_PID = 1 << 1,
	FIELD_TID = 1 << 2,
	FIELD_CPU = 1 << 3,
	FIELD_TIME = 1 << 4,
	FIELD_PERIOD = 1 << 5,
	FIELD_EVENT = 1 << 6,
	FIELD_TRACE = 1 << 7,
	FIELD_ADDR = 1 << 8,
	FIELD_DATA_SOURCE = 1 << 9,
	FIELD_WEIGHT = 1 << 10,
	FIELD_INSTRUCTION_LATENCY = 1 << 11,
	FIELD_RETIRE_LATENCY = 1 << 12,
	FIELD_IP = 1 << 13,
	FIELD_SYMBOL = 1 << 14,
	FIELD_SYMBOL_OFFSET = 1 << 15,
	FIELD_DSO = 1 << 16,
	FIELD_PHYSICAL_ADDRESS = 1 << 17,
	FIELD_DATA_PAGE_SIZE = 1 << 18,
	FIELD_CODE_PAGE_SIZE = 1 << 19,
	FIELD_SOURCE_LINE = 1 << 20,
	FIELD_INTERRUPT_REGISTERS = 1 << 21,
	FIELD_USER_REGISTERS = 1 << 22,
	FIELD_BRANCHES = 1 << 23,
	FIELD_BRANCH_SYMBOLS = 1 << 24,
	FIELD_BRANCH_OFFSETS = 1 << 25,
	FIELD_CGROUP = 1 << 26,

	FIELDS_OF_TEXT_ALONE = FIELD_INTERRUPT_REGISTERS | FIELD_USER_REGISTERS | FIELD_BRANCHES |
			       FIELD_BRANCH_SYMBOLS | FIELD_BRANCH_OFFSETS | FIELD_CGROUP,
};

/* All zeros are the defaults. */
struct field_choices {
	struct field_choice {
		u32 added, removed;
		bool drops_defaults;
	} by_type[PERF_TYPE_MAX + 1]; /* the last is for all other PMUs */
};

/* Applies one -F: "[TYPE:]FIELD,..." or "[TYPE:]+FIELD,-FIELD,...". */
MUST_CHECK struct error *field_choices__parse(struct field_choices *choices, const char *text);

/*
 * Stores the fields of each event, by its index, leaving out those that it does not sample.
 * Fails if a field was asked for that no event samples.
 */
MUST_CHECK struct error *field_choices__apply(const struct field_choices *choices,
					      const struct perf_data *data, u32 *fields);
