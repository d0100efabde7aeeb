// SPDX-License-Identifier: GPL-2.0-only
/*
 * The part of reading locks that needs no order, and so runs on every core: it decodes samples into
 * lock events, unwinds and interns their stacks, and counts LOCKDEP's requests.
 */
#pragma once

#include "base/map.h"
#include "lock/tracepoints.h"
#include "session/scan.h"
#include "session/unwinder.h"

struct request_key {
	u64 address;
	u64 task;
};

struct requests {
	const struct interned *name;
	u64 count;
};

DEFINE_MAP(requests_by_lock, struct request_key, struct requests);

struct distiller {
	const struct lock_tracepoints *tracepoints;
	bool times_holds;
	struct interner blobs;		  /* its events point here */
	struct requests_by_lock requests; /* under the name that the address had last */
	VECTOR(struct requests_by_lock_entry) renamed; /* under those that it had before */
	u64 damaged;
	struct unwinder *unwinder;
	struct resolver resolver;
};

/* @distiller starts as zeros. */
void distiller__init(struct distiller *distiller, const struct lock_tracepoints *tracepoints,
		     const struct machine *machine, bool times_holds);
void distiller__exit(struct distiller *distiller);

/* The first stage of the scan. Its items are lock events. */
void distiller__distil(void *state, const struct sample *sample, struct digest *digest);
