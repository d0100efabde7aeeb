// SPDX-License-Identifier: GPL-2.0-only
#include "refcnt/pairing.h"

#include <ctype.h>

#include "refcnt/sites.h"

/* What each kind of evidence adds to the fit of a get and a put. */
enum {
	FIT_POSSIBLE = 100,
	FIT_SAME_LIBRARY_CALL = 120,
	FIT_SAME_CALL = 80,
	FIT_PATTERN = 60,
	FIT_SEEN_BALANCED = 20,
	FIT_SAME_COUNT = 20,
	FIT_RELATED_NAMES = 20,
	FIT_BOTH_IN_LIBRARY = 20, /* which is likelier to be right than its caller */
	FIT_SHARED_FRAME = 10,
	FIT_KEPT_BY_CALLEE = 8,
	FIT_INIT = 5, /* code that never put the first reference would leak every object */

	FIT_MARGIN = 15,      /* a candidate that fits within this of the best is listed too */
	MOST_GETS_TRIED = 64, /* with more gets than this, they are paired just once */
};

struct pair {
	struct operation_site *get, *put;
	s64 fit;
};

struct pairing {
	struct history_sites sites;
	VECTOR(struct pair) pairs; /* best first */
};

static void pairing__exit(struct pairing *pairing)
{
	history_sites__exit(&pairing->sites);
	vector__exit(&pairing->pairs);
}

typedef const char *place_finder(const struct operation_site *site);

static const char *owners_place(const struct operation_site *site)
{
	return owner_of(site)->place;
}

struct place_sum {
	u64 references;
	const char *balanced_in; /* its own function, if that both gets and puts; else NULL */
};

DEFINE_MAP(sum_by_place, const char *, struct place_sum);

static void sum_up(const operation_site_list *sites, const operation_site_list *others,
		   place_finder *place_of, struct sum_by_place *sums,
		   struct count_by_place *examples_with)
{
	vector__for_each(site, sites) {
		struct place_sum *sum = sum_by_place__at(sums, place_of(site));

		sum->references += site->tally->references;
		if (is_met_in_same_call(site, others) && !is_made_by_library(site))
			sum->balanced_in = owner_of(site)->function;
	}
	map__for_each(place, sums)
		++*count_by_place__at(examples_with, place->key);
}

static void add_balances(struct balance_counts *counts, const struct pairing *pairing,
			 place_finder *place_of)
{
	GUARD(sum_by_place__exit) struct sum_by_place gets = { 0 }, puts = { 0 };

	sum_up(&pairing->sites.gets, &pairing->sites.puts, place_of, &gets, &counts->examples_with);
	sum_up(&pairing->sites.puts, &pairing->sites.gets, place_of, &puts, &counts->examples_with);
	map__for_each(get, &gets) {
		map__for_each(put, &puts) {
			if (get->value.references == put->value.references &&
			    get->value.balanced_in == put->value.balanced_in)
				++*count_by_pair__at(&counts->examples_balancing,
						     (struct place_pair){ get->key, put->key });
		}
	}
}

static void add_example(struct release_patterns *patterns, const struct history *example)
{
	GUARD(pairing__exit) struct pairing pairing = { 0 };

	history_sites__init(&pairing.sites, example, patterns->backtraces, patterns->object_size);
	add_balances(&patterns->by_owner, &pairing, owners_place);
	add_balances(&patterns->by_inner_place, &pairing, inner_place);
	if (pairing.sites.handed_out)
		++*count_by_place__at(pairing.sites.handed_out > 1 ? &patterns->handing_out_several
								   : &patterns->handing_out_one,
				      inner_place(pairing.sites.gets.items));
}

static void balance_counts__exit(struct balance_counts *counts)
{
	count_by_place__exit(&counts->examples_with);
	count_by_pair__exit(&counts->examples_balancing);
}

void release_patterns__exit(struct release_patterns *patterns)
{
	balance_counts__exit(&patterns->by_owner);
	balance_counts__exit(&patterns->by_inner_place);
	count_by_place__exit(&patterns->put_by_holders);
	count_by_place__exit(&patterns->handing_out_one);
	count_by_place__exit(&patterns->handing_out_several);
}

/* It grows with the share, of the released objects that had either, in which the two balanced. */
static s64 fit_by_pattern(const struct balance_counts *counts, const char *get, const char *put)
{
	const u32 *both =
		count_by_pair__find(&counts->examples_balancing, (struct place_pair){ get, put });
	const u32 *gets = count_by_place__find(&counts->examples_with, get);
	const u32 *puts = count_by_place__find(&counts->examples_with, put);

	return both && gets && puts
		       ? FIT_SEEN_BALANCED + FIT_PATTERN * *both / (*gets + *puts - *both)
		       : 0;
}

/* As cache_add and cache_clear, or Cache::add and Cache::~Cache. */
static bool have_related_names(const char *a, const char *b)
{
	size_t length = 0;

	while (isalnum(a[length]) && a[length] == b[length])
		length++;
	return length && ispunct(a[length]) && a[length] == b[length];
}

/* As when the object's maker adds it to a container, whose destructor is then likely to put it. */
static bool is_got_by_callee(const struct operation_site *get, const struct operation_site *init)
{
	return get != init && init->tally->kind == OPERATION_INIT &&
	       backtrace__shared_depth(get->backtrace, init->backtrace) >= depth_of(init) &&
	       get->backtrace->frames.count - get->backtrace->starts_in_wrapper > depth_of(init);
}

static s64 fit_of(const struct release_patterns *patterns, const struct operation_site *get,
		  const struct operation_site *put)
{
	const struct traced_frame *getter = owner_of(get), *putter = owner_of(put);
	size_t shared = backtrace__shared_depth(get->backtrace, put->backtrace);
	s64 fit = FIT_POSSIBLE +
		  FIT_SHARED_FRAME * (s64)MIN(shared, MIN(depth_of(get), depth_of(put)));

	fit += fit_by_pattern(&patterns->by_owner, getter->place, putter->place) / 2;
	fit += fit_by_pattern(&patterns->by_inner_place, inner_place(get), inner_place(put)) / 2;

	size_t library_depth = depth_in_same_library_call(get, put);

	if (library_depth)
		fit += FIT_SAME_LIBRARY_CALL + FIT_SHARED_FRAME * (s64)library_depth;
	else if (are_in_same_call(get, put))
		fit += is_made_by_library(get) ? FIT_SAME_CALL / 2 : FIT_SAME_CALL;
	else if (have_related_names(getter->function, putter->function))
		fit += FIT_RELATED_NAMES;
	if (is_made_by_library(get) && putter->is_in_library)
		fit += FIT_BOTH_IN_LIBRARY;
	if (get->tally->references > 1 && get->tally->references == put->tally->references)
		fit += FIT_SAME_COUNT;
	return fit + (get->tally->kind == OPERATION_INIT ? FIT_INIT : 0);
}

/* Among equal fits, an earlier put goes first, and takes the latest get that it can match. */
static int compare_pairs(const void *left, const void *right)
{
	const struct pair *a = left, *b = right;

	return ORDER_BY(COMPARE(b->fit, a->fit), COMPARE(a->put, b->put), COMPARE(b->get, a->get));
}

static void pairing__weigh_pairs(struct pairing *pairing, const struct release_patterns *patterns)
{
	vector__for_each(get, &pairing->sites.gets) {
		vector__for_each(put, &pairing->sites.puts) {
			bool is_kept = put->backtrace->is_nested &&
				       is_got_by_callee(get, pairing->sites.gets.items);

			if (get->tally->first < put->tally->last)
				vector__push(&pairing->pairs,
					     (struct pair){
						     get, put,
						     fit_of(patterns, get, put) +
							     (is_kept ? FIT_KEPT_BY_CALLEE : 0) });
		}
	}
	vector__sort(&pairing->pairs, compare_pairs);
}

/* Pairs the best first, but for one reference of @spared. Returns the sum of the fits. */
static s64 pairing__pair_up(struct pairing *pairing, const struct operation_site *spared)
{
	u64 last_put = 0;
	s64 fit = 0;

	vector__for_each(put, &pairing->sites.puts) {
		put->unpaired = put->tally->references;
		last_put = MAX(last_put, put->tally->last);
	}
	/* A get that came after every put is left over for certain. */
	vector__for_each(get, &pairing->sites.gets)
		get->unpaired =
			get->tally->references - (get == spared || get->tally->last > last_put);

	vector__for_each(pair, &pairing->pairs) {
		u64 paired = MIN(pair->get->unpaired, pair->put->unpaired);

		pair->get->unpaired -= paired;
		pair->put->unpaired -= paired;
		pair->get->is_paired_with_nested |= paired && pair->put->backtrace->is_nested;
		fit += (s64)paired * pair->fit;
	}
	vector__for_each(get, &pairing->sites.gets)
		get->unpaired += get == spared || get->tally->last > last_put;
	return fit;
}

static void add_holders(struct release_patterns *patterns, const struct history *example)
{
	GUARD(pairing__exit) struct pairing pairing = { 0 };

	history_sites__init(&pairing.sites, example, patterns->backtraces, patterns->object_size);
	pairing__weigh_pairs(&pairing, patterns);
	pairing__pair_up(&pairing, NULL);
	vector__for_each(get, &pairing.sites.gets) {
		if (get->is_paired_with_nested)
			++*count_by_place__at(&patterns->put_by_holders, owners_place(get));
	}
}

void release_patterns__init(struct release_patterns *patterns, struct backtraces *backtraces,
			    const struct object_class *class, size_t object_size)
{
	*patterns =
		(struct release_patterns){ .backtraces = backtraces, .object_size = object_size };
	vector__for_each(example, &class->examples)
		add_example(patterns, example);
	vector__for_each(example, &class->examples)
		add_holders(patterns, example);
}

static bool is_put_by_holders(const struct release_patterns *patterns,
			      const struct operation_site *get)
{
	const u32 *by_holders = count_by_place__find(&patterns->put_by_holders, owners_place(get));
	const u32 *all = count_by_place__find(&patterns->by_owner.examples_with, owners_place(get));

	return by_holders && all && 2 * *by_holders > *all;
}

/*
 * A constructor that starts the count at 1 and then gets the object hands out two references in
 * one pointer. That is its own fault, and not its caller's. But a lookup that makes what it can't
 * find rightly keeps one, so for any other function the released objects must show that one is
 * usual.
 */
static size_t blamed_frame(const struct release_patterns *patterns, const struct pairing *pairing,
			   const struct operation_site *get)
{
	const struct operation_site *init = pairing->sites.gets.items;

	size_t shared = get->backtrace->frames.count;

	if (pairing->sites.handed_out <= 1 || !get->is_in_first_call ||
	    count_by_place__find(&patterns->handing_out_several, inner_place(init)))
		return get->owner;
	vector__for_each(other, &pairing->sites.gets) {
		if (other->is_in_first_call)
			shared = MIN(shared,
				     backtrace__shared_depth(get->backtrace, other->backtrace));
	}

	bool is_constructor = shared == init->backtrace->frames.count;

	if (is_constructor || is_met_in_same_call(get, &pairing->sites.puts) ||
	    count_by_place__find(&patterns->handing_out_one, inner_place(init)))
		return get->backtrace->frames.count - shared;
	return get->owner;
}

static struct unmatched_get candidate_of(const struct release_patterns *patterns,
					 const struct pairing *pairing,
					 const struct operation_site *get)
{
	const struct traced_frame *frames = get->backtrace->frames.items;
	size_t blamed = blamed_frame(patterns, pairing, get);

	return (struct unmatched_get){
		.place = frames[blamed].place,
		.through = blamed > get->backtrace->starts_in_wrapper ? frames[blamed - 1].place
								      : NULL,
		.references = get->unpaired,
		.is_put_by_holders = is_put_by_holders(patterns, get),
		.stack = get->tally->stack,
		.is_put_at_times = get->unpaired < get->tally->references &&
				   is_met_in_same_call(get, &pairing->sites.puts),
		.is_init = get->tally->kind == OPERATION_INIT,
	};
}

/* Among equal fits, a reference that was handed on is the easier to forget, then a later one. */
static int compare_likelihood(const void *left, const void *right)
{
	const struct operation_site *a = *(const struct operation_site *const *)left;
	const struct operation_site *b = *(const struct operation_site *const *)right;

	return ORDER_BY(COMPARE(b->fit_without, a->fit_without), COMPARE(b->owner, a->owner),
			COMPARE(b, a));
}

void release_patterns__find_unmatched(const struct release_patterns *patterns,
				      const struct history *history, unmatched_get_list *candidates)
{
	GUARD(pairing__exit) struct pairing pairing = { 0 };
	AUTO_VECTOR(const struct operation_site *) ranking = { 0 };

	history_sites__init(&pairing.sites, history, patterns->backtraces, patterns->object_size);
	pairing__weigh_pairs(&pairing, patterns);

	bool tries_each = pairing.sites.gets.count <= MOST_GETS_TRIED;

	vector__for_each(get, &pairing.sites.gets) {
		get->fit_without = tries_each ? pairing__pair_up(&pairing, get) : 0;
		vector__push(&ranking, get);
	}
	vector__sort(&ranking, compare_likelihood);
	if (!ranking.count)
		return;

	const struct operation_site *best = ranking.items[0];

	pairing__pair_up(&pairing, tries_each ? best : NULL);
	vector__for_each(get, &ranking) {
		if ((*get)->unpaired ||
		    (tries_each && (*get)->fit_without + FIT_MARGIN >= best->fit_without))
			vector__push(candidates, candidate_of(patterns, &pairing, *get));
	}
}
