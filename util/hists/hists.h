// SPDX-License-Identifier: GPL-2.0-only
/*
 * Samples and their periods, counted by where they fell.
 *
 * The scan counts by integers alone, each thread into a table of its own. The tables are merged and
 * sorted by key, so the result is the same for any number of threads, and each distinct location
 * can then be named once.
 */
#pragma once

#include "base/map.h"
#include "session/sample_filter.h"
#include "session/session.h"

struct hist_key {
	u64 offset; /* as in a location */
	u32 dso_id;
	u32 event;    /* the evsel's index */
	bool is_call; /* the samples fell in what was called here, at the call's last byte */
};

struct hist_count {
	u64 samples, period;
};

struct hist_entry {
	struct hist_key key;
	struct hist_count count;
};

/* All zeros is empty. */
struct hists {
	VECTOR(struct hist_entry) entries; /* ascending by the key's members, dso first */
};

#define AUTO_HISTS GUARD(hists__exit) struct hists

void hists__exit(struct hists *hists);

/*
 * Fills empty @hists with the samples that pass @filter, if any. @with_calls, a sample also counts,
 * once, for each call on its stack.
 */
MUST_CHECK struct error *hists__collect(struct hists *hists, struct session *session,
					const struct sample_filter *filter, bool with_calls);

static inline void hist_count__add(struct hist_count *sum, struct hist_count count)
{
	sum->samples += count.samples;
	sum->period += count.period;
}
