// SPDX-License-Identifier: GPL-2.0-only
/*
 * Joins deferred call chains to their samples. The kernel can put off walking the user-space stack
 * until the task returns to user space. The sample's chain then ends in a cookie, and a later
 * record has the frames, possibly in another ring.
 *
 * Those records are collected before any scan, so that a scan can read samples in any order. Each
 * distinct chain is kept once, and each cookie costs a map entry.
 */
#pragma once

#include "base/interner.h"
#include "data/perf_data.h"
#include "data/sample.h"

#define CONTEXT_USER_DEFERRED ((u64)-640)

struct deferral {
	u64 cookie, tid;
};

DEFINE_MAP(chain_by_deferral, struct deferral, const struct interned *);

/* All zeros has none. */
struct deferred_chains {
	struct chain_by_deferral by_deferral;
	struct interner chains;
};

typedef VECTOR(u64) chain_buffer;

/* Makes a pass over the records, and warns in @notes of those that are damaged. */
MUST_CHECK struct error *deferred_chains__read(struct deferred_chains *deferred,
					       const struct perf_data *data, struct notes *notes);
void deferred_chains__exit(struct deferred_chains *deferred);

static inline bool sample__is_deferred(const struct sample *sample)
{
	const struct sample_words *chain = &sample->callchain;

	return chain->count >= 2 && chain->words[chain->count - 2] == CONTEXT_USER_DEFERRED;
}

/* Moves a deferred sample's chain to @buffer, with the frames, if they came, for its cookie. */
void deferred_chains__join(const struct deferred_chains *deferred, struct sample *sample,
			   chain_buffer *buffer);
