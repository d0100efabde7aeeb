// SPDX-License-Identifier: GPL-2.0-only
#include "record/reopening.h"

#include <errno.h>

/*
 * Closing the last event of a tracepoint blocks for tens of milliseconds, in which the rings could
 * overflow. So the recorder keeps one open on itself, which never counts.
 */
static void keep_registered(struct open_event *one, const struct perf_event_attr *attr)
{
	const struct perf_event_attr idle = {
		.type = attr->type, .size = attr->size, .config = attr->config, .disabled = 1
	};
	const cpu_list first_cpu = { one->cpus.items, 1, 1 };

	if (!one->placeholder &&
	    sampler__open(&one->placeholder, &idle, OWN_THREAD, &first_cpu, NULL))
		one->placeholder = NULL;
}

void open_events__suspend(struct open_events *opened, u32 index)
{
	struct open_event *one = &opened->items[index];

	keep_registered(one, &opened->events->items[index].attr);
	open_event__close_samplers(one, 0);
	one->ids.count = 0;
}

struct error *open_events__resume(struct open_events *opened, u32 index, const pid_list *tids)
{
	const struct event *event = &opened->events->items[index];
	struct open_event *one = &opened->items[index];
	struct perf_event_attr attr = event->attr;
	struct error *error = NULL;

	attr.enable_on_exec = 0;
	for (size_t i = 0; i < tids->count && !error; i++) {
		struct sampler *sampler;
		int errnum = sampler__open(&sampler, &attr, tids->items[i], &one->cpus, NULL);

		if (!errnum)
			vector__push(&one->samplers, sampler);
		else if (errnum != ESRCH)
			error = error__system(errnum, "can't open %s again", event->name);
	}
	error = error ?: open_events__connect(opened, index);
	if (error)
		open_events__suspend(opened, index);
	else if (one->ids.count)
		vector__push(&opened->reopenings, (struct reopening){ one->ids.items[0], index });
	return error;
}

/* With several events, a sample starts with its id and every other record ends with it. */
static unaligned_u64 *id_of(const struct record *record)
{
	return (unaligned_u64 *)(record->bytes + (record->type == PERF_RECORD_SAMPLE
							  ? sizeof(struct perf_event_header)
							  : record->size - sizeof(u64)));
}

/* The kernel's ids only grow, so those of one reopening lie below the first of the next. */
u64 open_events__listed_id(const struct open_events *opened, const struct record *record,
			   const struct ring *ring)
{
	const struct reopening *reopenings = opened->reopenings.items;
	size_t past = PARTITION_POINT(i, opened->reopenings.count,
				      reopenings[i].first_id <= *id_of(record));

	if (!past)
		return 0;

	const struct open_event *one = &opened->items[reopenings[past - 1].event];

	return one->listed_ids.items[MIN((size_t)(ring - opened->rings), one->cpus.count - 1)];
}

void record__set_id(struct record *record, u64 id)
{
	*id_of(record) = id;
	if (record->type == PERF_RECORD_LOST)
		*(unaligned_u64 *)(record->bytes + sizeof(struct perf_event_header)) = id;
}
