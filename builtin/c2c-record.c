// SPDX-License-Identifier: GPL-2.0-only
#include "builtin/c2c-record.h"

#include "record/registers.h"

static struct error *choose_timer(const struct memory_options *memory,
				  struct record_settings *settings, event_list *events)
{
	if (memory->only_kernel)
		return error__usage("a timer finds sharing in user space only; drop -k");
	if (memory->latency)
		return error__usage("a timer can't choose loads by their latency; drop -l");
	settings->with_cpu = settings->with_data_mappings = true;
	settings->user_registers = registers__all();
	return event_list__parse(events, &(struct event_sources){ 0 }, "cpu-clock:u");
}

static struct error *choose_events(void *context, struct record_settings *settings,
				   event_list *events, struct notes *notes)
{
	const struct c2c_recording *recording = context;

	if (recording->forces_timer && events->count)
		return error__usage("--timer and -e both choose what to sample; give one");
	if (recording->forces_timer)
		return choose_timer(&recording->memory, settings, events);
	if (!events->count) {
		TRY(memory_events__add(events, &(struct event_sources){ 0 }, &recording->memory));
		vector__for_each(event, events)
			event->is_default = true;
	}
	if (events->count) {
		settings->with_address = settings->with_weight = settings->with_cpu = true;
		return NULL;
	}
	TRY(choose_timer(&recording->memory, settings, events));
	notes__warn(notes,
		    "this machine can't sample loads and stores; sampling on a timer instead");
	return NULL;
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
	OPT_FLAG(0, "timer", SETTING(forces_timer),
		 "sample on a timer, even where the hardware can sample memory"),
	OPT_INCLUDE(SETTING(recording), recording_options),
	OPT_END,
};
