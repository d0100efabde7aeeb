// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns the cumulative counters of leader sampling into periods.
 *
 * A counter belongs to one ring, so its values stand in the file in order. One pass in that order
 * gives each chunk a baseline, the values from which its counters start; after it, chunks can be
 * read in any order.
 */
#pragma once

#include "base/map.h"
#include "data/sample.h"

typedef void sample_visitor(void *context, const struct sample *sample);

struct counter_key {
	u64 id;
	u32 position; /* in its group */
	u32 tid;      /* an inherited event counts each thread apart */
};

struct counter_value {
	u64 value;
	const struct counter_baseline *tracked_for; /* the last baseline that got this counter */
};

DEFINE_MAP(counter_values, struct counter_key, struct counter_value);

struct counter_baseline {
	VECTOR(struct counter_values_entry) values;
};

/*
 * Call this for each sample in file order. It advances @latest, and adds to the chunk's @baseline.
 */
void counters__track(struct counter_values *latest, const struct sample *sample,
		     struct counter_baseline *baseline);

/* Sets @latest to the start of a chunk. */
void counters__rewind(struct counter_values *latest, const struct counter_baseline *baseline);

/* Visits @sample once for each counter that has advanced, changing it to be that counter's. */
void counters__visit(struct counter_values *latest, const struct evlist *evlist,
		     struct sample *sample, sample_visitor *visit, void *context);
