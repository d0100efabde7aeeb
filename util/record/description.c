// SPDX-License-Identifier: GPL-2.0-only
#include "record/description.h"

#include "data/evlist.h"
#include "record/clock.h"
#include "record/host.h"
#include "record/tracefs.h"

static struct env_clock describe_clock(const struct perf_event_attr *attr)
{
	struct timespec resolution;

	if (!attr->use_clockid || clock_getres(attr->clockid, &resolution))
		return (struct env_clock){ 0 };
	return (struct env_clock){ (u32)attr->clockid, (u64)resolution.tv_nsec,
				   clock__read(CLOCK_REALTIME), clock__read(attr->clockid) };
}

void event_description__init(struct event_description *description,
			     const struct open_events *opened, struct env *env)
{
	const struct event_sources sources = { 0 };
	bool has_tracepoints = false;

	for (size_t i = 0; i < opened->events->count; i++) {
		const struct event *event = &opened->events->items[i];

		has_tracepoints |= event->format != NULL;
		vector__push(&description->events,
			     (struct written_event){
				     .name = event->name,
				     .attr = &event->attr,
				     .ids = opened->items[i].listed_ids.items,
				     .id_count = opened->items[i].listed_ids.count,
				     .leader = event->leader,
				     .group_name = event->group_name,
				     .system = event->system,
				     .format = event->format,
			     });
	}
	if (has_tracepoints) {
		description->header_page = tracefs__read(&sources, "events/header_page");
		description->header_event = tracefs__read(&sources, "events/header_event");
		description->printk_formats = tracefs__read(&sources, "printk_formats");
	}
	host__describe(env);
	env->clock = describe_clock(&opened->events->items[0].attr);
}

void event_description__exit(struct event_description *description)
{
	vector__exit(&description->events);
	free(description->header_page);
	free(description->header_event);
	free(description->printk_formats);
}

struct writer_options event_description__options(const struct event_description *description,
						 const struct env *env)
{
	return (struct writer_options){
		.events = description->events.items,
		.event_count = description->events.count,
		.env = env,
		.header_page = description->header_page,
		.header_event = description->header_event,
		.printk_formats = description->printk_formats,
	};
}

struct error *event_description__fill_evlist(const struct event_description *description,
					     struct evlist *evlist)
{
	vector__for_each(event, &description->events)
		TRY(evlist__add(evlist, cursor__over(event->attr, sizeof(*event->attr), false),
				cursor__over(event->ids, event->id_count * sizeof(u64), false)));
	return evlist__locate_ids(evlist);
}
