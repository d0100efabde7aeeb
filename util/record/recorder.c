// SPDX-License-Identifier: GPL-2.0-only
#include "record/recorder.h"

#include <errno.h>
#include <poll.h>

#include "data/evlist.h"
#include "record/clock.h"
#include "record/reopening.h"
#include "record/synthesize.h"

#define USUAL_PATH "perf.data"

enum {
	FLUSH_INTERVAL_MS = 100,
	REDACTION_STEP = 128 << 10, /* more than any record, and little enough to stay in cache */
	CTRL_C_GRACE_MS = 1000,	    /* the command got it too, and may want to end in its own way */
	SHORTEST_RATED_MS = 100,    /* a shorter burst says little about a rate */
};

static struct error *open_writer(struct recorder *recorder)
{
	struct writer_options options =
		event_description__options(&recorder->description, &recorder->env);

	options.fd = recorder->destination.fd;
	options.path = recorder->destination.path;
	options.is_pipe = recorder->destination.is_stream;
	options.compression_level = recorder->settings->compression_level;
	return writer__open(&options, &recorder->writer);
}

static struct error *prepare_decoding(struct recorder *recorder)
{
	event_description__init(&recorder->description, &recorder->opened, &recorder->env);
	excerpt__open(&recorder->excerpt,
		      event_description__options(&recorder->description, &recorder->env));
	TRY(event_description__fill_evlist(&recorder->description, &recorder->evlist));
	recorder->recorded.follows_forks = record_settings__inherits(recorder->settings);
	redactor__init(&recorder->redactor, recorder->opened.events, &recorder->evlist,
		       record_settings__is_system_wide(recorder->settings) ? NULL
									   : &recorder->recorded);
	return NULL;
}

static struct synthesizer make_synthesizer(const struct open_events *opened)
{
	return (struct synthesizer){
		.attr = &opened->events->items[0].attr,
		.with_data_mappings = opened->events->items[opened->tracker].attr.mmap_data,
	};
}

static void note_record(struct recorder *recorder, const struct record *record)
{
	struct recorded_totals *totals = &recorder->totals;
	struct stamp stamp;

	excerpt__note(&recorder->excerpt, &recorder->evlist, *record);
	totals->samples += record->type == PERF_RECORD_SAMPLE;
	if (record->type != PERF_RECORD_SAMPLE)
		stamp = stamp__of_record(&recorder->evlist, record);
	else if (!stamp__of_sample(&stamp, &recorder->evlist, record))
		return;
	totals->last_time = MAX(totals->last_time, stamp.time);
	vector__for_each(source, recorder->sources) {
		if (source->see_record && recorder->source_records.attr)
			source->see_record(source->state, record, &stamp);
	}
	if (record->type == PERF_RECORD_SAMPLE)
		return;
	held_files__note(&recorder->held_files, record);
	jit_files__note(&recorder->jit_files, record);
	redactor__note(&recorder->redactor, record, stamp.time);
	if (record_settings__is_system_wide(recorder->settings))
		return;
	recorded_threads__note(&recorder->recorded, record, stamp.time);
	omission_finder__note(&recorder->omissions, record, stamp.time);
}

static void note_ring(struct recorder *recorder, struct ring *ring)
{
	struct record record;

	while (ring__next_unseen(ring, &record)) {
		u64 id = open_events__listed_id(&recorder->opened, &record, ring);

		if (id) {
			strbuf__truncate(&recorder->renamed, 0);
			strbuf__add(&recorder->renamed, record.bytes, record.size);
			record.bytes = (u8 *)recorder->renamed.bytes;
			record__set_id(&record, id);
		}
		recorder->totals.throttles += record.type == PERF_RECORD_THROTTLE;
		note_record(recorder, &record);
	}
}

/*
 * Redacts and writes the whole records that @records start with, and keeps the rest. They come from
 * @ring, or from the recorder if that is NULL.
 */
static struct error *write_redacted(struct recorder *recorder, struct strbuf *records,
				    const struct ring *ring)
{
	size_t whole = 0, kept = 0;

	while (whole < records->length) {
		struct record record = record__at((u8 *)records->bytes + whole, false);

		if (record.size > records->length - whole)
			break;
		whole += record.size;

		u64 id = ring ? open_events__listed_id(&recorder->opened, &record, ring) : 0;

		if (id)
			record__set_id(&record, id);
		redactor__redact(&recorder->redactor, &record);
		memmove(records->bytes + kept, record.bytes, record.size);
		kept += record.size;
	}
	if (!whole)
		return NULL;
	TRY(writer__add(recorder->writer, records->bytes, kept));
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
	return write_redacted(recorder, records, NULL);
}

/* This follows the enabling of the events, so that nothing falls between the two. */
static struct error *describe_present(struct recorder *recorder, pid_list *existing)
{
	GUARD(synthesizer__exit)
	struct synthesizer synthesizer = make_synthesizer(&recorder->opened);
	bool sees_kernel = false;

	vector__for_each(event, recorder->opened.events)
		sees_kernel |= !event->attr.exclude_kernel;
	if (sees_kernel)
		synthesizer__kernel(&synthesizer);
	if (recorder->settings->with_cgroups)
		synthesizer__cgroups(&synthesizer);
	TRY(write_synthesized(recorder, &synthesizer));

	if (record_settings__is_system_wide(recorder->settings))
		procfs__add_processes(existing);
	vector__for_each(tid, existing) {
		synthesizer__process(&synthesizer, *tid);
		TRY(write_synthesized(recorder, &synthesizer));
	}
	return writer__end_round(recorder->writer);
}

static struct source_context context_of(struct recorder *recorder)
{
	return (struct source_context){
		.settings = recorder->settings,
		.events = &recorder->opened,
		.evlist = &recorder->evlist,
		.threads = &recorder->targets.threads,
		.processes = &recorder->targets.processes,
		.recorded = &recorder->recorded,
		.output = &recorder->source_records,
		.held_files = &recorder->held_files,
		.notes = recorder->notes,
	};
}

static void start_sources(struct recorder *recorder)
{
	const struct source_context context = context_of(recorder);

	recorder->source_records = make_synthesizer(&recorder->opened);
	vector__for_each(source, recorder->sources) {
		if (source->start)
			source->start(source->state, &context);
	}
}

/* Returns the milliseconds for which the recorder may sleep. */
static int poll_sources(struct recorder *recorder, bool is_last)
{
	const struct source_context context = context_of(recorder);
	u64 pause_ms = is_last ? 0 : control__poll(&recorder->control, &recorder->opened) / 1000000;

	pause_ms = MIN(pause_ms + 1, (u64)FLUSH_INTERVAL_MS);

	vector__for_each(source, recorder->sources) {
		u64 ns = source->poll ? source->poll(source->state, &context, is_last) : UINT64_MAX;

		pause_ms = MIN(pause_ms, ns / 1000000 + 1);
	}
	return (int)pause_ms;
}

/* The ring is read-only, so records that are to be redacted are copied first. */
static struct error *write_ring(struct recorder *recorder, struct ring *ring)
{
	bool redacts = recorder->redactor.events || recorder->opened.reopenings.count;
	const u8 *bytes;

	for (size_t size; (size = ring__take(ring, redacts ? REDACTION_STEP : SIZE_MAX, &bytes));) {
		if (redacts)
			strbuf__add(&recorder->redacted, bytes, size);
		TRY(redacts ? write_redacted(recorder, &recorder->redacted, ring)
			    : writer__add(recorder->writer, bytes, size));
	}
	ring__release(ring);
	return NULL;
}

/*
 * A sample may lie in code whose mapping is in another ring. That record was complete before the
 * sample was taken, so it is among those that are noted after all rings have been marked.
 * Unless @pause_ms is NULL, this also polls the sources.
 */
static struct error *drain_rings(struct recorder *recorder, int *pause_ms)
{
	struct ring *rings = recorder->opened.rings,
		    *end = rings + open_events__ring_count(&recorder->opened);
	bool has_records = false;
	u64 most_samples = 0;

	for (struct ring *ring = rings; ring < end; ring++) {
		ring__mark(ring);
		has_records |= ring->taken < ring->mark;
	}
	for (struct ring *ring = rings; ring < end; ring++) {
		u64 samples_before = recorder->totals.samples;

		note_ring(recorder, ring);
		most_samples = MAX(most_samples, recorder->totals.samples - samples_before);
	}
	recorder->busiest_samples += most_samples;
	if (pause_ms)
		*pause_ms = poll_sources(recorder, false); /* before the slow part, the writing */
	has_records |= recorder->source_records.records.length;
	TRY(write_synthesized(recorder, &recorder->source_records));
	for (struct ring *ring = rings; ring < end; ring++)
		TRY(write_ring(recorder, ring));
	omission_finder__poll(&recorder->omissions, &recorder->recorded);
	mapped_ranges__sweep(&recorder->redactor.mapped);
	recorded_threads__sweep(&recorder->recorded);
	return has_records ? writer__end_round(recorder->writer) : NULL;
}

static bool is_told_to_end(struct recorder *recorder)
{
	struct received_signals received = held_signals__take(&recorder->signals);

	recorder->was_interrupted |= received.asks_to_stop;
	recorder->rotation.is_requested |= received.asks_for_new_file;
	return received.asks_to_stop || (received.has_sigchld && recorder->settings->command &&
					 workload__has_ended(&recorder->workload));
}

struct error *recorder__name_file(struct recorder *recorder)
{
	const struct rotation_options *options = &recorder->settings->rotation;

	TRY(destination__locate(&recorder->destination, recorder->notes));
	if (!options->is_on && !options->stamps_name)
		return NULL;
	TRY(rotation__archive(&recorder->rotation, &recorder->destination));

	AUTO_FREE char *news =
		xasprintf("[ perfline record: Dump %s ]", recorder->destination.path);

	recorder->tell(news);
	return NULL;
}

/* Each file stands alone, so the new one starts with the processes that exist now. */
static struct error *start_next_file(struct recorder *recorder)
{
	AUTO_FREE pid_list existing = { 0 };

	TRY(writer__seal(recorder->writer));
	TRY(recorder__name_file(recorder));
	recorder->earlier_bytes += writer__size(recorder->writer);
	writer__close(MOVE(recorder->writer));
	destination__close(&recorder->destination);
	TRY(destination__open(&recorder->destination, recorder->settings->output ?: USUAL_PATH));
	TRY(open_writer(recorder));
	TRY(destination__commit(&recorder->destination));
	recorded_threads__add_processes(&recorder->recorded, &existing);
	return describe_present(recorder, &existing);
}

static bool has_recorded_enough(const struct recorder *recorder)
{
	u64 most = recorder->settings->most_bytes;

	if (!most || recorder->earlier_bytes + writer__size(recorder->writer) < most)
		return recorder->control.asks_to_stop;
	notes__warn(recorder->notes, "the recording ended when it reached the size of --max-size");
	return true;
}

static struct error *record_until_end(struct recorder *recorder)
{
	enum {
		SIGNALS,
		COMMANDS,
		FIRST_RING
	};
	const struct open_event *tracker = &recorder->opened.items[recorder->opened.tracker];
	AUTO_VECTOR(struct pollfd) watched = { 0 };
	int pause_ms = poll_sources(recorder, false);

	vector__push(&watched, (struct pollfd){ .fd = recorder->signals.fd, .events = POLLIN });
	vector__push(&watched, (struct pollfd){ .events = POLLIN });
	vector__for_each(sampler, &tracker->samplers) {
		for (size_t place = 0; place < tracker->cpus.count; place++)
			vector__push(&watched, (struct pollfd){ .fd = sampler__fd(*sampler, place),
								.events = POLLIN });
	}
	while ((watched.count > FIRST_RING || !record_settings__attaches(recorder->settings)) &&
	       !has_recorded_enough(recorder)) {
		watched.items[COMMANDS].fd = recorder->control.commands;
		if (poll(watched.items, watched.count, pause_ms) < 0 && errno != EINTR)
			return error__system(errno, "can't wait for events");
		if (watched.items[SIGNALS].revents && is_told_to_end(recorder))
			break;
		TRY(drain_rings(recorder, &pause_ms));
		if (rotation__is_due(&recorder->rotation, writer__size(recorder->writer)))
			TRY(start_next_file(recorder));

		/* A thread that has ended, with all its children, would be ready for ever. */
		for (size_t i = watched.count - 1; i >= FIRST_RING; i--) {
			if (watched.items[i].revents & (POLLHUP | POLLERR))
				watched.items[i] = watched.items[--watched.count];
		}
	}
	return NULL;
}

static struct error *write_final_counts(struct recorder *recorder)
{
	GUARD(synthesizer__exit)
	struct synthesizer synthesizer = make_synthesizer(&recorder->opened);

	open_events__account_for_losses(&recorder->opened, &recorder->totals, &synthesizer,
					recorder->notes);
	open_events__save_counts(&recorder->opened, &synthesizer);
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

static void list_omissions(struct recorder *recorder)
{
	const struct record_settings *settings = recorder->settings;
	struct env *env = &recorder->env;

	omission_finder__add_privileged(&recorder->omissions, env);
	env__add_refused(env, &recorder->targets.refused);
	if (settings->wants_whole_program && !record_settings__attaches(settings) &&
	    !recorder->was_interrupted && !recorder->workload.pid)
		env__add_left_running(env, &recorder->recorded);
	env__warn_of_omissions(env, recorder->notes);
}

/* The command, if there is one, has started. */
static struct error *record_and_seal(struct recorder *recorder)
{
	TRY(destination__commit(&recorder->destination));

	u64 start_ns = recorder->rotation.file_start_ns = clock__read(SHARED_CLOCK);

	control__start(&recorder->control);
	TRY(record_until_end(recorder));
	poll_sources(recorder, true);
	open_events__disable(&recorder->opened);
	TRY(drain_rings(recorder, NULL));
	warn_of_distortion(recorder, clock__read(SHARED_CLOCK) - start_ns);
	list_omissions(recorder);
	TRY(write_final_counts(recorder));
	TRY(writer__end_round(recorder->writer));
	return writer__seal(recorder->writer);
}

/* The recorder's failure is no reason to end the command. Only a signal to the recorder is. */
static void let_command_finish(struct recorder *recorder, const struct error *error)
{
	if (recorder->was_interrupted || workload__has_ended(&recorder->workload))
		return;

	AUTO_FREE char *news = xasprintf(
		"[ perfline record: Stopped recording, and waiting for %s to finish: %s ]",
		recorder->workload.name, error->message);

	recorder->tell(news);
	open_events__close(&recorder->opened);
	while (!is_told_to_end(recorder)) {
		struct pollfd watched[] = { { recorder->signals.fd, .events = POLLIN },
					    { recorder->control.commands, .events = POLLIN } };

		poll(watched, ARRAY_SIZE(watched), -1);
		control__only_acknowledge(&recorder->control);
	}
}

struct error *source_list__add_events(const source_list *sources, event_list *events,
				      const struct record_settings *settings, struct notes *notes)
{
	vector__for_each(source, sources) {
		if (source->needs_whole_run &&
		    (control_options__may_pause(&settings->control) || settings->rotation.is_on))
			return error__usage(
				"this report needs every event, so -D, --control and --switch-output would make it wrong; to record a part of the run, attach with -p");
		TRY(source->add_events(source->state, events, settings, notes));
	}
	return NULL;
}

struct error *recorder__run(struct recorder *recorder, event_list *events)
{
	const struct record_settings *settings = recorder->settings;
	const char *path = settings->output ?: USUAL_PATH;
	GUARD(notes__exit) struct notes fallback_notes = NOTES_INIT;
	struct launch_options launch = settings->launch;

	launch.yields_stdout |= !strcmp(path, "-");
	recorder->rotation.options = &settings->rotation;
	TRY(control__open(&recorder->control, &settings->control, recorder->tell));
	TRY(destination__open(&recorder->destination, path));
	if (recorder->destination.is_stream &&
	    (settings->rotation.is_on || settings->rotation.stamps_name))
		return error__usage("%s: is no file, so it can't be given a name with the time",
				    recorder->destination.path);
	TRY(held_signals__hold(&recorder->signals));
	if (settings->command)
		TRY(workload__prepare(&recorder->workload, settings->command,
				      &recorder->signals.inherited, launch));
	TRY(targets__choose(&recorder->targets, settings, recorder->workload.pid));
	TRY(open_events__open(&recorder->opened, settings, events, &recorder->targets,
			      &fallback_notes));
	TRY(prepare_decoding(recorder));
	TRY(open_writer(recorder));
	TRY(open_events__enable(&recorder->opened, settings->control.starts_paused));
	TRY(describe_present(recorder, &recorder->targets.processes));
	start_sources(recorder);
	if (settings->command)
		TRY(workload__start(&recorder->workload));

	/* They are worth telling only now that they have helped. */
	vector__for_each(note, &fallback_notes.list)
		notes__add(recorder->notes, note->level, "%s", note->text);

	struct error *error = record_and_seal(recorder);

	if (error && !settings->is_control_run)
		let_command_finish(recorder, error);
	return error;
}

int recorder__stop_command(struct recorder *recorder)
{
	/* The file is safe by now, so a second Ctrl-C may end the wait. */
	held_signals__release(&recorder->signals);
	workload__stop(&recorder->workload,
		       recorder->signals.came_from_terminal ? CTRL_C_GRACE_MS : 0);
	workload__warn_of_signal(&recorder->workload, recorder->notes);
	return recorder->workload.status;
}

void recorder__exit(struct recorder *recorder)
{
	writer__close(recorder->writer);
	excerpt__exit(&recorder->excerpt);
	synthesizer__exit(&recorder->source_records);
	targets__exit(&recorder->targets);
	recorded_threads__exit(&recorder->recorded);
	omission_finder__exit(&recorder->omissions);
	open_events__close(&recorder->opened);
	destination__close(&recorder->destination);
	recorder__stop_command(recorder);
	event_description__exit(&recorder->description);
	rotation__exit(&recorder->rotation);
	control__close(&recorder->control);
	held_files__exit(&recorder->held_files);
	jit_files__exit(&recorder->jit_files);
	redactor__exit(&recorder->redactor);
	evlist__exit(&recorder->evlist);
	strbuf__exit(&recorder->redacted);
	strbuf__exit(&recorder->renamed);
	env__exit(&recorder->env);
}
