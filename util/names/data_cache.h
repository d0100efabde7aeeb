// SPDX-License-Identifier: GPL-2.0-only
/*
 * Caches what the namer has read about a recording's data: the static variables of each binary, and
 * the types that registers point at in each function. names/data.c and names/locks.c share it.
 */
#pragma once

#include "code/pointer_flow.h"
#include "names/data.h"

/* One byte of a static variable. */
struct static_variable {
	const char *name;
	u64 offset, size;      /* of the byte, and of the whole variable */
	struct data_path path; /* from the variable to that byte; empty without DWARF */
};

DEFINE_MAP(flows_by_function, struct location, struct pointer_flow *);
DEFINE_MAP(data_by_code, struct location, struct data_name);

struct data_cache {
	const struct machine *machine;
	struct statics *statics;	/* by dso */
	struct flows_by_function flows; /* by link address, not by offset */
	struct data_by_code accessed;	/* each name is as if the accessed address were 0 */
};

struct data_cache *data_cache__new(const struct machine *machine);
void data_cache__delete(struct data_cache *cache);

/*
 * Finds the static variable at a run-time @address, even if only the mappings of code were
 * recorded. The path ends at the first step for which @is_goal holds, as in data_path__find().
 */
bool data_cache__find_variable(struct data_cache *cache, const struct address_space *space,
			       u64 address, u64 time, data_goal *is_goal,
			       struct static_variable *variable);

/* The same, for an address as the linker gave it. */
bool data_cache__variable_at(struct data_cache *cache, u32 dso_id, u64 link_address,
			     data_goal *is_goal, struct static_variable *variable);

/* Returns the analysis of the function that holds @code, or NULL if that can't be analysed. */
struct pointer_flow *data_cache__pointer_flow(struct data_cache *cache, struct location code);
