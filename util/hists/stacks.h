// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts the samples of every event by their whole stack, which is what `report` shows. The key's
 * tag is the event's index. Its subject holds the sample's own instruction, and its *class*: a
 * number for whatever else the caller tells samples apart by, such as their CPU.
 */
#pragma once

#include "hists/hists.h"
#include "hists/input.h"
#include "session/scan.h"

/* Each worker of the scan starts its own, and finishes it. */
struct sample_classifier {
	void *context;
	void *(*start)(void *context, struct scan_thread *thread);
	u32 (*classify)(void *worker, const struct sample *sample);
	void (*finish)(void *worker);
};

struct stack_request {
	size_t most_frames;		     /* with 0, every key's stack is NULL */
	struct sample_classifier classifier; /* if all zeros, every key's class is 0 */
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

static inline u32 sample_key__class(const struct hist_key *key)
{
	return (u32)(key->subject >> 32);
}
