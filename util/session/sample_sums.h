// SPDX-License-Identifier: GPL-2.0-only
/*
 * A report that only counts samples by thread and instruction need not read them a second time. The
 * first pass adds up those of each segment by their raw address, before any mapping is known.
 *
 * A sum stands for its samples if its thread kept its name, and its address its mapping, from the
 * first of them to the last. A segment with a sum for which that fails is read again.
 */
#pragma once

#include "base/map.h"
#include "data/sample.h"
#include "session/resolver.h"

struct sum_key {
	u64 ip;
	u64 thread;	    /* the process's id, and the thread's */
	u64 event_and_mode; /* the event's index, and the lowest byte for the CPU's mode */
};

struct sample_sum {
	u64 samples, period;
	u64 first_time, last_time;
};

DEFINE_MAP(sample_sums, struct sum_key, struct sample_sum);

enum {
	MOST_SUMS_IN_SEGMENT = 8192, /* beyond that, reading the samples again is as fast */
	MOST_SUMS = 200000,	     /* in a recording, so that memory does not grow with it */
};

/* Returns false if the segment's samples can't be summed, and must be read again. */
static inline bool sample_sums__add(struct sample_sums *sums, const struct sample *sample)
{
	const struct stamp *stamp = &sample->stamp;
	struct sample_sum *sum = sample_sums__at(
		sums, (struct sum_key){ sample->ip, (u64)stamp->pid << 32 | stamp->tid,
					(u64)stamp->evsel->index << 8 | stamp->cpumode });
	u64 time = resolver__time(stamp->time);

	sum->first_time = sum->samples ? MIN(sum->first_time, time) : time;
	sum->last_time = MAX(sum->last_time, time);
	sum->samples++;
	sum->period += sample->period;
	return map__count(sums) <= MOST_SUMS_IN_SEGMENT &&
	       !evsel__samples(stamp->evsel, PERF_SAMPLE_READ);
}

/* The stamp of the first sample in a sum, without its CPU. */
struct stamp sample_sum__stamp(const struct sample_sums_entry *sum, const struct evlist *evlist);

/* Whether every sum stands for its samples. */
bool sample_sums__are_exact(const struct sample_sums *sums, const struct evlist *evlist,
			    struct resolver *resolver);
