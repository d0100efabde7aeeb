// SPDX-License-Identifier: GPL-2.0-only
/* Finds the static variable at a run-time address, even if only code's mappings were recorded. */
#pragma once

#include "session/machine.h"
#include "symbol/statics.h"

/* What has been read of the variables of a machine's dsos. */
struct static_data {
	const struct machine *machine;
	struct statics *statics; /* by dso */
};

/* A byte of a variable. */
struct static_variable {
	const char *name;
	u64 offset, size;      /* of the byte, and of the whole */
	struct data_path path; /* empty without DWARF */
};

void static_data__init(struct static_data *data, const struct machine *machine);
void static_data__exit(struct static_data *data);

struct statics *static_data__of(struct static_data *data, u32 dso_id);

/* False if no symbol holds @link_address. The path ends as in data_path__find(). */
bool static_data__find(struct static_data *data, u32 dso_id, u64 link_address, data_goal *is_goal,
		       struct static_variable *variable);

/* The mapping of the code of the dso that holds @address, or NULL. It may load dsos. */
const struct mapping *static_data__locate(const struct address_space *space, u64 address, u64 time,
					  u64 *link_address);
