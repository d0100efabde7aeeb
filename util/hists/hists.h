// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts anything by the stack and the thread that it happened in: samples for `report`, accesses
 * for `c2c`, waits for `lock`. "Hists" is upstream's word for such tables.
 *
 * A key holds only integers and an interned stack, so counting looks up no names. Each worker of a
 * scan counts into a table of its own, and those are merged afterwards. The counts are then the
 * same for any number of threads, but the order of the entries is not.
 */
#pragma once

#include "stack/table.h"

struct hist_key {
	const struct stack *stack; /* NULL if there is none */
	u64 subject;		   /* what was counted, such as a lock or a cache line */
	u32 task;
	u32 tag; /* which kind of count it is, such as the event's index */
};

struct hist_count {
	u64 samples;
	u64 period; /* the sum of their weights, such as cycles or nanoseconds */
};

/* All zeros is empty. */
DEFINE_MAP(hists, struct hist_key, struct hist_count);

#define AUTO_HISTS GUARD(hists__exit) struct hists

static inline void hist_count__add(struct hist_count *sum, struct hist_count count)
{
	sum->samples += count.samples;
	sum->period += count.period;
}

static inline void hists__add(struct hists *hists, struct hist_key key, struct hist_count count)
{
	hist_count__add(hists__at(hists, key), count);
}
