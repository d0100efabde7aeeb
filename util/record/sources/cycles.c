// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/cycles.h"

static struct error *add_events(void *state UNUSED, event_list *events,
				const struct record_settings *settings UNUSED,
				struct notes *notes UNUSED)
{
	if (events->count)
		return NULL;
	return event_list__parse(events, &(struct event_sources){ 0 }, "cycles:P");
}

struct record_source cycles_source(void)
{
	return (struct record_source){ .add_events = add_events };
}
