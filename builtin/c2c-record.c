// SPDX-License-Identifier: GPL-2.0-only
#include "builtin/c2c-record.h"

#include "record/host.h"

static struct error *choose_events(void *context, struct record_settings *settings,
				   event_list *events, struct notes *notes)
{
	const struct c2c_recording *recording = context;
	GUARD(env__exit) struct env host = { 0 };
	const struct memory_request request = { &(struct event_sources){ 0 }, &host,
						recording->memory, settings };

	host__describe_processor(&host);
	return memory_events__choose(events, &request, notes);
}

struct error *c2c_recording__run(struct c2c_recording *recording, struct invocation *invocation)
{
	return recording__run(&recording->recording,
			      (struct event_chooser){ choose_events, recording }, invocation);
}

#define SETTING(member) offsetof(struct c2c_recording, member)

const struct option_row c2c_recording_options[] = {
	OPT_NUMBER('l', "ldlat", SETTING(memory.latency), "CYCLES",
		   "sample only loads that take this long (default: 30)"),
	OPT_FLAG('u', "all-user", SETTING(memory.only_user), "sample user space only"),
	OPT_FLAG('k', "all-kernel", SETTING(memory.only_kernel), "sample the kernel only"),
	OPT_FLAG(0, "timer", SETTING(memory.forces_timer),
		 "sample on a timer, even where the hardware can sample memory"),
	OPT_INCLUDE(SETTING(recording), recording_options),
	OPT_END,
};
