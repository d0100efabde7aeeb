// SPDX-License-Identifier: GPL-2.0-only
#include "lock/summary.h"

#include <math.h>

#include "base/str.h"
#include "lock/thresholds.h"

/* What the tallies of one row have in common. Texts are interned, so they compare as pointers. */
struct lock_row_key {
	struct lock_id lock;
	const char *name, *type;
	u32 thread; /* plus one, or 0 */
	u32 is_idle;
};

/* A number, for as long as all that are added agree on it. */
struct consensus {
	u64 value;
	bool is_set;
};

struct row_sum {
	struct durations waits, holds;
	u64 requests, failures, spin_ns, futex_ns, atomic_ns, estimated_ns;
	struct consensus address, pid, is_user;
	enum lock_type type;
	u32 latest_task;
};

/*
 * A row's tallies, linked by their positions, so that a million rows need no vector or sum each.
 */
struct chain {
	u32 first, last, length;
};

DEFINE_MAP(chains, struct lock_row_key, struct chain);
DEFINE_MAP(holder_sums, struct lock_row_key, struct row_sum);

static void consensus__add(struct consensus *consensus, u64 value)
{
	consensus->value = !consensus->is_set || consensus->value == value ? value : CELL_ABSENT;
	consensus->is_set = true;
}

static const struct task *task_of(const struct lock_summary *summary, u32 id)
{
	return machine__task(summary->profile->execution.session->machine, id);
}

static struct lock_row_key row_key_of(struct lock_summary *summary, const struct wait_key *key)
{
	const struct lock_summary_options *options = &summary->options;
	bool is_user = lock_type__is_user(key->type), is_idle = lock_type__is_idle(key->type);

	if (options->grouping == GROUP_BY_THREAD && !is_idle)
		return (struct lock_row_key){ .thread = task_of(summary, key->task)->thread + 1 };
	if (options->grouping == GROUP_BY_CGROUP && !is_idle)
		return (struct lock_row_key){ .name = task_cgroups__of(options->filter.cgroups,
								       key->task) };
	if (options->grouping == GROUP_BY_CALLER && !is_idle)
		return (struct lock_row_key){
			.name = sites__of(&summary->profile->execution.sites, key->stack, is_user)
						->label
					?: "[unknown]",
			.type = lock_type__name(key->type),
		};

	const char *name = lock_names__of(&summary->names, key);
	bool combines =
		is_user ? !options->splits_user_locks || is_idle : options->combines_kernel_locks;

	return (struct lock_row_key){
		.lock = name && combines ? (struct lock_id){ 0 } : key->lock,
		.name = name,
		.type = is_user || !name || !combines ? lock_type__family(key->type) : NULL,
		.is_idle = is_idle,
	};
}

static void add_tally(struct lock_summary *summary, struct row_sum *sum,
		      const struct tallies_entry *tally)
{
	const struct wait_key *key = &tally->key;
	bool is_user = lock_type__is_user(key->type);

	durations__add(&sum->waits, &tally->value.waits);
	durations__add(&sum->holds, &tally->value.holds);
	sum->requests += tally->value.requests;
	sum->failures += tally->value.failures;
	sum->estimated_ns += tally->value.estimated_ns;
	sum->spin_ns += tally->value.spin_ns;
	sum->futex_ns += tally->value.futex_ns;
	sum->atomic_ns += tally->value.atomic_ns;
	if (is_user || !summary->profile->execution.is_lockdep)
		sum->requests += tally->value.waits.count + tally->value.failures;
	consensus__add(&sum->address,
		       key->lock.space == SPACE_NONE ? CELL_ABSENT : key->lock.address);
	consensus__add(&sum->is_user, is_user);
	consensus__add(&sum->pid, is_user ? task_of(summary, key->task)->pid : CELL_ABSENT);
	sum->type = lock_type__prevailing(sum->type, key->type);
	sum->latest_task = MAX(sum->latest_task, key->task);
}

static void add_holders(struct lock_summary *summary, struct holder_sums *sums,
			const struct tally *tally)
{
	if (tally->spin_ns)
		holder_sums__at(sums, (struct lock_row_key){ .name = blame__name(BLAME_UNKNOWN) })
			->spin_ns += tally->spin_ns;
	for (size_t i = 0; i < tally->charge_count; i++) {
		const struct holder holder = charge__holder(&tally->charges[i]);
		struct lock_row_key key = { .name = blame__name(holder.blame) };

		if (!tally->charges[i].value.total_ns && !tally->charges[i].value.count)
			continue;

		if (!key.name)
			key.thread = task_of(summary, holder.task)->thread + 1;

		struct row_sum *sum = holder_sums__at(sums, key);

		durations__add(&sum->waits, &tally->charges[i].value);
		sum->estimated_ns += tally__estimated_part(tally, tally->charges[i].value.total_ns);
		sum->latest_task = MAX(sum->latest_task, holder.task);
	}
}

static int compare_buckets(const void *a, const void *b)
{
	return COMPARE(((const struct bucket_key *)a)->bucket,
		       ((const struct bucket_key *)b)->bucket);
}

/* By nearest rank: the shortest wait that so many percent are no longer than. */
static void find_percentiles(struct lock_row *row)
{
	AUTO_VECTOR(struct buckets_entry) buckets = { 0 };
	u64 seen = 0;

	row->wait_p50_ns = row->wait_p99_ns = CELL_ABSENT;
	for (size_t i = 0; i < row->tally_count; i++) {
		for (size_t j = 0; j < row->tallies[i]->value.bucket_count; j++)
			vector__push(&buckets, row->tallies[i]->value.buckets[j]);
	}
	vector__sort(&buckets, compare_buckets);
	vector__for_each(bucket, &buckets) {
		u64 length = MIN(MAX(bucket__length(bucket->key.bucket), row->wait_min_ns),
				 row->wait_max_ns);

		if (seen * 2 < row->contended)
			row->wait_p50_ns = length;
		if (seen * 100 < row->contended * 99)
			row->wait_p99_ns = length;
		seen += bucket->value;
	}
}

static u64 consensus__value(const struct consensus *consensus)
{
	return consensus->is_set ? consensus->value : CELL_ABSENT;
}

static enum lock_origin origin_of(const char *name)
{
	static const char *const of_recording[] = { "event_mutex", "&ctx->lock", "&ctx->mutex",
						    "&event->child_mutex" };
	static const char *const of_waiting[] = { "&hb->lock", "&rq->__lock", "&p->pi_lock" };

	if (STR_MATCHES_ANY(of_recording, name))
		return ORIGIN_RECORDING;
	return STR_MATCHES_ANY(of_waiting, name) ? ORIGIN_WAITING : ORIGIN_PROGRAM;
}

static struct lock_row make_row(struct lock_summary *summary, const struct lock_row_key *key,
				const struct row_sum *sum)
{
	struct sites *sites = &summary->profile->execution.sites;
	const struct durations *waits = &sum->waits, *holds = &sum->holds;
	const struct task *task = key->thread ? task_of(summary, sum->latest_task) : NULL;
	const char *type = task ? NULL : key->type ?: lock_type__family(sum->type);
	u64 is_user = consensus__value(&sum->is_user);

	return (struct lock_row){
		.name = task ? task->comm : key->name ?: lock_id__text(key->lock, &sites->namer->texts),
		.type = type,
		.label = type ? interner__printf(&sites->namer->texts, "%s (%s)", key->name ?: "", type) : key->name,
		.space = is_user == CELL_ABSENT ? NULL : is_user ? "user" : "kernel",
		.address = consensus__value(&sum->address),
		.pid = task ? task->pid : consensus__value(&sum->pid),
		.tid = task ? task->tid : CELL_ABSENT,
		/* A wait's request may have come before the recording, or have been lost. */
		.acquired = MAX(sum->requests, waits->count + sum->failures) - sum->failures,
		.contended = waits->count,
		.wait_total_ns = waits->total_ns + sum->spin_ns,
		.wait_average_ns = waits->count ? waits->total_ns / waits->count : 0,
		.wait_max_ns = waits->longest_ns,
		.wait_min_ns = waits->shortest_ns,
		.hold_total_ns = holds->count ? holds->total_ns : CELL_ABSENT,
		.hold_average_ns = holds->count ? holds->total_ns / holds->count : CELL_ABSENT,
		.hold_max_ns = holds->count ? holds->longest_ns : CELL_ABSENT,
		.spin_ns = sum->spin_ns,
		.futex_ns = sum->futex_ns,
		.atomic_ns = sum->atomic_ns,
		.overhead_ns = sum->futex_ns + sum->atomic_ns,
		.estimated_ns = sum->estimated_ns,
		.lock_type = sum->type,
		.origin = is_user == true ? ORIGIN_PROGRAM : origin_of(key->name),
		};
}

static void add_row(struct lock_summary *summary, const struct lock_row_key *key,
		    const struct row_sum *sum, const struct tallies_entry **tallies,
		    size_t tally_count)
{
	if (!sum->waits.count && !sum->spin_ns && summary->options.only_contended)
		return;

	lock_rows *rows = key->is_idle ? &summary->idle : &summary->rows;
	struct lock_row row = make_row(summary, key, sum);

	row.tallies = tallies;
	row.tally_count = tally_count;
	find_percentiles(&row);
	if (!row.contended && lock_row__cost(&row))
		row.acquired = row.contended = row.wait_average_ns = row.wait_max_ns =
			row.wait_min_ns = CELL_ABSENT;
	vector__push(rows, row);
}

static void chain__add(struct chain *chain, u32 *links, u32 tally)
{
	*(chain->length++ ? &links[chain->last] : &chain->first) = tally;
	chain->last = tally;
}

static void add_chain(struct lock_summary *summary, const struct chains_entry *chain,
		      const u32 *links)
{
	size_t count = chain->value.length;
	const struct tallies_entry **tallies =
		arena__new(&summary->arena, const struct tallies_entry *, count);
	struct row_sum sum = { 0 };

	for (size_t i = 0, at = chain->value.first; i < count; i++, at = links[at]) {
		tallies[i] = &summary->profile->totals.tallies.entries.items[at];
		add_tally(summary, &sum, tallies[i]);
	}
	add_row(summary, &chain->key, &sum, tallies, count);
}

static void add_rows(struct lock_summary *summary)
{
	const struct tallies *tallies = &summary->profile->totals.tallies;
	AUTO_FREE u32 *links = xcalloc(map__count(tallies), sizeof(*links));
	GUARD(holder_sums__exit) struct holder_sums holders = { 0 };
	GUARD(chains__exit) struct chains chains = { 0 };
	size_t passing = 0;

	map__for_each(tally, tallies) {
		if (!lock_filter__passes(&summary->options.filter, &summary->names, &tally->key))
			continue;
		passing++;
		if (summary->options.grouping == GROUP_BY_HOLDER &&
		    !lock_type__is_idle(tally->key.type))
			add_holders(summary, &holders, &tally->value);
		else
			chain__add(chains__at(&chains, row_key_of(summary, &tally->key)), links,
				   (u32)(tally - tallies->entries.items));
	}
	if (map__count(tallies) && !passing)
		notes__warn(summary->profile->execution.session->notes,
			    "no lock passes the filters");
	map__for_each(holder, &holders)
		add_row(summary, &holder->key, &holder->value, NULL, 0);
	map__for_each(chain, &chains)
		add_chain(summary, chain, links);
}

static int compare_rows(const void *left, const void *right, void *order)
{
	const struct lock_row *a = left, *b = right;

	return ORDER_BY((order ? column__compare(order, 0, a, b) : 0),
			COMPARE(lock_row__cost(b), lock_row__cost(a)), strcmp(a->name, b->name),
			COMPARE(a->address, b->address), COMPARE(a->pid, b->pid),
			COMPARE(a->tid, b->tid), strcmp(a->type ?: "", b->type ?: ""),
			COMPARE(b->acquired, a->acquired));
}

void lock_summary__init(struct lock_summary *summary, struct lock_profile *profile,
			const struct lock_summary_options *options)
{
	*summary = (struct lock_summary){ .profile = profile, .options = *options };
	lock_names__init(&summary->names, profile);
	if (profile->execution.has_sleeps && !profile->execution.is_lockdep &&
	    !options->splits_user_locks)
		summary->options.combines_kernel_locks = true;
	if (options->grouping == GROUP_BY_CALLER && !profile->execution.has_stacks) {
		notes__warn(profile->execution.session->notes,
			    "%s: has no stacks, so locks stand in for callers",
			    profile->execution.session->data->path);
		summary->options.grouping = GROUP_BY_LOCK;
	}
	add_rows(summary);
	vector__sort_with(&summary->rows, compare_rows, (void *)options->order);
	vector__sort_with(&summary->idle, compare_rows, NULL);
}

struct amount waits__amount(u64 total_ns, u64 count, u64 longest_ns)
{
	static const u64 timer_period_ns = 1000000; /* about; spinning has samples, and no count */
	struct amount amount =
		amount__sampled(total_ns, MAX(count ?: total_ns / timer_period_ns, 1), true);

	amount.error = hypot(hypot(amount.error, (double)longest_ns) / 2,
			     (double)total_ns * WAIT_VARIATION_PERCENT / 100);
	return amount;
}

void lock_summary__exit(struct lock_summary *summary)
{
	vector__exit(&summary->rows);
	vector__exit(&summary->idle);
	lock_names__exit(&summary->names);
	arena__exit(&summary->arena);
}
