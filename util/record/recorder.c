// SPDX-License-Identifier: GPL-2.0-only
#include "record/recorder.h"

#include <errno.h>
#include <poll.h>

#include "record/clock.h"
#include "record/host.h"
#include "record/synthesize.h"
#include "record/targets.h"
#include "record/tracefs.h"

enum {
	FLUSH_INTERVAL_MS = 100,
	CTRL_C_GRACE_MS = 1000,	 /* the command got it too, and may want to end in its own way */
	SHORTEST_RATED_MS = 100, /* a shorter burst says little about a rate */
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

static struct synthesizer make_synthesizer(const struct rig *rig)
{
	return (struct synthesizer){
		.attr = &rig->events->items[0].attr,
		.with_data_mappings = rig->events->items[rig->tracker].attr.mmap_data,
	};
}

static struct error *write_synthesized(struct recorder *recorder, struct synthesizer *synthesizer)
{
	struct strbuf *records = &synthesizer->records;

	for (size_t at = 0; at < records->length;) {
		struct perf_event_header *record = (void *)(records->bytes + at);

		held_files__note(&recorder->totals.held_files, record);
		at += record->size;
	}
	if (records->length)
		TRY(writer__add(recorder->writer, records->bytes, records->length));
	strbuf__truncate(records, 0);
	return NULL;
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
	recorder->totals.forked = &watch->processes;
	if (attaches)
		futex_watch__catch_up(watch, recorder->notes);
}

static struct error *drain_rings(struct recorder *recorder)
{
	struct ring_totals *totals = &recorder->totals;
	struct futex_watch *watch = &recorder->watch;
	u64 bytes_before = totals->bytes, most_samples = 0;

	totals->bytes += watch->samples.records.length;
	totals->samples += watch->sample_count;
	watch->sample_count = 0;
	TRY(write_synthesized(recorder, &watch->samples));

	for (size_t i = 0; i < rig__ring_count(&recorder->rig); i++) {
		u64 samples_before = totals->samples;

		TRY(ring__drain(rig__ring(&recorder->rig, i), recorder->writer, totals));
		most_samples = MAX(most_samples, totals->samples - samples_before);
	}
	recorder->busiest_samples += most_samples;
	return totals->bytes > bytes_before ? writer__end_round(recorder->writer) : NULL;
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

/* A ring that is full at the end never tells of its loss, but each event has counted its own. */
static struct error *account_for_losses(struct recorder *recorder)
{
	const struct rig *rig = &recorder->rig;
	GUARD(synthesizer__exit) struct synthesizer synthesizer = make_synthesizer(rig);
	u64 counted = 0;

	for (const struct rigged_event *event = rig->rigged;
	     event < rig->rigged + rig->events->count; event++) {
		for (size_t i = 0; i < event->ids.count; i++) {
			u64 lost = sampler__lost(event->samplers.items[i / event->cpus.count],
						 i % event->cpus.count, event->ids.items[i]);

			if (lost)
				synthesizer__lost_samples(&synthesizer, event->ids.items[i], lost);
			counted += lost;
		}
	}

	u64 lost = recorder->totals.lost = MAX(recorder->totals.lost, counted);

	if (lost)
		notes__warn(recorder->notes,
			    "lost %" PRIu64
			    " event%s (%.1f%%) to full buffers; record with -m %" PRIu64,
			    lost, plural(lost), percent_of(lost, lost + recorder->totals.samples),
			    (u64)rig->ring_pages * (lost > recorder->totals.samples / 10 ? 16 : 4));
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
				      &recorder->signals.usual_mask, !strcmp(path, "-")));
	TRY(targets__choose(settings, recorder->workload.pid, &tids, &existing));
	TRY(rig__open(&recorder->rig, settings, events, &tids, &concessions));
	TRY(open_writer(recorder));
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
	TRY(account_for_losses(recorder));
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
	held_files__exit(&recorder->totals.held_files);
	env__exit(&recorder->env);
}
