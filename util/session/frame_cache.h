// SPDX-License-Identifier: GPL-2.0-only
/* What source_stack.c has worked out so far. The machine owns it, as it points into the dsos. */
#pragma once

#include "base/interner.h"
#include "base/map.h"
#include "session/source_stack.h"
#include "symbol/file_names.h"

/* Without a callee, the frames of an instruction; with one, those between a call and it. */
struct frame_key {
	struct dso *dso, *callee_dso;
	u64 address, callee_address;
};

struct frame_run {
	size_t first, count;
	const char *callee_name; /* as the caller knows it, or NULL */
};

DEFINE_MAP(frame_runs, struct frame_key, struct frame_run);

/* All zeros is an empty cache. */
struct frame_cache {
	struct frame_runs runs;
	source_stack frames;
	struct interner names;
	struct file_names files;
};

static inline void frame_cache__exit(struct frame_cache *cache)
{
	frame_runs__exit(&cache->runs);
	vector__exit(&cache->frames);
	interner__exit(&cache->names);
	file_names__exit(&cache->files);
}
