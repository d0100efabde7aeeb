// SPDX-License-Identifier: GPL-2.0-only
#include "execution/reader/reader.h"

#include "execution/reader/decoder.h"
#include "execution/reader/spinning.h"

DEFINE_MAP(name_by_copy, const struct interned *, const struct interned *);

struct execution_reader {
	struct execution *execution;
	struct lock_tracepoints tracepoints;
	struct survey survey;
	struct kernel_locks kernel;
	struct thread_follower threads; /* all zeros if the recording has only the kernel's locks */
	struct spin_finder *spins;	/* or NULL */
	struct name_by_copy names;	/* from a decoder's copy to the execution's */
	u64 damaged;
};

static void reader__delete(void *context)
{
	struct execution_reader *reader = context;

	name_by_copy__exit(&reader->names);
	spin_finder__delete(reader->spins);
	thread_follower__exit(&reader->threads);
	kernel_locks__exit(&reader->kernel);
	survey__exit(&reader->survey);
	lock_tracepoints__exit(&reader->tracepoints);
	free(reader);
}

static const struct interned *shared_name(struct execution_reader *reader,
					  const struct interned *copy)
{
	if (!copy)
		return NULL;

	const struct interned **name = name_by_copy__at(&reader->names, copy);

	if (!*name)
		*name = interner__add(&reader->execution->names, copy->bytes, copy->size);
	return *name;
}

/* Equal names from two decoders must be one pointer. Most events have nothing to exchange. */
static struct error *consume(void *context, u64 time, const void *item, size_t size)
{
	struct execution_reader *reader = context;
	const struct lock_event *event = item;
	bool has_name = event->step == STEP_WAIT || event->step == STEP_ACQUIRED;
	struct lock_event exchanged;

	if (has_name && event->name) {
		memcpy(&exchanged, event, size);
		exchanged.name = shared_name(reader, event->name);
		event = &exchanged;
	}
	if (event->step < STEP_FUTEX_CALL || event->step >= STEP_PAUSE)
		kernel_locks__step(&reader->kernel, time, event);
	if (reader->threads.execution)
		thread_follower__step(&reader->threads, time, event);
	return NULL;
}

static bool wants_event(void *reader, const struct evsel *evsel)
{
	return ((const struct execution_reader *)reader)->tracepoints.plans[evsel->index].is_used;
}

static void start_worker(void *context, void *decoder, struct scan_thread *thread)
{
	struct execution_reader *reader = context;

	lock_decoder__init(decoder, &reader->tracepoints, reader->execution->input,
			   &thread->resolver, reader->kernel.times_holds);
}

static void emit_requests(struct execution_reader *reader,
			  const struct requests_by_lock_entry *requests)
{
	const struct wait_key key = {
		.lock = { requests->key.address, reader->kernel.space },
		.name = shared_name(reader, requests->value.name),
		.task = (u32)requests->key.task,
	};

	execution__emit_usage(reader->execution,
			      &(struct lock_usage){ key, .requests = requests->value.count });
}

static void finish_worker(void *context, void *worker)
{
	struct execution_reader *reader = context;
	struct lock_decoder *decoder = worker;

	map__for_each(requests, &decoder->requests)
		emit_requests(reader, requests);
	vector__for_each(requests, &decoder->renamed)
		emit_requests(reader, requests);
	reader->damaged += decoder->damaged;
	lock_decoder__exit(decoder);
}

static void warn_of_flaws(const struct execution_reader *reader)
{
	const struct session *session = reader->execution->session;
	u64 cut_stacks = reader->threads.waits.cut_stacks;

	if (cut_stacks)
		notes__warn(session->notes,
			    "the stacks of %" PRIu64 " wait%s are cut short inside a library, "
			    "which is then blamed; record with '--call-graph dwarf,32768'",
			    cut_stacks, plural(cut_stacks));
	if (reader->damaged)
		notes__warn(session->notes, "%s: left out %" PRIu64 " damaged lock event%s",
			    session->data->path, reader->damaged, plural(reader->damaged));
}

static struct error *finish(void *context)
{
	struct execution_reader *reader = context;
	struct execution *execution = reader->execution;

	kernel_locks__finish(&reader->kernel, execution->session->totals.last_time);
	if (reader->threads.execution)
		thread_follower__finish(&reader->threads);
	if (reader->spins)
		spin_finder__finish(reader->spins);
	warn_of_flaws(reader);
	vector__for_each(pass, &execution->passes) {
		if (pass->finish)
			pass->finish(pass->context);
	}
	return NULL;
}

static void describe_recording(struct execution *execution,
			       const struct lock_tracepoints *tracepoints, bool needs_only_states)
{
	const struct session *session = execution->session;
	const struct sample_filter *filter = execution->filter;

	execution->start = MAX(session->totals.first_time, filter->first_time);
	execution->end = MAX(MIN(session->totals.last_time, filter->last_time), execution->start);
	execution->has_states = tracepoints->has_sleeps || needs_only_states;
	execution->has_sleeps = tracepoints->has_sleeps;
	execution->has_wake_ups = tracepoints->has_wake_ups;
	execution->is_polled = tracepoints->is_polled;
	execution->has_futexes = tracepoints->has_futexes;
	execution->is_lockdep = tracepoints->is_lockdep;
	execution->has_stacks = tracepoints->has_stacks;
}

static struct error *prepare(struct execution_reader *reader,
			     const struct execution_options *options, struct scan *scan)
{
	struct execution *execution = reader->execution;
	const struct session *session = execution->session;

	if (options->needs_only_states)
		lock_tracepoints__init_empty(&reader->tracepoints, session->data);
	else
		TRY(lock_tracepoints__init(&reader->tracepoints, session->data, session->notes));
	describe_recording(execution, &reader->tracepoints, options->needs_only_states);
	kernel_locks__init(&reader->kernel, execution, options->times_holds);
	if (!options->needs_only_states && (execution->has_stacks || !execution->is_lockdep))
		dso__prefetch(machine__kernel(session->machine));
	if (!execution->has_states && !execution->has_futexes)
		return NULL;

	execution->actor_count = machine__task_count(session->machine);
	execution->actors = xcalloc(execution->actor_count, sizeof(*execution->actors));
	TRY(survey__run(&reader->survey, execution, &reader->tracepoints));
	reader->threads =
		(struct thread_follower){ execution, &reader->survey, .kernel = &reader->kernel };
	thread_follower__subscribe(&reader->threads, scan);
	if (execution->has_sleeps)
		reader->spins = spin_finder__subscribe(&reader->threads, scan);
	return NULL;
}

struct error *execution__read(struct execution *execution, struct analysis_input *input,
			      const struct execution_options *options, struct scan *scan)
{
	struct execution_reader *reader = xcalloc(1, sizeof(*reader));

	reader->execution = execution;
	execution->input = input;
	execution->session = input->session;
	execution->filter = options->filter ?: &input->filter;
	execution->sites = (struct sites){
		.namer = &input->namer,
		.notes = input->session->notes,
		.skipped_frames = options->skipped_frames,
		.wrappers.namer = &input->namer,
	};

	/* The reader comes last, so that it ends after the consumers that it has added. */
	struct error *error = prepare(reader, options, scan);
	const struct scan_consumer consumer = scan_consumer__with_decoders((struct scan_consumer){
		.context = reader,
		.wants_event = wants_event,
		.start_worker = start_worker,
		.consume = consume,
		.finish_worker = finish_worker,
		.end = finish,
		.release = reader__delete,
	});

	scan__add(scan, &consumer);
	return error;
}
