// SPDX-License-Identifier: GPL-2.0-only
#include "lock/profile.h"

#include "lock/distiller.h"
#include "lock/futexes.h"
#include "lock/kernel_locks.h"

DEFINE_MAP(blob_by_copy, const struct interned *, const struct interned *);

struct collector {
	struct lock_profile *profile;
	struct lock_tracepoints tracepoints;
	struct kernel_locks kernel;
	struct futexes futexes;
	struct blob_by_copy blobs; /* from a distiller's copy to the profile's */
	u64 damaged;
};

static void collector__exit(struct collector *collector)
{
	blob_by_copy__exit(&collector->blobs);
	futexes__exit(&collector->futexes);
	kernel_locks__exit(&collector->kernel);
	lock_tracepoints__exit(&collector->tracepoints);
}

static const struct interned *shared(struct collector *collector, const struct interned *copy)
{
	if (!copy)
		return NULL;

	const struct interned **blob = blob_by_copy__at(&collector->blobs, copy);

	if (!*blob)
		*blob = interner__add(&collector->profile->blobs, copy->bytes, copy->size);
	return *blob;
}

/* Equal stacks from two distillers must be one pointer. Most events have nothing to exchange. */
static struct error *consume(void *context, u64 time, const void *item, size_t size)
{
	struct collector *collector = context;
	const struct lock_event *event = item;
	bool has_stack = event->step == STEP_WAIT || event->step == STEP_RELEASE ||
			 event->step == STEP_FUTEX_CALL || event->step == STEP_FUTEX_SEEN;
	bool has_name = event->step == STEP_WAIT || event->step == STEP_ACQUIRED;
	struct lock_event exchanged;

	if ((has_stack && event->stack) || (has_name && event->name)) {
		memcpy(&exchanged, event, size);
		exchanged.stack = has_stack ? shared(collector, event->stack) : NULL;
		exchanged.name = has_name ? shared(collector, event->name) : NULL;
		event = &exchanged;
	}
	if (event->step < STEP_FUTEX_CALL)
		kernel_locks__step(&collector->kernel, time, event);
	else
		futexes__step(&collector->futexes, time, event);
	return NULL;
}

static void start_worker(void *context, void *distiller)
{
	struct collector *collector = context;

	distiller__init(distiller, &collector->tracepoints, collector->profile->session->machine,
			collector->kernel.times_holds);
}

static void add_requests(struct collector *collector, const struct requests_by_lock_entry *requests)
{
	struct tally_key key = {
		.lock = { requests->key.address, collector->kernel.space },
		.name = shared(collector, requests->value.name),
		.task = (u32)requests->key.task,
	};

	tallies__at(&collector->profile->ledger.tallies, key)->requests += requests->value.count;
}

static void finish_worker(void *context, void *worker)
{
	struct collector *collector = context;
	struct distiller *distiller = worker;

	map__for_each(requests, &distiller->requests)
		add_requests(collector, requests);
	vector__for_each(requests, &distiller->renamed)
		add_requests(collector, requests);
	collector->damaged += distiller->damaged;
	distiller__exit(distiller);
}

/* A site's label has as much of a path as tells it from the others, which only now are all known.
 */
static void add_files(struct lock_profile *profile)
{
	map__for_each(tally, &profile->ledger.tallies) {
		if (!lock_type__is_user(tally->key.type))
			continue;
		for (size_t i = 0; i < tally->value.charge_count; i++)
			sites__of(&profile->sites, tally->value.charges[i].key.holder.stack, true);
	}
	sites__forget(&profile->sites);
}

struct error *lock_profile__collect(struct lock_profile *profile, struct session *session,
				    const struct lock_profile_options *options)
{
	GUARD(collector__exit)
	struct collector collector = {
		.profile = profile,
		.kernel = { .ledger = &profile->ledger,
			    .space = machine__kernel_space(session->machine)->id },
		.futexes = { .ledger = &profile->ledger, .sites = &profile->sites },
	};
	const struct lock_tracepoints *tracepoints = &collector.tracepoints;
	const struct scan_workers workers = { &collector, sizeof(struct distiller), start_worker,
					      finish_worker };

	profile->session = session;
	profile->ledger.session = session;
	profile->sites = (struct sites){
		.machine = session->machine,
		.notes = session->notes,
		.skipped_frames = options->skipped_frames,
	};
	TRY(lock_tracepoints__init(&collector.tracepoints, session->data, session->notes));
	profile->is_lockdep = collector.kernel.is_lockdep = tracepoints->is_lockdep;
	profile->has_futexes = tracepoints->has_futexes;
	profile->has_stacks = tracepoints->has_stacks;
	collector.kernel.times_holds = options->times_holds && profile->is_lockdep;
	if (profile->has_stacks || !profile->is_lockdep)
		dso__prefetch(machine__kernel(session->machine));

	TRY(session__scan_in_order(session, &workers,
				   &(struct scan_stages){ distiller__distil, consume }));
	kernel_locks__conclude(&collector.kernel, session->totals.last_sample_time);
	futexes__conclude(&collector.futexes, session->totals.last_sample_time);
	ledger__close(&profile->ledger);
	add_files(profile);

	if (collector.damaged)
		notes__warn(session->notes, "%s: left out %" PRIu64 " damaged lock event%s",
			    session->data->path, collector.damaged, plural(collector.damaged));
	return NULL;
}

void lock_profile__exit(struct lock_profile *profile)
{
	ledger__exit(&profile->ledger);
	sites__exit(&profile->sites);
	interner__exit(&profile->blobs);
}
