// SPDX-License-Identifier: GPL-2.0-only
/*
 * The part of reading locks that needs no order, and so runs on every core: it decodes samples into
 * lock events, unwinds and interns tnext_owner stacks, and counts LOCKDEP's requests.
 */
#pragma once

#include "base/map.h"
#include "hists/input.h"
#include "lock/tracepoints.h"
#include "session/scan.h"
#include "stack/walker.h"

struct request_key {
	u64 address;
	u64 task;
};

struct requests {
	const struct interned *name;
	u64 count;
};

DEFINE_MAP(requests_by_lock, struct request_key, struct requests);

struct lock_decoder {
	const struct lock_tracepoints *tracepoints;
	bool times_holds;
	struct interner blobs;		  /* its events point here */
	struct requests_by_lock requests; /* under the name that the address had last */
	VECTOR(struct requests_by_lock_entry) renamed; /* under those that it had before */
	u64 damaged;
	const struct sample_filter *filter;
	struct stack_walker *walker;
};

/* @decoder starts as zeros. */
void lock_decoder__init(struct lock_decoder *decoder, const struct lock_tracepoints *tracepoints,
			struct analysis_input *input, struct resolver *resolver, bool times_holds);
void lock_decoder__exit(struct lock_decoder *decoder);

/* The first stage of the scan. Its items are lock events. */
void lock_decoder__visit(void *state, const struct sample *sample, struct scan_thread *thread);
