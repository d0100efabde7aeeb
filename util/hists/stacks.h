// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts the samples of every event by their whole stack, which is what `report` shows. The key's
 * tag is the event's index. Its subject holds the sample's own instruction, and its CPU.
 */
#pragma once

#include "hists/hists.h"
#include "hists/input.h"
#include "session/scan.h"

struct stack_request {
	size_t most_frames; /* with 0, every key's stack is NULL */
	bool by_cpu;	    /* else every key's CPU is 0 */
};

/*
 * Has @scan add to @hists the samples that pass the input's filters by time and by CPU. The filters
 * by thread are left to the caller, since percentages are of all threads.
 */
void hists__subscribe_to_samples(struct hists *hists, struct analysis_input *input,
				 struct stack_request request, struct scan *scan);

/* Returns the id of the frame of the instruction at which the samples fell. */
static inline u32 sample_key__frame_id(const struct hist_key *key)
{
	return (u32)key->subject;
}

static inline u32 sample_key__cpu(const struct hist_key *key)
{
	return (u32)(key->subject >> 32);
}
