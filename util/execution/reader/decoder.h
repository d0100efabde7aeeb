// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decodes samples into lock events (event.h), with their stacks unwound and interned. This needs no
 * time order, so each worker of a scan has a decoder. It also counts LOCKDEP's requests by itself.
 */
#pragma once

#include "arch/architecture.h"
#include "base/map.h"
#include "execution/reader/tracepoints.h"
#include "hists/input.h"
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
	const struct architecture *narrow, *wide; /* of 32-bit and 64-bit programs; may be NULL */
	bool times_holds;
	bool skips_kernel_stacks;	  /* for its owner to set */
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

/* Returns @consumer with decoders as its workers, which queue lock events. It must start them. */
struct scan_consumer scan_consumer__with_decoders(struct scan_consumer consumer);
