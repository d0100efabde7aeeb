// SPDX-License-Identifier: GPL-2.0-only
#include "lock/kernel_events.h"

static const struct lock_tracepoint {
	const char *event;
	bool is_lockdep;
	enum lock_step step;
	const char *address, *name, *flags, *result; /* its fields */
} tracepoints[] = {
	{ "lock:lock_acquire", true, STEP_REQUEST, "lockdep_addr", "name", NULL, NULL },
	{ "lock:lock_contended", true, STEP_WAIT, "lockdep_addr", "name", NULL, NULL },
	{ "lock:lock_acquired", true, STEP_ACQUIRED, "lockdep_addr", NULL, NULL, NULL },
	{ "lock:lock_release", true, STEP_RELEASE, "lockdep_addr", NULL, NULL, NULL },
	{ "lock:contention_begin", false, STEP_WAIT, "lock_addr", NULL, "flags", NULL },
	{ "lock:contention_end", false, STEP_OBTAIN, "lock_addr", NULL, NULL, "ret" },
};

static const struct evsel *find_event(const struct perf_data *data, const char *name)
{
	for (size_t i = 0; i < data->evlist.evsels.count; i++) {
		const struct evsel *evsel = data->evlist.evsels.items[i];

		if (evsel->attr.type == PERF_TYPE_TRACEPOINT && tracepoint__is(evsel, name))
			return evsel;
	}
	return NULL;
}

static struct error *compile(struct kernel_event_plan *plan, const struct perf_data *data,
			     const struct evsel *evsel, const struct lock_tracepoint *tracepoint)
{
	const u64 needed = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW;

	if ((evsel->attr.sample_type & needed) != needed)
		return error__new("%s: %s was recorded without its thread, time or payload; "
				  "record it with 'perfline lock record -- COMMAND'",
				  data->path, tracepoint->event);

	*plan = (struct kernel_event_plan){ .is_used = true, .step = tracepoint->step };
	TRY(tracepoint__integer_field(data, evsel, tracepoint->address, &plan->address));
	if (tracepoint->name)
		TRY(tracepoint__string_field(data, evsel, tracepoint->name, &plan->name));
	if (tracepoint->flags)
		TRY(tracepoint__integer_field(data, evsel, tracepoint->flags, &plan->flags));
	if (tracepoint->result)
		TRY(tracepoint__integer_field(data, evsel, tracepoint->result, &plan->result));

	const struct tracepoint_field fields[] = { plan->address, plan->name, plan->flags,
						   plan->result };

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		plan->payload_size =
			MAX(plan->payload_size, (size_t)fields[i].offset + fields[i].size);
	return NULL;
}

static bool lacks_a_format(const struct evlist *evlist)
{
	for (size_t i = 0; i < evlist->evsels.count; i++) {
		const struct evsel *evsel = evlist->evsels.items[i];

		if (evsel->attr.type == PERF_TYPE_TRACEPOINT && !evsel->tracepoint)
			return true;
	}
	return false;
}

static struct error *no_lock_events(const struct perf_data *data)
{
	if (data->tail_is_lost && lacks_a_format(&data->evlist))
		return error__new("%s: its tracepoint formats were lost with its tail; "
				  "record again with 'perfline lock record -- COMMAND'",
				  data->path);
	return error__new("%s: has no lock events; record them with "
			  "'perfline lock record -- COMMAND'",
			  data->path);
}

struct error *kernel_events__init(struct kernel_events *events, const struct perf_data *data)
{
	bool times_lockdep =
		find_event(data, "lock:lock_contended") && find_event(data, "lock:lock_acquired");
	bool times_contention = find_event(data, "lock:contention_begin") &&
				find_event(data, "lock:contention_end");

	if (!times_lockdep && !times_contention && !find_event(data, "lock:lock_acquire"))
		return no_lock_events(data);

	events->is_lockdep = times_lockdep || !times_contention;
	events->times_waits = times_lockdep || times_contention;
	events->plans = xcalloc(data->evlist.evsels.count, sizeof(*events->plans));
	for (size_t i = 0; i < ARRAY_SIZE(tracepoints); i++) {
		const struct lock_tracepoint *tracepoint = &tracepoints[i];
		const struct evsel *evsel = find_event(data, tracepoint->event);

		if (!evsel || tracepoint->is_lockdep != events->is_lockdep)
			continue;
		TRY(compile(&events->plans[evsel->index], data, evsel, tracepoint));
		if (tracepoint->step == STEP_WAIT)
			events->has_stacks = evsel__samples(evsel, PERF_SAMPLE_CALLCHAIN);
	}
	return NULL;
}

void kernel_events__exit(struct kernel_events *events)
{
	free(events->plans);
}
