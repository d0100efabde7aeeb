// SPDX-License-Identifier: GPL-2.0-only
#include "lock/profile.h"

#include "lock/decoder.h"
#include "lock/futexes.h"
#include "lock/recording_cost.h"
#include "lock/sleeps/spinning.h"

DEFINE_MAP(blob_by_copy, const struct interned *, const struct interned *);

struct lock_collector {
	struct lock_profile *profile;
	struct lock_tracepoints tracepoints;
	struct kernel_locks kernel;
	struct futexes futexes;
	struct wake_graph graph;
	struct wait_classes classes;
	struct sleep_accounting sleeps;
	struct recording_cost cost;
	struct blob_by_copy blobs; /* from a decoder's copy to the profile's */
	u64 damaged;
};

static void collector__delete(void *context)
{
	struct lock_collector *collector = context;

	blob_by_copy__exit(&collector->blobs);
	sleep_accounting__exit(&collector->sleeps);
	wait_classes__exit(&collector->classes);
	wake_graph__exit(&collector->graph);
	futexes__exit(&collector->futexes);
	kernel_locks__exit(&collector->kernel);
	lock_tracepoints__exit(&collector->tracepoints);
	free(collector);
}

static const struct interned *shared(struct lock_collector *collector, const struct interned *copy)
{
	if (!copy)
		return NULL;

	const struct interned **blob = blob_by_copy__at(&collector->blobs, copy);

	if (!*blob)
		*blob = interner__add(&collector->profile->blobs, copy->bytes, copy->size);
	return *blob;
}

/* Equal names from two decoders must be one pointer. Most events have nothing to exchange. */
static struct error *consume(void *context, u64 time, const void *item, size_t size)
{
	struct lock_collector *collector = context;
	const struct lock_event *event = item;
	bool has_name = event->step == STEP_WAIT || event->step == STEP_ACQUIRED;
	struct lock_event exchanged;

	if (has_name && event->name) {
		memcpy(&exchanged, event, size);
		exchanged.name = shared(collector, event->name);
		event = &exchanged;
	}
	if (event->step < STEP_FUTEX_CALL || event->step >= STEP_PAUSE)
		kernel_locks__step(&collector->kernel, time, event);
	else if (collector->profile->has_futexes)
		futexes__step(&collector->futexes, time, event);
	if (collector->profile->has_sleeps)
		sleep_accounting__step(&collector->sleeps, time, event);
	return NULL;
}

static void start_worker(void *context, void *decoder, struct scan_thread *thread)
{
	struct lock_collector *collector = context;

	lock_decoder__init(decoder, &collector->tracepoints, collector->profile->input,
			   &thread->resolver, collector->kernel.times_holds);
}

static void add_requests(struct lock_collector *collector,
			 const struct requests_by_lock_entry *requests)
{
	struct tally_key key = {
		.lock = { requests->key.address, collector->kernel.space },
		.name = shared(collector, requests->value.name),
		.task = (u32)requests->key.task,
	};

	tallies__at(&collector->profile->totals.tallies, key)->requests += requests->value.count;
}

static void finish_worker(void *context, void *worker)
{
	struct lock_collector *collector = context;
	struct lock_decoder *decoder = worker;

	map__for_each(requests, &decoder->requests)
		add_requests(collector, requests);
	vector__for_each(requests, &decoder->renamed)
		add_requests(collector, requests);
	collector->damaged += decoder->damaged;
	lock_decoder__exit(decoder);
}

static void learn_wrappers(struct lock_profile *profile)
{
	map__for_each(tally, &profile->totals.tallies) {
		if (!lock_type__is_user(tally->key.type) || lock_type__is_idle(tally->key.type))
			continue;
		for (size_t i = 0; i < tally->value.charge_count; i++) {
			if (tally->value.charges[i].key.stack)
				lock_wrappers__learn(&profile->sites.wrappers, tally->key.stack,
						     tally->value.charges[i].key.stack);
		}
	}
}

/* A site's label has as much of a path as tells it from the others, so all are read first. */
static void add_files(struct lock_profile *profile)
{
	map__for_each(tally, &profile->totals.tallies) {
		bool is_user = lock_type__is_user(tally->key.type);

		if (!is_user && !profile->has_sleeps)
			continue;

		struct dso *dso = sites__of(&profile->sites, tally->key.stack, is_user)->dso;

		if (dso && is_user && !lock_type__is_idle(tally->key.type) && dso__problem(dso))
			notes__warn(profile->session->notes, "some callers have no names: %s",
				    dso__problem(dso));
		for (size_t i = 0; i < tally->value.charge_count; i++)
			sites__of(&profile->sites, tally->value.charges[i].key.stack, is_user);
	}
	sites__forget(&profile->sites);
}

static bool wants_event(void *collector, const struct evsel *evsel)
{
	return ((const struct lock_collector *)collector)->tracepoints.plans[evsel->index].is_used;
}

static struct error *conclude(void *context)
{
	struct lock_collector *collector = context;
	const struct session *session = collector->profile->session;

	const struct sample_filter *filter = &collector->profile->input->filter;
	u64 from = MAX(session->totals.first_time, filter->first_time);

	collector->profile->budget.wall_ns =
		MAX(MIN(session->totals.last_time, filter->last_time), from) - from;
	kernel_locks__conclude(&collector->kernel, session->totals.last_time);
	collector->profile->budget.paused_ns = collector->kernel.pauses.total_ns;
	collector->profile->budget.spinning_ns += collector->kernel.pauses.estimated_ns;
	futexes__conclude(&collector->futexes, session->totals.last_time);
	if (collector->profile->has_sleeps)
		sleep_accounting__conclude(&collector->sleeps);
	collector->profile->budget.recording_cost_ns =
		recording_cost__estimate(&collector->cost, session, &collector->profile->budget);
	wait_totals__close(&collector->profile->totals);
	if (collector->profile->has_futexes)
		learn_wrappers(collector->profile);

	u64 cut_stacks = collector->futexes.cut_stacks + collector->sleeps.cut_stacks;

	if (cut_stacks)
		notes__warn(session->notes,
			    "the stacks of %" PRIu64 " wait%s are cut short inside a library, "
			    "which is then blamed; record with '--call-graph dwarf,32768'",
			    cut_stacks, plural(cut_stacks));
	add_files(collector->profile);
	if (collector->damaged)
		notes__warn(session->notes, "%s: left out %" PRIu64 " damaged lock event%s",
			    session->data->path, collector->damaged, plural(collector->damaged));
	return NULL;
}

static struct error *subscribe_to_sleeps(struct lock_collector *collector,
					 struct run_history *history, struct scan *scan)
{
	struct lock_profile *profile = collector->profile;

	TRY(wake_graph__collect(&collector->graph, profile->input, &collector->tracepoints,
				&profile->sites));
	wait_classes__init(&collector->classes, &collector->graph, &profile->sites);
	collector->sleeps = (struct sleep_accounting){ &profile->totals,
						       &profile->sites,
						       &collector->graph,
						       &collector->kernel,
						       &profile->budget,
						       history,
						       .owners.input = profile->input };
	recording_cost__subscribe(&collector->cost, scan);
	sleep_accounting__subscribe(&collector->sleeps, scan);
	spinning__subscribe(profile->input, &collector->sleeps, &collector->classes, scan);
	return NULL;
}

static struct error *prepare(struct lock_collector *collector,
			     const struct lock_profile_options *options, struct scan *scan)
{
	struct lock_profile *profile = collector->profile;
	const struct session *session = profile->session;
	const struct lock_tracepoints *tracepoints = &collector->tracepoints;

	TRY(lock_tracepoints__init(&collector->tracepoints, session->data, session->notes));
	profile->is_lockdep = collector->kernel.is_lockdep = tracepoints->is_lockdep;
	profile->has_futexes = tracepoints->has_futexes;
	profile->has_sleeps = tracepoints->has_sleeps;
	profile->is_polled = tracepoints->is_polled;
	profile->has_stacks = tracepoints->has_stacks;
	collector->kernel.times_holds = options->times_holds && profile->is_lockdep;
	if (profile->has_stacks || !profile->is_lockdep)
		dso__prefetch(machine__kernel(session->machine));
	return profile->has_sleeps ? subscribe_to_sleeps(collector, options->history, scan) : NULL;
}

struct error *lock_profile__subscribe(struct lock_profile *profile, struct analysis_input *input,
				      const struct lock_profile_options *options, struct scan *scan)
{
	struct session *session = input->session;
	struct lock_collector *collector = xmalloc(sizeof(*collector));

	*collector = (struct lock_collector){
		.profile = profile,
		.kernel = { .totals = &profile->totals,
			    .space = machine__kernel_space(session->machine)->id },
		.futexes = { .totals = &profile->totals, .sites = &profile->sites },
	};
	profile->input = input;
	profile->session = session;
	profile->totals.session = session;
	profile->totals.filter = &input->filter;
	profile->sites = (struct sites){
		.namer = &input->namer,
		.notes = session->notes,
		.skipped_frames = options->skipped_frames,
		.wrappers.namer = &input->namer,
	};

	/* The collector comes last, so that it ends after the consumers that add to it. */
	struct error *error = prepare(collector, options, scan);

	scan__add(scan, &(struct scan_consumer){
				.context = collector,
				.worker_size = sizeof(struct lock_decoder),
				.wants_event = wants_event,
				.record_types = LOCK_RECORD_TYPES,
				.visit_record = lock_decoder__visit_record,
				.start_worker = start_worker,
				.visit_sample = lock_decoder__visit,
				.consume = consume,
				.finish_worker = finish_worker,
				.end = conclude,
				.release = collector__delete,
			});
	return error;
}

struct error *lock_profile__collect(struct lock_profile *profile, struct analysis_input *input,
				    const struct lock_profile_options *options)
{
	AUTO_SCAN scan = { .session = input->session };

	TRY(lock_profile__subscribe(profile, input, options, &scan));
	return scan__run(&scan);
}

void lock_profile__exit(struct lock_profile *profile)
{
	wait_totals__exit(&profile->totals);
	sites__exit(&profile->sites);
	interner__exit(&profile->blobs);
}
