// SPDX-License-Identifier: GPL-2.0-only
#include "report/stats.h"

#include "session/scan.h"

struct event_counter {
	u64 *samples; /* by event */
};

static void counter__start(void *context, void *worker, struct scan_thread *thread UNUSED)
{
	const struct stats *stats = context;
	struct event_counter *counter = worker;

	counter->samples = xcalloc(stats->events.count, sizeof(*counter->samples));
}

static void counter__visit(void *worker, const struct sample *sample,
			   struct scan_thread *thread UNUSED)
{
	struct event_counter *counter = worker;

	counter->samples[sample->stamp.evsel->index]++;
}

static void counter__finish(void *context, void *worker)
{
	struct stats *stats = context;
	struct event_counter *counter = worker;

	for (size_t i = 0; i < stats->events.count; i++)
		stats->events.items[i].samples += counter->samples[i];
	free(counter->samples);
}

/* Only a scan shows the samples that a leader takes for its members, and those that are damaged. */
static struct error *count_events(struct stats *stats, struct session *session)
{
	const struct scan_consumer consumer = {
		.context = stats,
		.worker_size = sizeof(struct event_counter),
		.start_worker = counter__start,
		.visit_sample = counter__visit,
		.finish_worker = counter__finish,
	};

	vector__for_each(evsel, &session->data->evlist.evsels) {
		struct event_count event = {
			.name = (*evsel)->name,
			.lost_samples = session->totals.by_event[(*evsel)->index].lost_samples,
		};

		vector__push(&stats->events, event);
	}
	return session__scan(session, &consumer);
}

struct error *stats__count(struct stats *stats, struct session *session)
{
	const struct session_totals *totals = &session->totals;

	*stats = (struct stats){
		.total = totals->records,
		.samples = totals->by_type[PERF_RECORD_SAMPLE],
		.lost = totals->lost,
		.has_aux_trace = totals->by_type[RECORD_AUXTRACE_INFO],
	};
	for (u32 type = 0; type < RECORD_TYPE_LIMIT; type++) {
		struct record_count row = { record_type__name(type), totals->by_type[type], 0 };

		if (!row.type || !row.count)
			continue;
		row.percent = percent_of(row.count, stats->total);
		vector__push(&stats->records, row);
	}
	return count_events(stats, session);
}

void stats__exit(struct stats *stats)
{
	vector__exit(&stats->records);
	vector__exit(&stats->events);
}

/* clang-format off */
static const struct column total_columns[] = {
	{ "records", "Records", CELL_COUNT, ROLE_MEASURE, offsetof(struct stats, total), 0, "Records of every type" },
	{ "samples", "Samples", CELL_COUNT, ROLE_MEASURE, offsetof(struct stats, samples), 0, "Sample records" },
	{ "lost", "Lost", CELL_COUNT, ROLE_MEASURE, offsetof(struct stats, lost), 0, "Events that the kernel dropped" },
};

static const struct column record_columns[] = {
	{ "type", "Type", CELL_TEXT, ROLE_NAME, offsetof(struct record_count, type), 0, "The type of record" },
	{ "count", "Count", CELL_COUNT, ROLE_MEASURE, offsetof(struct record_count, count), 0, "Records of that type" },
	{ "percent", "Percent", CELL_PERCENT, ROLE_MEASURE, offsetof(struct record_count, percent), 0,
	  "Their share of all records" },
};

static const struct column event_columns[] = {
	{ "name", "Event", CELL_TEXT, ROLE_NAME, offsetof(struct event_count, name), 0, "The event" },
	{ "samples", "Samples", CELL_COUNT, ROLE_MEASURE, offsetof(struct event_count, samples), 0, "Its samples" },
	{ "lost_samples", "Lost", CELL_COUNT, ROLE_MEASURE, offsetof(struct event_count, lost_samples), 0,
	  "Its samples that the kernel dropped" },
};
/* clang-format on */

void stats__add_to_view(const struct stats *stats, struct view *view)
{
	const struct section sections[] = {
		{ .kind = SECTION_RECORD,
		  .name = "totals",
		  SECTION_COLUMNS(total_columns),
		  SECTION_ROWS(stats, 1) },
		{ .kind = SECTION_TABLE,
		  .name = "records",
		  SECTION_COLUMNS(record_columns),
		  SECTION_ROWS(stats->records.items, stats->records.count) },
		{ .kind = SECTION_TABLE,
		  .name = "events",
		  SECTION_COLUMNS(event_columns),
		  SECTION_ROWS(stats->events.items, stats->events.count) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		view__add(view, &sections[i]);
}
