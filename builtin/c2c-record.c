// SPDX-License-Identifier: GPL-2.0-only
#include "builtin/c2c-record.h"

#include <unistd.h>

#include "record/registers.h"
#include "record/rig.h"

static struct error *choose_timer(const struct memory_options *memory,
				  struct record_settings *settings, event_list *events)
{
	if (memory->only_kernel)
		return error__usage(
			"-k needs hardware that samples memory, and a timer is in use; drop it");
	if (memory->latency)
		return error__usage(
			"-l needs hardware that samples memory, and a timer is in use; drop it");
	settings->with_cpu = settings->with_data_mappings = true;
	settings->user_registers = registers__all();
	return event_list__parse(events, &(struct event_sources){ 0 }, "cpu-clock:u");
}

static struct error *add_hardware(const struct memory_options *memory, event_list *events)
{
	TRY(memory_events__add(events, &(struct event_sources){ 0 }, memory));
	vector__for_each(event, events)
		event->is_default = true;
	return NULL;
}

/* Opens the hardware's events for this thread, and never starts them. */
static struct error *try_hardware(const struct memory_options *memory)
{
	GUARD(notes__exit) struct notes unheard = NOTES_INIT;
	GUARD(event_list__exit) event_list events = { 0 };
	GUARD(rig__close) struct rig rig = { 0 };
	AUTO_FREE pid_list tids = { 0 };

	TRY(add_hardware(memory, &events));
	vector__push(&tids, getpid());
	return rig__open(&rig, &(struct record_settings){ .tids = "", .ring_pages = 1 }, &events,
			 &tids, &unheard);
}

/* With -k or -l no timer will do, so the user is better served by the refusal itself. */
static bool is_refused(const struct memory_options *memory, struct notes *notes)
{
	struct error *error = memory->only_kernel || memory->latency ? NULL : try_hardware(memory);

	if (!error)
		return false;
	notes__detail(notes, "%s", error->message);
	error__free(error);
	return true;
}

static struct error *choose_events(void *context, struct record_settings *settings,
				   event_list *events, struct notes *notes)
{
	const struct c2c_recording *recording = context;
	const struct memory_options *memory = &recording->memory;

	if (recording->forces_timer && events->count)
		return error__usage("--timer and -e both choose what to sample; give one");
	if (recording->forces_timer)
		return choose_timer(memory, settings, events);
	if (!events->count) {
		TRY(add_hardware(memory, events));

		const char *lack =
			!events->count ? "this machine can't sample loads and stores"
			: is_refused(memory, notes)
				? "the kernel refuses to sample loads and stores (-v says why)"
				: NULL;

		if (lack) {
			event_list__truncate(events, 0);
			TRY(choose_timer(memory, settings, events));
			notes__warn(notes, "%s, so a timer sampled registers instead", lack);
			return NULL;
		}
	}
	settings->with_address = settings->with_weight = settings->with_cpu = true;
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
