// SPDX-License-Identifier: GPL-2.0-only
#include "builtin/lock-record.h"

#include "record/lock_events.h"

enum {
	LOCK_RING_SIZE = 16 << 20,
	DISTORTING_RATE = 50000, /* at a microsecond or two each, up to a tenth of a CPU */
};

static struct error *choose_events(void *context, struct record_settings *settings,
				   event_list *events, struct notes *notes)
{
	const struct lock_recording *recording = context;
	const struct lock_event_request request = {
		.sources = &(struct event_sources){ 0 },
		.settings = settings,
		.skips_holders = recording->skips_holders,
	};

	settings->usual_ring_size = LOCK_RING_SIZE;
	settings->distorting_rate = DISTORTING_RATE;
	if (!settings->has_compression_level)
		settings->compression_level = 1;
	return lock_events__add(events, &request, notes);
}

struct error *lock_recording__run(struct lock_recording *recording, struct invocation *invocation)
{
	return recording__run(&recording->recording,
			      (struct event_chooser){ choose_events, recording }, invocation);
}

const struct option_row lock_recording_options[] = {
	OPT_FLAG(0, "no-holders", offsetof(struct lock_recording, skips_holders),
		 "don't record who holds the kernel's locks, which costs less"),
	OPT_REFUSED('F', "freq", "every lock event is needed"),
	OPT_REFUSED('c', "count", "every lock event is needed"),
	OPT_INCLUDE(offsetof(struct lock_recording, recording), recording_options),
	OPT_END,
};
