// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decodes a sample's *data source* into the counters of counts.h. The data source is a bit field in
 * which the hardware says what the access was and where it found its data. A recording has few
 * distinct ones, so a scan decodes each only once.
 */
#pragma once

#include "base/map.h"
#include "c2c/options.h"
#include "data/sample.h"

/* The mean that a load's latency belongs to. */
enum c2c_latency {
	C2C_LATENCY_NONE,
	C2C_LATENCY_REMOTE_HITM,
	C2C_LATENCY_LOCAL_HITM,
	C2C_LATENCY_REMOTE_PEER,
	C2C_LATENCY_LOCAL_PEER,
	C2C_LATENCY_LOAD,
	C2C_LATENCIES,
};

enum {
	C2C_SOURCE_COUNTERS = 32
};

struct c2c_source {
	u8 counters[C2C_SOURCE_COUNTERS]; /* to add one to; one may stand here twice */
	u8 counter_count;
	u8 ranked[C2C_DISPLAYS]; /* what it adds to the counter of each display */
	u8 cost;		 /* what it adds to HITMs and peer snoops */
	bool is_store;
	bool reads, writes, is_atomic;
	bool is_access; /* a load or a store, with an address */
	enum c2c_latency latency;
};

/* Decoding reads the fields from operation to lock and from level number to hops, and our bit. */
#define C2C_SOURCE_FIELDS                     \
	(((1ULL << PERF_MEM_TLB_SHIFT) - 1) | \
	 ((8ULL << PERF_MEM_HOPS_SHIFT) - (1ULL << PERF_MEM_LVLNUM_SHIFT)))
#define C2C_SOURCE_HAS_ADDRESS (1ULL << 63)

/* Returns the bits that decide how @sample is counted, for c2c_source__decode(). */
static inline u64 c2c_source__key(const struct sample *sample)
{
	if (unlikely(!evsel__samples(sample->stamp.evsel, PERF_SAMPLE_DATA_SRC)))
		return 0;
	return (sample->data_source & C2C_SOURCE_FIELDS) |
	       (sample->addr ? C2C_SOURCE_HAS_ADDRESS : 0);
}

struct c2c_source c2c_source__decode(u64 key);

static inline void c2c_source__count(const struct c2c_source *source, u64 samples,
				     struct c2c_counts *counts)
{
	for (size_t i = 0; i < source->counter_count; i++)
		counts->of[source->counters[i]] += samples;
}

/* Samples are counted by source, and added to the counters only when the scan has ended. */
struct c2c_tally {
	struct c2c_source source;
	u64 samples;
	u64 on_shared_lines;
};

DEFINE_MAP(c2c_tallies, u64, struct c2c_tally);

/* Counts @sample, and returns the tally of its source. */
static inline struct c2c_tally *c2c_tallies__add(struct c2c_tallies *tallies,
						 const struct sample *sample)
{
	u64 key = c2c_source__key(sample);
	struct c2c_tally *tally = c2c_tallies__at(tallies, key);

	if (unlikely(!tally->samples++))
		tally->source = c2c_source__decode(key);
	return tally;
}
