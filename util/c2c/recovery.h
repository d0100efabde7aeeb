// SPDX-License-Identifier: GPL-2.0-only
/*
 * Recovers the memory that a thread was using from a timer sample's registers.
 *
 * The timer lands just after the instruction that stalled, so that one is *blamed* for the sample.
 * The other accesses of the same straight run of code are no evidence of cost, but do show which
 * bytes the thread uses. An address that can't be worked out for certain is left out, and so is the
 * thread's own frame. Samples must come in time order, from one thread, which may question dsos.
 */
#pragma once

#include "c2c/coverage.h"
#include "data/sample.h"
#include "session/resolver.h"

struct access {
	u64 address;
	struct location code; /* of its instruction */
	u16 size;
	bool reads, writes, is_atomic;
	bool is_blamed;	  /* at most one of a sample's is */
	bool has_stalled; /* it is blamed, and ran just before the sample rather than being next */
};

enum {
	MOST_ACCESSES = 16
};

struct recovery;

struct recovery *recovery__new(const struct machine *machine, struct notes *notes);
void recovery__delete(struct recovery *recovery);

/* @code is where @task was, which is @ip in its own addresses. Returns the number of accesses. */
size_t recovery__accesses(struct recovery *recovery, const struct task *task, struct location code,
			  u64 ip, const struct sample_registers *registers,
			  struct access accesses[static MOST_ACCESSES]);

/* What became of the last sample: SAMPLE_EXAMINED, or why not. */
enum sample_fate recovery__last_fate(const struct recovery *recovery);
