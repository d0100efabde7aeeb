// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/event_switch.h"

#include <string.h>

#include "data/side_band.h"
#include "record/clock.h"
#include "record/reopening.h"

enum {
	/* A new thread copies its parent's events about this long before its fork is recorded. */
	FORK_DURATION_NS = 200000
};

void event_switch__init(struct event_switch *switcher, const event_list *events)
{
	switcher->events = events;
	switcher->states = xcalloc(events->count, sizeof(*switcher->states));
	vector__for_each(event, events) {
		if (event->throttles & THROTTLE_SPINLOCKS && !switcher->wait_begins)
			switcher->wait_begins = event;
		if (event->throttles && !strcmp(event->name, "sched:sched_switch"))
			switcher->sleep_begins = event;
		if (event->throttles & THROTTLE_WAKE_UPS)
			switcher->wake_ups = event;
	}
}

void event_switch__exit(struct event_switch *switcher)
{
	free(switcher->states);
	vector__exit(&switcher->reopened_for);
}

void event_switch__see_record(struct event_switch *switcher, const struct record *record,
			      const struct stamp *stamp)
{
	struct switched_event *state = &switcher->states[stamp->evsel->index];
	struct task_record fork;

	if (record->type == PERF_RECORD_SAMPLE && state->is_off && stamp->time > state->off_since &&
	    switcher->events->items[stamp->evsel->index].throttles & THROTTLE_THREAD_STARTS)
		state->ignores_disabling = true;

	/* A thread that started during the reopening may or may not have inherited the events. */
	if (record->type == PERF_RECORD_FORK && switcher->reopened_time &&
	    stamp->time < switcher->reopened_time + FORK_DURATION_NS &&
	    task_record__decode(&fork, record) &&
	    !pid_list__has(&switcher->reopened_for, (pid_t)fork.tid))
		switcher->is_incomplete = true;
}

bool event_switch__is_set(const struct event_switch *switcher, unsigned int reasons)
{
	for (size_t i = 0; i < switcher->events->count; i++) {
		const struct switched_event *state = &switcher->states[i];

		if (state->is_off && state->ignores_disabling && !state->is_closed)
			return false;
	}
	return reasons == switcher->reasons;
}

static void list_threads(const struct source_context *context, pid_list *tids)
{
	AUTO_FREE pid_list processes = { 0 };

	tids->count = 0;
	if (!record_settings__inherits(context->settings)) {
		vector__for_each(tid, context->threads)
			vector__push(tids, *tid);
		return;
	}
	recorded_threads__add_processes(context->recorded, &processes);
	vector__for_each(pid, &processes)
		procfs__add_threads(tids, *pid);
	pid_list__keep_distinct(tids);
}

static void switch_off(struct switched_event *state, const struct source_context *context,
		       u32 index, bool closes)
{
	if (!state->is_off) {
		open_events__switch(context->events, index, false);
		state->off_since = clock__read(SHARED_CLOCK);
	}
	if (closes && !state->is_closed)
		open_events__suspend(context->events, index);
	state->is_off = true;
	state->is_closed |= closes;
}

static void reopen_events(struct event_switch *switcher, const struct source_context *context,
			  unsigned int reasons)
{
	bool has_list = false;

	for (u32 i = 0; i < switcher->events->count; i++) {
		if (!switcher->states[i].is_closed ||
		    switcher->events->items[i].throttles & reasons)
			continue;
		if (!has_list)
			list_threads(context, &switcher->reopened_for);
		has_list = true;

		struct error *error =
			open_events__resume(context->events, i, &switcher->reopened_for);

		if (error)
			notes__warn(context->notes, "some waits have no stacks: %s",
				    error->message);
		switcher->states[i].is_closed = error;
		switcher->is_incomplete |= switcher->states[i].is_closed;
		error__free(error);
	}
	if (has_list && record_settings__inherits(context->settings))
		switcher->reopened_time = clock__read(SHARED_CLOCK);
}

static void mark(const struct event_switch *switcher, const struct source_context *context,
		 const struct event *event, u32 type)
{
	if (!event)
		return;

	const struct open_event *opened = &context->events->items[event - switcher->events->items];

	synthesizer__throttle(context->output, type,
			      (struct made_stamp){ &event->attr, opened->listed_ids.items[0],
						   .time = clock__read(SHARED_CLOCK) });
}

/* Marks the pauses that hold for @reasons, but not for @others. */
static void mark_difference(const struct event_switch *switcher,
			    const struct source_context *context, unsigned int reasons,
			    unsigned int others, u32 type)
{
	if (reasons__pause_contention(reasons) && !reasons__pause_contention(others))
		mark(switcher, context, switcher->wait_begins, type);
	if (reasons & ~others & THROTTLE_THREAD_STARTS)
		mark(switcher, context, switcher->sleep_begins, type);
	if (switcher->wake_ups && reasons & switcher->wake_ups->throttles &&
	    !(others & switcher->wake_ups->throttles) &&
	    !(type == PERF_RECORD_UNTHROTTLE &&
	      switcher->states[switcher->wake_ups - switcher->events->items].is_closed))
		mark(switcher, context, switcher->wake_ups, type);
}

/* The end of a wait goes on before its beginning and off after it, so that no wait stays open. */
void event_switch__set(struct event_switch *switcher, const struct source_context *context,
		       unsigned int reasons)
{
	const struct event *events = switcher->events->items;
	struct switched_event *states = switcher->states;
	u32 count = (u32)switcher->events->count;

	mark_difference(switcher, context, reasons, switcher->reasons, PERF_RECORD_THROTTLE);
	for (u32 i = 0; i < count; i++) {
		unsigned int own = events[i].throttles & reasons;

		if (own)
			switch_off(&states[i], context, i,
				   own & THROTTLE_THREAD_STARTS || states[i].ignores_disabling);
	}
	switcher->is_incomplete &= !(reasons & THROTTLE_THREAD_STARTS);
	reopen_events(switcher, context, reasons);
	for (u32 i = count; i--;) {
		if (states[i].is_off && !states[i].is_closed && !(events[i].throttles & reasons)) {
			open_events__switch(context->events, i, true);
			states[i].is_off = false;
		}
	}
	mark_difference(switcher, context, switcher->reasons, reasons, PERF_RECORD_UNTHROTTLE);
	switcher->reasons = reasons;
}
