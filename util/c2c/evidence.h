// SPDX-License-Identifier: GPL-2.0-only
/*
 * Holds the evidence that findings are drawn from: which threads used which bytes, and when
 * (usage.h). timer_scan.h collects it from timer samples, and c2c.h from hardware samples.
 *
 * The uses, the line samples and the barrier stalls are those of one stretch of time (conflicts.h).
 * Everything else is of the whole recording.
 */
#pragma once

#include "c2c/counts.h"
#include "c2c/coverage.h"
#include "c2c/heap.h"
#include "c2c/usage.h"
#include "hists/input.h"

enum {
	USUAL_PERIOD_NS = 250000,
	MOST_PENDING_STORES = 3,
};

#define NO_USE UINT32_MAX

/* A stall at an atomic instruction or a fence. The numbers are positions in `uses`, or NO_USE. */
struct barrier_stall {
	u32 atomic;
	u32 stores[MOST_PENDING_STORES]; /* that it waited for, on other lines; the latest first */
};

DEFINE_MAP(barrier_stalls, struct barrier_stall, u64);

struct timer_totals {
	u64 samples;
	u64 with_address; /* that blame an access */
	u64 interleaved;  /* that follow another thread's on the same CPU */
	u64 cpu_changes;  /* that follow one on another CPU, or on an unknown one */
	u64 parallel;	  /* that were taken while another thread ran on another CPU */
};

struct evidence {
	struct analysis_input *input;
	u64 line_size;
	bool keeps_stacks; /* whole ones, and not just USE_FRAMES */

	u64 total_cost;	   /* all HITMs; or all timer samples, also those missed in the kernel */
	u64 untested_cost; /* This counts the HITMs on lines that could not be classified. */
	u64 samples;
	u64 period_ns; /* between one CPU's samples */
	struct coverage coverage;
	struct uses uses;
	line_sample_list line_samples; /* in time order */
	struct heap heap;

	bool is_timed; /* and then: */
	struct timer_totals timer;
	struct barrier_stalls barrier_stalls;
};

/* Fills in the cost and the coverage from the @totals of hardware samples, once classified. */
void evidence__count_hardware(struct evidence *evidence, const struct c2c_counts *totals);

/* Puts the line samples in an order of time that does not depend on the order they came in. */
void evidence__sort_line_samples(struct evidence *evidence);

/* Forgets what belongs to the present stretch. */
void evidence__end_stretch(struct evidence *evidence);

void evidence__exit(struct evidence *evidence);

static inline size_t evidence__stack_depth(const struct evidence *evidence)
{
	return evidence->keeps_stacks ? SIZE_MAX : USE_FRAMES;
}
