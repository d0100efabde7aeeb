// SPDX-License-Identifier: GPL-2.0-only
#include "record/recorder.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/file.h"
#include "record/clock.h"
#include "record/host.h"
#include "record/synthesize.h"
#include "record/tracefs.h"

enum {
	FLUSH_INTERVAL_MS = 100,
	CTRL_C_GRACE_MS = 1000,	 /* the command got it too, and may want to end in its own way */
	SHORTEST_RATED_MS = 100, /* a shorter burst says little about a rate */
};

/* Blocking the last two turns a closed pipe and a file size limit into errors of write(). */
static const int held_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGCHLD, SIGPIPE, SIGXFSZ };

static struct error *hold_signals(struct recorder *recorder, int *fd)
{
	sigset_t held;

	sigemptyset(&held);
	for (size_t i = 0; i < ARRAY_SIZE(held_signals); i++)
		sigaddset(&held, held_signals[i]);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &held, &recorder->usual_mask);
	recorder->has_blocked_signals = true;

	*fd = signalfd(-1, &held, SFD_CLOEXEC | SFD_NONBLOCK);
	return *fd < 0 ? error__system(errno, "can't wait for signals") : NULL;
}

/* As under nohup. A signal that is blocked is delivered all the same. */
static bool is_ignored(int number)
{
	struct sigaction action;

	return !sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN;
}

/* Returns whether the recording is to end. */
static bool take_signals(struct recorder *recorder, int fd)
{
	struct signalfd_siginfo taken;
	bool ends = false;

	while (read(fd, &taken, sizeof(taken)) == sizeof(taken)) {
		if (taken.ssi_signo == SIGCHLD) {
			ends |= recorder->settings->command &&
				workload__has_ended(&recorder->workload);
		} else if (taken.ssi_signo != SIGHUP || !is_ignored(SIGHUP)) {
			recorder->was_interrupted_at_terminal |= taken.ssi_code == SI_KERNEL;
			ends = true;
		}
	}
	return ends;
}

static struct error *parse_ids(const char *list, pid_list *ids)
{
	for (const char *at = list; at;) {
		char *end;
		long id = strtol(at, &end, 10);

		if (id <= 0 || id > INT_MAX || (*end && *end != ','))
			return error__usage("'%s' is not a list of process or thread ids", list);
		if (kill((pid_t)id, 0) && errno == ESRCH)
			return error__new("there is no process or thread %ld", id);
		vector__push(ids, (pid_t)id);
		at = *end ? end + 1 : NULL;
	}
	return NULL;
}

static int compare_ids(const void *a, const void *b)
{
	return COMPARE(*(const pid_t *)a, *(const pid_t *)b);
}

/* @tids are recorded. @existing has a thread of each process that needs describing. */
static struct error *choose_threads(const struct recorder *recorder, pid_list *tids,
				    pid_list *existing)
{
	const struct record_settings *settings = recorder->settings;
	size_t distinct = 0;

	TRY(parse_ids(settings->pids, existing));
	vector__for_each(pid, existing)
		procfs__add_threads(tids, *pid);
	TRY(parse_ids(settings->tids, tids));
	TRY(parse_ids(settings->tids, existing));
	if (!record_settings__attaches(settings))
		vector__push(tids, record_settings__is_system_wide(settings)
					   ? ALL_THREADS
					   : recorder->workload.pid);

	vector__sort(tids, compare_ids);
	vector__for_each(tid, tids) {
		if (!distinct || *tid != tids->items[distinct - 1])
			tids->items[distinct++] = *tid;
	}
	tids->count = distinct;
	return NULL;
}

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
			.fd = recorder->output.fd,
			.path = recorder->output.path,
			.is_pipe = recorder->output.is_stream,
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
		const struct perf_event_header *record = (const void *)(records->bytes + at);

		foreign_files__note(&recorder->totals.foreign_files, record);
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

static struct error *record_until_end(struct recorder *recorder, int signals)
{
	const struct rigged_event *tracker = &recorder->rig.rigged[recorder->rig.tracker];
	AUTO_VECTOR(struct pollfd) watched = { 0 };

	vector__push(&watched, (struct pollfd){ .fd = signals, .events = POLLIN });
	vector__for_each(sampler, &tracker->samplers) {
		for (size_t place = 0; place < tracker->cpus.count; place++)
			vector__push(&watched, (struct pollfd){ .fd = sampler__fd(*sampler, place),
								.events = POLLIN });
	}

	futex_watch__start(&recorder->watch);
	while (watched.count > 1 || !record_settings__attaches(recorder->settings)) {
		if (poll(watched.items, watched.count, FLUSH_INTERVAL_MS) < 0 && errno != EINTR)
			return error__system(errno, "can't wait for events");
		if (watched.items[0].revents && take_signals(recorder, signals))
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
						 i % event->cpus.count);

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
			    lost, plural(lost),
			    100.0 * (double)lost / (double)(lost + recorder->totals.samples),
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
	AUTO_CLOSE int signals = -1;

	TRY(output__open(&recorder->output, path));
	TRY(hold_signals(recorder, &signals));
	if (settings->command)
		TRY(workload__prepare(&recorder->workload, settings->command, &recorder->usual_mask,
				      !strcmp(path, "-")));
	TRY(choose_threads(recorder, &tids, &existing));
	TRY(rig__open(&recorder->rig, settings, events, &tids, &concessions));
	TRY(open_writer(recorder));
	TRY(rig__enable(&recorder->rig));
	TRY(describe_present(recorder, &existing));
	if (settings->watches_futexes)
		start_watch(recorder, &tids, &existing);
	if (settings->command)
		TRY(workload__start(&recorder->workload));
	TRY(output__commit(&recorder->output));

	/* They are worth telling only now that they have helped. */
	vector__for_each(note, &concessions.list)
		notes__add(recorder->notes, note->level, "%s", note->text);

	u64 start_ns = clock__read(SHARED_CLOCK);

	TRY(record_until_end(recorder, signals));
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
	/* The file is safe by now, so a second Ctrl-C may end the wait. The first one is spent. */
	if (recorder->has_blocked_signals) {
		sigset_t interrupts;

		sigemptyset(&interrupts);
		sigaddset(&interrupts, SIGINT);
		sigaddset(&interrupts, SIGTERM);
		while (sigtimedwait(&interrupts, NULL, &(struct timespec){ 0 }) > 0)
			;
		sigprocmask(SIG_UNBLOCK, &interrupts, NULL);
	}
	workload__stop(&recorder->workload,
		       recorder->was_interrupted_at_terminal ? CTRL_C_GRACE_MS : 0);
	return recorder->workload.status;
}

void recorder__exit(struct recorder *recorder)
{
	if (recorder->writer)
		writer__close(recorder->writer);
	futex_watch__exit(&recorder->watch);
	rig__close(&recorder->rig);
	output__close(&recorder->output);
	recorder__stop_command(recorder);
	vector__exit(&recorder->written);
	free(recorder->header_page);
	free(recorder->header_event);
	free(recorder->printk_formats);
	foreign_files__exit(&recorder->totals.foreign_files);
	env__exit(&recorder->env);
}
