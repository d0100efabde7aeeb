// SPDX-License-Identifier: GPL-2.0-only
#include "record/recorder.h"

#include <errno.h>
#include <poll.h>

#include "data/evlist.h"
#include "data/side_band.h"
#include "record/clock.h"
#include "record/host.h"
#include "record/synthesize.h"
#include "record/targets.h"
#include "record/tracefs.h"

enum {
	FLUSH_INTERVAL_MS = 100,
	REDACTION_STEP = 128 << 10, /* more than any record, and little enough to stay in cache */
	CTRL_C_GRACE_MS = 1000,	    /* the command got it too, and may want to end in its own way */
	SHORTEST_RATED_MS = 100,    /* a shorter burst says little about a rate */
};

static struct error *open_writer(struct recorder *recorder)
{
	const struct rig *rig = &recorder->rig;
	const struct event_sources sources = { 0 };
	bool has_tracepoints = false;

	for (size_t i = 0; i < rig->events->count; i++) {
		const struct event *event = &rig->events->items[i];

		has_tracepoints |= event->format != NULL;
		vector__push(&recorder->written, (struct written_event){
							 .name = event->name,
							 .attr = &event->attr,
							 .ids = rig->rigged[i].ids.items,
							 .id_count = rig->rigged[i].ids.count,
							 .leader = event->leader,
							 .group_name = event->group_name,
							 .system = event->system,
							 .format = event->format,
						 });
	}
	if (has_tracepoints) {
		recorder->header_page = tracefs__read(&sources, "events/header_page");
		recorder->header_event = tracefs__read(&sources, "events/header_event");
		recorder->printk_formats = tracefs__read(&sources, "printk_formats");
	}
	host__describe(&recorder->env);
	return writer__open(
		&(struct writer_options){
			.fd = recorder->destination.fd,
			.path = recorder->destination.path,
			.is_pipe = recorder->destination.is_stream,
			.compression_level = recorder->settings->compression_level,
			.events = recorder->written.items,
			.event_count = recorder->written.count,
			.env = &recorder->env,
			.header_page = recorder->header_page,
			.header_event = recorder->header_event,
			.printk_formats = recorder->printk_formats,
		},
		&recorder->writer);
}

static struct error *prepare_decoding(struct recorder *recorder)
{
	vector__for_each(event, &recorder->written)
		TRY(evlist__add(&recorder->evlist,
				cursor__over(event->attr, sizeof(*event->attr), false),
				cursor__over(event->ids, event->id_count * sizeof(u64), false)));
	redactor__init(&recorder->redactor, recorder->rig.events, &recorder->evlist);
	return evlist__locate_ids(&recorder->evlist);
}

static struct synthesizer make_synthesizer(const struct rig *rig)
{
	return (struct synthesizer){
		.attr = &rig->events->items[0].attr,
		.with_data_mappings = rig->events->items[rig->tracker].attr.mmap_data,
	};
}

static void note_record(struct recorder *recorder, const struct record *record)
{
	struct recorded_totals *totals = &recorder->totals;
	struct task_record task;
	struct stamp stamp;

	if (record->type == PERF_RECORD_SAMPLE) {
		totals->samples++;
		if (stamp__of_sample(&stamp, &recorder->evlist, record))
			totals->last_time = MAX(totals->last_time, stamp.time);
		return;
	}
	totals->throttles += record->type == PERF_RECORD_THROTTLE;
	stamp = stamp__of_record(&recorder->evlist, record);
	totals->last_time = MAX(totals->last_time, stamp.time);
	if (record->type == PERF_RECORD_FORK && recorder->is_watching &&
	    task_record__decode(&task, record) && task.pid != task.parent_pid)
		vector__push(&recorder->watch.processes, (pid_t)task.pid);
	held_files__note(&recorder->held_files, record);
	redactor__note(&recorder->redactor, record, stamp.time);
}

/* Redacts and writes the whole records that @records start with, and keeps the rest. */
static struct error *write_redacted(struct recorder *recorder, struct strbuf *records)
{
	size_t whole = 0;

	while (whole < records->length) {
		struct record record = record__at((u8 *)records->bytes + whole, false);

		if (record.size > records->length - whole)
			break;
		redactor__redact(&recorder->redactor, &record);
		whole += record.size;
	}
	if (!whole)
		return NULL;
	TRY(writer__add(recorder->writer, records->bytes, whole));
	memmove(records->bytes, records->bytes + whole, records->length - whole);
	strbuf__truncate(records, records->length - whole);
	return NULL;
}

static struct error *write_synthesized(struct recorder *recorder, struct synthesizer *synthesizer)
{
	struct strbuf *records = &synthesizer->records;

	for (size_t at = 0; at < records->length;) {
		struct record record = record__at((u8 *)records->bytes + at, false);

		note_record(recorder, &record);
		at += record.size;
	}
	return write_redacted(recorder, records);
}

/* This follows the enabling of the events, so that nothing falls between the two. */
static struct error *describe_present(struct recorder *recorder, pid_list *existing)
{
	GUARD(synthesizer__exit) struct synthesizer synthesizer = make_synthesizer(&recorder->rig);
	bool sees_kernel = false;

	vector__for_each(event, recorder->rig.events)
		sees_kernel |= !event->attr.exclude_kernel;
	if (sees_kernel)
		synthesizer__kernel(&synthesizer);
	TRY(write_synthesized(recorder, &synthesizer));

	if (record_settings__is_system_wide(recorder->settings))
		procfs__add_processes(existing);
	vector__for_each(tid, existing) {
		synthesizer__process(&synthesizer, *tid);
		TRY(write_synthesized(recorder, &synthesizer));
	}
	return writer__end_round(recorder->writer);
}

static void start_watch(struct recorder *recorder, const pid_list *tids, const pid_list *existing)
{
	const struct rig *rig = &recorder->rig;
	const struct perf_event_attr *attr = &vector__last(rig->events)->attr;
	struct futex_watch *watch = &recorder->watch;
	bool attaches = record_settings__attaches(recorder->settings);

	watch->samples.attr = attr;
	watch->event_id = rig->rigged[rig->events->count - 1].ids.items[0];
	vector__for_each(id, attr->inherit && attaches ? existing : tids)
		vector__push(attr->inherit ? &watch->processes : &watch->threads, *id);
	recorder->is_watching = true;
	if (attaches)
		futex_watch__catch_up(watch, recorder->notes);
}

/* The ring is read-only, so records that are to be redacted are copied first. */
static struct error *write_ring(struct recorder *recorder, struct ring *ring)
{
	bool redacts = recorder->redactor.events;
	const u8 *bytes;

	for (size_t size; (size = ring__take(ring, redacts ? REDACTION_STEP : SIZE_MAX, &bytes));) {
		if (redacts)
			strbuf__add(&recorder->redacted, bytes, size);
		TRY(redacts ? write_redacted(recorder, &recorder->redacted)
			    : writer__add(recorder->writer, bytes, size));
	}
	ring__release(ring);
	return NULL;
}

/*
 * A sample may lie in code whose mapping is in another ring. That record was complete before the
 * sample was taken, so it is among those that are noted after all rings have been marked.
 */
static struct error *drain_rings(struct recorder *recorder)
{
	struct ring *rings = recorder->rig.rings, *end = rings + rig__ring_count(&recorder->rig);
	bool has_records = recorder->watch.samples.records.length;
	u64 most_samples = 0;
	struct record record;

	for (struct ring *ring = rings; ring < end; ring++) {
		ring__mark(ring);
		has_records |= ring->taken < ring->mark;
	}
	for (struct ring *ring = rings; ring < end; ring++) {
		u64 samples_before = recorder->totals.samples;

		while (ring__next_unseen(ring, &record))
			note_record(recorder, &record);
		most_samples = MAX(most_samples, recorder->totals.samples - samples_before);
	}
	recorder->busiest_samples += most_samples;
	TRY(write_synthesized(recorder, &recorder->watch.samples));
	for (struct ring *ring = rings; ring < end; ring++)
		TRY(write_ring(recorder, ring));
	code_ranges__sweep(&recorder->redactor.code);
	return has_records ? writer__end_round(recorder->writer) : NULL;
}

static bool is_told_to_end(struct recorder *recorder)
{
	struct signal_news news = held_signals__take(&recorder->signals);

	return news.asks_to_stop || (news.tells_of_child && recorder->settings->command &&
				     workload__has_ended(&recorder->workload));
}

static struct error *record_until_end(struct recorder *recorder)
{
	const struct rigged_event *tracker = &recorder->rig.rigged[recorder->rig.tracker];
	AUTO_VECTOR(struct pollfd) watched = { 0 };

	vector__push(&watched, (struct pollfd){ .fd = recorder->signals.fd, .events = POLLIN });
	vector__for_each(sampler, &tracker->samplers) {
		for (size_t place = 0; place < tracker->cpus.count; place++)
			vector__push(&watched, (struct pollfd){ .fd = sampler__fd(*sampler, place),
								.events = POLLIN });
	}

	futex_watch__start(&recorder->watch);
	while (watched.count > 1 || !record_settings__attaches(recorder->settings)) {
		if (poll(watched.items, watched.count, FLUSH_INTERVAL_MS) < 0 && errno != EINTR)
			return error__system(errno, "can't wait for events");
		if (watched.items[0].revents && is_told_to_end(recorder))
			break;
		TRY(drain_rings(recorder));
		if (futex_watch__is_due(&recorder->watch))
			futex_watch__look(&recorder->watch);

		/* A thread that has ended, with all its children, would be ready for ever. */
		for (size_t i = watched.count - 1; i; i--) {
			if (watched.items[i].revents & (POLLHUP | POLLERR))
				watched.items[i] = watched.items[--watched.count];
		}
	}
	return NULL;
}

static struct error *write_final_counts(struct recorder *recorder)
{
	GUARD(synthesizer__exit) struct synthesizer synthesizer = make_synthesizer(&recorder->rig);

	rig__account_for_losses(&recorder->rig, &recorder->totals, &synthesizer, recorder->notes);
	if (recorder->settings->saves_counts)
		rig__save_counts(&recorder->rig, &synthesizer);
	return write_synthesized(recorder, &synthesizer);
}

static void warn_of_distortion(const struct recorder *recorder, u64 elapsed_ns)
{
	u64 rate = recorder->busiest_samples * 1000 /
		   MAX(elapsed_ns / 1000000, (u64)SHORTEST_RATED_MS);

	if (recorder->settings->distorting_rate && rate >= recorder->settings->distorting_rate)
		notes__warn(recorder->notes,
			    "recording %" PRIu64 " events a second on one CPU slowed the program; "
			    "trust the order of the results more than their times",
			    rate);
}

struct error *recorder__run(struct recorder *recorder, event_list *events)
{
	const struct record_settings *settings = recorder->settings;
	const char *path = settings->output ?: "perf.data";
	AUTO_FREE pid_list tids = { 0 }, existing = { 0 };
	GUARD(notes__exit) struct notes concessions = NOTES_INIT;

	TRY(destination__open(&recorder->destination, path));
	TRY(held_signals__hold(&recorder->signals));
	if (settings->command)
		TRY(workload__prepare(&recorder->workload, settings->command,
				      &recorder->signals.inherited, !strcmp(path, "-")));
	TRY(targets__choose(settings, recorder->workload.pid, &tids, &existing));
	TRY(rig__open(&recorder->rig, settings, events, &tids, &concessions));
	TRY(open_writer(recorder));
	TRY(prepare_decoding(recorder));
	TRY(rig__enable(&recorder->rig));
	TRY(describe_present(recorder, &existing));
	if (settings->watches_futexes)
		start_watch(recorder, &tids, &existing);
	if (settings->command)
		TRY(workload__start(&recorder->workload));
	TRY(destination__commit(&recorder->destination));

	/* They are worth telling only now that they have helped. */
	vector__for_each(note, &concessions.list)
		notes__add(recorder->notes, note->level, "%s", note->text);

	u64 start_ns = clock__read(SHARED_CLOCK);

	TRY(record_until_end(recorder));
	futex_watch__look(&recorder->watch);
	rig__disable(&recorder->rig);
	TRY(drain_rings(recorder));
	warn_of_distortion(recorder, clock__read(SHARED_CLOCK) - start_ns);
	TRY(write_final_counts(recorder));
	TRY(writer__end_round(recorder->writer));
	return writer__seal(recorder->writer);
}

int recorder__stop_command(struct recorder *recorder)
{
	/* The file is safe by now, so a second Ctrl-C may end the wait. */
	held_signals__release(&recorder->signals);
	workload__stop(&recorder->workload,
		       recorder->signals.came_from_terminal ? CTRL_C_GRACE_MS : 0);
	return recorder->workload.status;
}

void recorder__exit(struct recorder *recorder)
{
	writer__close(recorder->writer);
	futex_watch__exit(&recorder->watch);
	rig__close(&recorder->rig);
	destination__close(&recorder->destination);
	recorder__stop_command(recorder);
	vector__exit(&recorder->written);
	free(recorder->header_page);
	free(recorder->header_event);
	free(recorder->printk_formats);
	held_files__exit(&recorder->held_files);
	redactor__exit(&recorder->redactor);
	evlist__exit(&recorder->evlist);
	strbuf__exit(&recorder->redacted);
	env__exit(&recorder->env);
}
