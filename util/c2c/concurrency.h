// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tells from timer samples whether a thread ran while another thread ran on another CPU.
 *
 * A thread that keeps running has a tick of its timer in every period. But a timer that excludes
 * the kernel takes no sample at a tick that falls there, so a gap between samples need not be a
 * sleep. The more ticks go unsampled, the longer a thread still counts as running after a sample.
 */
#pragma once

#include "base/map.h"

enum {
	/* Any other thread will do as a witness, so the latest few threads are enough. */
	REMEMBERED_THREADS = 4,
};

struct sighting {
	u64 time;
	u32 thread, cpu;
};

struct sampled_span {
	u64 first, last;   /* These are the times of the thread's first and latest sample. */
	u64 running_since; /* It seems to have run without a break since the sample at this time. */
};

DEFINE_MAP(span_by_thread, u32, struct sampled_span);

struct concurrency {
	u32 longest_gap; /* A running thread has a sample within this many periods. */
	struct sighting latest[REMEMBERED_THREADS];
	struct span_by_thread spans;
};

/* @sampled_share is the share of the timer's ticks that gave a sample, from 0 to 1. */
void concurrency__init(struct concurrency *concurrency, double sampled_share);
void concurrency__exit(struct concurrency *concurrency);

/* Takes the samples in time order. Returns whether another thread ran beside this one. */
bool concurrency__add(struct concurrency *concurrency, struct sighting now, u64 period_ns);

/* Returns the time from each thread's first sample to its last, summed over the threads. */
u64 concurrency__spanned_ns(const struct concurrency *concurrency);
