// SPDX-License-Identifier: GPL-2.0-only
#include "lock/profile.h"

#include "lock/kernel_events.h"
#include "session/resolver.h"
#include "session/scan.h"

DEFINE_MAP(blob_by_copy, uintptr_t, const struct interned *);

struct collector {
	struct lock_profile *profile;
	struct kernel_events events;
	struct waits waits;
	struct blob_by_copy blobs; /* from a worker's copy to the profile's */
	u64 damaged;
};

struct request_key {
	u64 address;
	u64 task;
};

struct requests {
	const struct interned *name;
	u64 count;
};

DEFINE_MAP(requests_by_lock, struct request_key, struct requests);

struct worker {
	const struct kernel_events *events;
	struct interner blobs;
	struct requests_by_lock requests; /* under the name that the address had last */
	struct tallies earlier_requests;  /* under those that it had before */
	u64 damaged;
	struct resolver resolver;
};

void tally__add(struct tally *sum, const struct tally *part)
{
	if (part->waits && (!sum->waits || part->shortest_ns < sum->shortest_ns))
		sum->shortest_ns = part->shortest_ns;
	sum->longest_ns = MAX(sum->longest_ns, part->longest_ns);
	sum->requests += part->requests;
	sum->failures += part->failures;
	sum->waits += part->waits;
	sum->total_ns += part->total_ns;
}

static void retire_requests(struct worker *worker, struct request_key key,
			    const struct requests *requests)
{
	struct tally_key retired = { .lock = { key.address, requests->name },
				     .task = (u32)key.task };

	tallies__at(&worker->earlier_requests, retired)->requests += requests->count;
}

/* Requests need no order, and are most of a LOCKDEP recording: they cost one lookup each. */
static void count_request(struct worker *worker, struct request_key key,
			  const struct kernel_event_plan *plan, const struct sample *sample)
{
	size_t length;
	const char *name = tracepoint_field__string(&plan->name, sample, &length);
	struct requests *requests = requests_by_lock__at(&worker->requests, key);
	const struct interned *known = requests->name;

	if (unlikely(!known || known->size != length || memcmp(known->bytes, name, length) != 0)) {
		if (known)
			retire_requests(worker, key, requests);
		*requests = (struct requests){ interner__add(&worker->blobs, name, length), 0 };
	}
	requests->count++;
}

static const struct interned *kernel_stack(struct worker *worker, const struct sample_words *chain)
{
	size_t end = 1;

	if (!chain->count || chain->words[0] != PERF_CONTEXT_KERNEL)
		return NULL;
	while (end < chain->count && chain->words[end] < PERF_CONTEXT_MAX)
		end++;
	return interner__add(&worker->blobs, chain->words + 1, (end - 1) * sizeof(u64));
}

static void describe_wait(struct worker *worker, struct lock_event *event,
			  const struct kernel_event_plan *plan, const struct sample *sample)
{
	event->type = kernel_event_plan__type(plan, sample);
	event->stack = kernel_stack(worker, &sample->callchain);
	event->name = NULL;
	if (plan->name.size) {
		size_t length;
		const char *name = tracepoint_field__string(&plan->name, sample, &length);

		event->name = interner__add(&worker->blobs, name, length);
	}
}

static void distil(void *state, const struct sample *sample, struct digest *digest)
{
	struct worker *worker = state;
	const struct stamp *stamp = &sample->stamp;
	const struct kernel_event_plan *plan = &worker->events->plans[stamp->evsel->index];

	if (!plan->is_used)
		return;
	if (unlikely(cursor__left(&sample->raw) < plan->payload_size)) {
		worker->damaged++;
		return;
	}

	const struct task *task = resolver__task(&worker->resolver, stamp);
	u64 address = tracepoint_field__integer(&plan->address, sample);

	if (plan->step == STEP_REQUEST) {
		count_request(worker, (struct request_key){ address, task->id }, plan, sample);
		return;
	}

	struct lock_event *event = digest__add(digest, stamp->time, lock_event__size(plan->step));

	event->address = address;
	event->task = task->id;
	event->actor =
		stamp->tid && stamp->tid != ID_UNKNOWN ? task->thread : ACTOR_CPU | stamp->cpu;
	event->step = kernel_event_plan__step(plan, sample);
	if (plan->step == STEP_WAIT)
		describe_wait(worker, event, plan, sample);
}

static struct error *consume(void *context, u64 time, const void *event, size_t size UNUSED)
{
	waits__step(&((struct collector *)context)->waits, time, event);
	return NULL;
}

static const struct interned *shared_blob(struct collector *collector, const struct interned *copy)
{
	if (!copy)
		return NULL;

	const struct interned **blob = blob_by_copy__at(&collector->blobs, (uintptr_t)copy);

	if (!*blob)
		*blob = interner__add(&collector->profile->blobs, copy->bytes, copy->size);
	return *blob;
}

static void add_tally(struct collector *collector, struct tally_key key, const struct tally *tally)
{
	key.lock.name = shared_blob(collector, key.lock.name);
	key.stack = shared_blob(collector, key.stack);
	tally__add(tallies__at(&collector->profile->tallies, key), tally);
}

static void tally_wait(void *context, const struct wait *wait, u64 time, enum wait_outcome outcome)
{
	struct collector *collector = context;
	const struct lock_event *start = &wait->start;
	struct tally_key key = {
		{ start->address, start->name }, start->stack, start->task, start->type
	};
	struct tally tally = { .requests = !collector->events.is_lockdep };

	if (outcome == WAIT_FINISHED) {
		tally.waits = 1;
		tally.total_ns = tally.longest_ns = tally.shortest_ns = time - wait->since;
	} else if (outcome == WAIT_FAILED) {
		tally.failures = 1;
	} else {
		return;
	}
	add_tally(collector, key, &tally);
}

static void start_worker(void *context, void *state)
{
	struct collector *collector = context;
	struct worker *worker = state;

	worker->events = &collector->events;
	resolver__init(&worker->resolver, collector->profile->session->machine);
}

static void finish_worker(void *context, void *state)
{
	struct collector *collector = context;
	struct worker *worker = state;

	/* Open waits point into the workers, so they go before the first of those does. */
	waits__conclude(&collector->waits);

	map__for_each(entry, &worker->requests)
		retire_requests(worker, entry->key, &entry->value);
	map__for_each(entry, &worker->earlier_requests)
		add_tally(collector, entry->key, &entry->value);
	collector->damaged += worker->damaged;

	blob_by_copy__exit(&collector->blobs);
	tallies__exit(&worker->earlier_requests);
	requests_by_lock__exit(&worker->requests);
	interner__exit(&worker->blobs);
}

static void collector__exit(struct collector *collector)
{
	waits__exit(&collector->waits);
	kernel_events__exit(&collector->events);
}

struct error *lock_profile__collect(struct lock_profile *profile, struct session *session)
{
	GUARD(collector__exit)
	struct collector collector = {
		.profile = profile,
		.waits = { .session = session, .close = tally_wait, .context = &collector },
	};
	const struct scan_workers workers = { &collector, sizeof(struct worker), start_worker,
					      finish_worker };

	profile->session = session;
	TRY(kernel_events__init(&collector.events, session->data));
	profile->is_lockdep = collector.events.is_lockdep;
	profile->has_stacks = collector.events.has_stacks;
	if (profile->has_stacks || !profile->is_lockdep)
		dso__prefetch(machine__kernel(session->machine));

	TRY(session__scan_in_order(session, &workers, &(struct scan_stages){ distil, consume }));
	memcpy(profile->outcomes, collector.waits.outcomes, sizeof(profile->outcomes));

	if (!collector.events.times_waits)
		notes__warn(session->notes,
			    "%s: shows no waits, because it lacks lock_contended or lock_acquired; "
			    "they need a kernel with CONFIG_LOCK_STAT",
			    session->data->path);
	if (collector.damaged)
		notes__warn(session->notes, "%s: left out %" PRIu64 " damaged lock event%s",
			    session->data->path, collector.damaged, plural(collector.damaged));
	return NULL;
}

void lock_profile__exit(struct lock_profile *profile)
{
	tallies__exit(&profile->tallies);
	interner__exit(&profile->blobs);
}
