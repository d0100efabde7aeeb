// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts samples by the instruction at which they fell, which is what `annotate` shows. It can also
 * count, for each call instruction, the samples that fell in what it called.
 */
#pragma once

#include "hists/hists.h"
#include "hists/input.h"
#include "session/scan.h"

struct address_key {
	u64 offset; /* as in a location */
	u32 dso_id;
	u32 event;    /* the evsel's index */
	bool is_call; /* the samples fell in what was called here, at the call's last byte */
};

struct address_entry {
	struct address_key key;
	struct hist_count count;
};

/* All zeros is empty. */
struct address_hists {
	VECTOR(struct address_entry) entries; /* ascending by the key's members, dso first */
};

#define AUTO_ADDRESS_HISTS GUARD(address_hists__exit) struct address_hists

void address_hists__exit(struct address_hists *hists);

/*
 * Has @scan fill empty @hists with the samples that pass the input's filter. @with_calls, a sample
 * also counts, once, for each call on its stack.
 */
void address_hists__subscribe(struct address_hists *hists, struct analysis_input *input,
			      bool with_calls, struct scan *scan);

/* The same, in a scan of its own. */
MUST_CHECK struct error *address_hists__collect(struct address_hists *hists,
						struct analysis_input *input, bool with_calls);
