// SPDX-License-Identifier: GPL-2.0-only
#include "cli/event_options.h"

#include <unistd.h>

#include "base/str.h"
#include "record/kernel_files.h"

static struct error *add(struct event_options *options, struct event_option option)
{
	if (options->count == MOST_EVENT_OPTIONS)
		return error__usage("can be given %d times; join events with commas",
				    MOST_EVENT_OPTIONS);
	options->items[options->count++] = option;
	return NULL;
}

static struct error *add_events(void *options, const char *text)
{
	return add(options, (struct event_option){ EVENT_TEXT, text });
}

static struct error *add_filter(void *options, const char *text)
{
	return add(options, (struct event_option){ EVENT_FILTER, text });
}

static struct error *add_cgroups(void *options, const char *text)
{
	return add(options, (struct event_option){ EVENT_CGROUPS, text });
}

const struct option_row event_option_rows[] = {
	OPT_CALLBACK('e', "event", 0, "EVENTS",
		     "what to sample (default: cycles, or else cpu-clock)", add_events),
	OPT_CALLBACK(0, "filter", 0, "FILTER",
		     "only where this holds, for the tracepoints of the -e before it", add_filter),
	OPT_CALLBACK(0, "exclude-perf", 0, NULL, "a filter that leaves out the recorder itself",
		     add_filter),
	OPT_CALLBACK('G', "cgroup", 0, "NAMES",
		     "only in this cgroup, or in one for each event; it needs -a or -C",
		     add_cgroups),
	OPT_END,
};

static struct error *restrict_event(struct event *event, const char *filter)
{
	if (event->attr.type != PERF_TYPE_TRACEPOINT)
		return error__unsupported("--filter: %s is no tracepoint, and BPF is not supported",
					  event->name);

	AUTO_FREE char *own = filter ? xstrdup(filter) : xasprintf("common_pid != %d", getpid());
	AUTO_FREE char *earlier = event->user_filter;

	event->user_filter = earlier ? xasprintf("(%s) && (%s)", earlier, own) : MOVE(own);
	return NULL;
}

struct error *event_options__parse(const struct event_options *options, event_list *events)
{
	size_t latest = 0; /* where the events of the last -e start */

	for (const struct event_option *option = options->items;
	     option < options->items + options->count; option++) {
		if (option->kind == EVENT_TEXT) {
			latest = events->count;
			TRY(event_list__parse(events, &(struct event_sources){ 0 }, option->text));
		}
		if (option->kind != EVENT_FILTER)
			continue;
		if (!events->count)
			return error__usage("a filter must follow the -e that it is for");
		for (size_t i = latest; i < events->count; i++)
			TRY(restrict_event(&events->items[i], option->text));
	}
	return NULL;
}

struct error *event_options__assign_cgroups(const struct event_options *options,
					    const struct record_settings *settings,
					    event_list *events)
{
	AUTO_NAMES names = { 0 };

	for (size_t i = 0; i < options->count; i++) {
		if (options->items[i].kind != EVENT_CGROUPS)
			continue;
		str__for_each_piece(name, options->items[i].text, ",")
			vector__push(&names, xstrdup(name));
	}
	if (names.count && !record_settings__is_system_wide(settings))
		return error__usage("-G chooses among all that runs, so it needs -a or -C");
	if (names.count > events->count)
		return error__usage("-G names %zu cgroups, but each needs an event of its own",
				    names.count);
	for (size_t i = 0; i < (names.count == 1 ? events->count : names.count); i++) {
		const char *name = names.items[MIN(i, names.count - 1)];

		events->items[i].cgroup = *name ? xstrdup(name) : NULL;
	}
	return NULL;
}
