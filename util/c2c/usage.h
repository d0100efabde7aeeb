// SPDX-License-Identifier: GPL-2.0-only
/*
 * Defines what is kept of memory accesses. Hardware samples and timer samples both become these.
 *
 * A *use* sums up what one instruction, in one thread, did to the same bytes of one cache line. It
 * carries the cost. A *line sample* is what one sample did to one line, with its time and its CPU.
 * Verdicts come from those.
 */
#pragma once

#include "base/map.h"
#include "c2c/memory.h"
#include "stack/table.h"

enum {
	LARGEST_LINE = 128,
	USE_FRAMES = 12, /* enough to leave the wrappers of an unoptimized standard library */
};

/* A bit for each byte of a line. */
typedef unsigned __int128 byte_set;

#define ALL_BYTES (~(byte_set)0)

/* An access of unknown size has a @size of 0, and counts as one byte. */
static inline byte_set byte_set__of(u16 offset, u16 size)
{
	return (ALL_BYTES >> (LARGEST_LINE - MIN(MAX(size, 1), LARGEST_LINE)))
	       << offset % LARGEST_LINE;
}

struct use_key {
	const struct stack *stack; /* that starts at the instruction, or NULL without callers */
	u64 code_offset;	   /* with `dso_id`, the instruction */
	u32 dso_id;
	u32 line; /* any number that stands for one line of memory */
	u32 task;
	u16 offset; /* in the line */
	u16 size;   /* 0 if unknown */
};

static inline struct location use_key__code(const struct use_key *key)
{
	return (struct location){ key->code_offset, key->dso_id };
}

struct use {
	u64 address, time; /* of its earliest sample */
	u64 last_time;
	u64 observations; /* samples that showed the access */
	u64 writes;	  /* those in which it writes; an atomic does */
	u64 cost;	  /* timer samples that it is blamed for, or HITMs */
	u64 stalls;	  /* the part of that which is evidence that it made the thread wait */
	u64 late_stalls;  /* the part of those that showed at a later barrier */
	bool reads, is_atomic;
};

DEFINE_MAP(uses, struct use_key, struct use);

static inline void use__add(struct use *sum, const struct use *part)
{
	if (!sum->observations || part->time < sum->time ||
	    (part->time == sum->time && part->address < sum->address)) {
		sum->address = part->address;
		sum->time = part->time;
	}
	sum->last_time = MAX(sum->last_time, MAX(part->time, part->last_time));
	sum->observations += part->observations;
	sum->writes += part->writes;
	sum->cost += part->cost;
	sum->stalls += part->stalls;
	sum->late_stalls += part->late_stalls;
	sum->reads |= part->reads;
	sum->is_atomic |= part->is_atomic;
}

struct line_sample {
	byte_set used, written;
	u64 time;
	u64 line;
	u32 thread, cpu;
	bool is_parallel; /* another thread ran on another CPU at the time */
	bool has_cost;
	bool is_repeated; /* a short loop makes this very access again and again */
};

typedef VECTOR(struct line_sample) line_sample_list;

/* Whether the samples are of different threads on different CPUs. */
static inline bool line_samples__are_apart(const struct line_sample *a, const struct line_sample *b)
{
	return a->thread != b->thread && (a->cpu != b->cpu || a->cpu == ID_UNKNOWN);
}

/* The latest samples of the last two threads, of which one is another than any given thread. */
struct latest_samples {
	const struct line_sample *last, *other;
};

static inline void latest_samples__add(struct latest_samples *latest,
				       const struct line_sample *sample)
{
	if (latest->last && latest->last->thread != sample->thread)
		latest->other = latest->last;
	latest->last = sample;
}

/* Returns the latest sample of another thread on another CPU than that of @sample, or NULL. */
static inline const struct line_sample *
latest_samples__of_other_cpu(const struct latest_samples *latest, const struct line_sample *sample)
{
	if (latest->last && line_samples__are_apart(latest->last, sample))
		return latest->last;
	return latest->other && line_samples__are_apart(latest->other, sample) ? latest->other
									       : NULL;
}
