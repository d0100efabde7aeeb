// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the dsos of one recording, numbered from 0. There is one for each path and build id. */
#pragma once

#include "base/map.h"
#include "data/env.h"
#include "symbol/dso.h"

struct dso_key {
	u64 load_address;
	u32 path; /* its id in `paths` */
	u8 build_id[BUILD_ID_MAX];
};

DEFINE_MAP(dso_by_key, struct dso_key, struct dso *);
DEFINE_MAP(build_id_by_path, u32, struct build_id);

struct dso_table {
	struct dso_by_key dsos; /* a dso's position is its id */
	struct interner paths;
	struct build_id_by_path recorded_ids;
	struct symbol_source *source;
};

/* What a recording calls the kernel, before the name of its anchor. */
#define KERNEL_PATH "[kernel.kallsyms]"

void dso_table__init(struct dso_table *table, const struct env *env,
		     const struct symbol_options *options, struct notes *notes);
void dso_table__exit(struct dso_table *table);

/* Returns the id of that dso. A build id that the identity lacks is taken from the recording. */
u32 dso_table__add(struct dso_table *table, struct dso_identity identity);

static inline struct dso *dso_table__dso(const struct dso_table *table, u32 id)
{
	return table->dsos.entries.items[id].value;
}
