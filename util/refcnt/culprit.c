// SPDX-License-Identifier: GPL-2.0-only
#include "refcnt/culprit.h"

#include <ctype.h>

/* What each kind of evidence adds to the fit of a get and a put. */
enum {
	FIT_POSSIBLE = 100,
	FIT_SAME_CALL = 80,
	FIT_PRECEDENT = 60,
	FIT_SAME_COUNT = 20,
	FIT_KINDRED_NAMES = 20,
	FIT_SHARED_FRAME = 10,
	FIT_INIT = 5, /* code that never put the first reference would leak every object */

	DOUBT = 15,	  /* a suspect that fits within this of the best is listed too */
	MOST_TRIALS = 64, /* with more gets than this, they are paired just once */
};

/* The gets, or the puts, that were made at one stack. */
struct party {
	const struct stack_tally *tally;
	const struct backtrace *backtrace;
	size_t owner;
	u64 unpaired;
	s64 fit_without; /* of the best pairing that leaves one of its references over */
};

typedef VECTOR(struct party) party_list;

struct pair {
	struct party *get, *put;
	s64 fit;
};

struct trial {
	party_list gets, puts;
	VECTOR(struct pair) pairs; /* best first */
};

static void trial__exit(struct trial *trial)
{
	vector__exit(&trial->gets);
	vector__exit(&trial->puts);
	vector__exit(&trial->pairs);
}

static void trial__call_parties(struct trial *trial, const struct precedent *precedent,
				const struct history *history)
{
	vector__for_each(tally, &history->tallies) {
		const struct backtrace *backtrace =
			backtraces__of(precedent->backtraces, tally->stack);
		party_list *side = tally->kind == OPERATION_PUT ? &trial->puts : &trial->gets;

		if (tally->references)
			vector__push(side,
				     (struct party){
					     .tally = tally,
					     .backtrace = backtrace,
					     .owner = backtrace__owner(backtrace, tally->kind,
								       precedent->object_size),
				     });
	}
}

static const struct traced_frame *owner_of(const struct party *party)
{
	return &party->backtrace->frames.items[party->owner];
}

static size_t depth_of(const struct party *party)
{
	return party->backtrace->frames.count - party->owner;
}

static bool are_in_same_call(const struct party *a, const struct party *b)
{
	return depth_of(a) == depth_of(b) &&
	       backtrace__shared_depth(a->backtrace, b->backtrace) >= depth_of(a);
}

static bool is_met_in_same_call(const struct party *party, const party_list *others)
{
	vector__for_each(other, others) {
		if (are_in_same_call(party, other))
			return true;
	}
	return false;
}

struct place_sum {
	u64 references;
	const char *settled_in; /* its own function, if that both gets and puts; else NULL */
};

DEFINE_MAP(sum_by_place, const char *, struct place_sum);

static void sum_up(const party_list *parties, const party_list *others, struct sum_by_place *sums,
		   struct count_by_place *examples_with)
{
	vector__for_each(party, parties) {
		struct place_sum *sum = sum_by_place__at(sums, owner_of(party)->place);

		sum->references += party->tally->references;
		if (is_met_in_same_call(party, others))
			sum->settled_in = owner_of(party)->function;
	}
	map__for_each(place, sums)
		++*count_by_place__at(examples_with, place->key);
}

static void learn_from(struct precedent *precedent, const struct history *example)
{
	GUARD(sum_by_place__exit) struct sum_by_place gets = { 0 }, puts = { 0 };
	GUARD(trial__exit) struct trial trial = { 0 };

	trial__call_parties(&trial, precedent, example);
	sum_up(&trial.gets, &trial.puts, &gets, &precedent->examples_with);
	sum_up(&trial.puts, &trial.gets, &puts, &precedent->examples_with);
	map__for_each(get, &gets) {
		map__for_each(put, &puts) {
			if (get->value.references == put->value.references &&
			    get->value.settled_in == put->value.settled_in)
				++*count_by_pair__at(&precedent->examples_balancing,
						     (struct place_pair){ get->key, put->key });
		}
	}
}

void precedent__init(struct precedent *precedent, struct backtraces *backtraces,
		     const struct object_class *class, size_t object_size)
{
	*precedent = (struct precedent){ .backtraces = backtraces, .object_size = object_size };
	vector__for_each(example, &class->examples)
		learn_from(precedent, example);
}

void precedent__exit(struct precedent *precedent)
{
	count_by_place__exit(&precedent->examples_with);
	count_by_pair__exit(&precedent->examples_balancing);
}

/* Of the released objects that had either, the share in which the two balanced. */
static s64 fit_by_precedent(const struct precedent *precedent, struct place_pair places)
{
	const u32 *both = count_by_pair__find(&precedent->examples_balancing, places);
	const u32 *gets = count_by_place__find(&precedent->examples_with, places.get);
	const u32 *puts = count_by_place__find(&precedent->examples_with, places.put);

	return both && gets && puts ? FIT_PRECEDENT * *both / (*gets + *puts - *both) : 0;
}

/* As cache_add and cache_clear, or Cache::add and Cache::~Cache. */
static bool have_kindred_names(const char *a, const char *b)
{
	size_t length = 0;

	while (isalnum(a[length]) && a[length] == b[length])
		length++;
	return length && ispunct(a[length]) && a[length] == b[length];
}

static s64 fit_of(const struct precedent *precedent, const struct party *get,
		  const struct party *put)
{
	const struct traced_frame *getter = owner_of(get), *putter = owner_of(put);
	size_t shared = backtrace__shared_depth(get->backtrace, put->backtrace);
	s64 fit = FIT_POSSIBLE +
		  FIT_SHARED_FRAME * (s64)MIN(shared, MIN(depth_of(get), depth_of(put)));

	fit += fit_by_precedent(precedent, (struct place_pair){ getter->place, putter->place });
	if (are_in_same_call(get, put))
		fit += FIT_SAME_CALL;
	else if (have_kindred_names(getter->function, putter->function))
		fit += FIT_KINDRED_NAMES;
	if (get->tally->references > 1 && get->tally->references == put->tally->references)
		fit += FIT_SAME_COUNT;
	return fit + (get->tally->kind == OPERATION_INIT ? FIT_INIT : 0);
}

/* Among equal fits, an earlier put goes first, and takes the latest get that it can answer. */
static int compare_pairs(const void *left, const void *right)
{
	const struct pair *a = left, *b = right;

	return ORDER_BY(COMPARE(b->fit, a->fit), COMPARE(a->put, b->put), COMPARE(b->get, a->get));
}

static void trial__weigh_pairs(struct trial *trial, const struct precedent *precedent)
{
	vector__for_each(get, &trial->gets) {
		vector__for_each(put, &trial->puts) {
			if (get->tally->first < put->tally->last)
				vector__push(
					&trial->pairs,
					(struct pair){ get, put, fit_of(precedent, get, put) });
		}
	}
	vector__sort(&trial->pairs, compare_pairs);
}

/* Pairs the best first, but for one reference of @spared. Returns the sum of the fits. */
static s64 trial__pair_up(struct trial *trial, const struct party *spared)
{
	u64 last_put = 0;
	s64 fit = 0;

	vector__for_each(put, &trial->puts) {
		put->unpaired = put->tally->references;
		last_put = MAX(last_put, put->tally->last);
	}
	/* A get that came after every put is left over for certain. */
	vector__for_each(get, &trial->gets)
		get->unpaired =
			get->tally->references - (get == spared || get->tally->last > last_put);

	vector__for_each(pair, &trial->pairs) {
		u64 paired = MIN(pair->get->unpaired, pair->put->unpaired);

		pair->get->unpaired -= paired;
		pair->put->unpaired -= paired;
		fit += (s64)paired * pair->fit;
	}
	vector__for_each(get, &trial->gets)
		get->unpaired += get == spared || get->tally->last > last_put;
	return fit;
}

/*
 * A constructor that starts the count at 1 and then gets the object hands out two references in
 * one pointer. That is its own fault, and not its caller's.
 */
static size_t blamed_frame(const struct trial *trial, const struct party *get)
{
	const struct party *init = trial->gets.items;

	if (init == get || init->tally->kind != OPERATION_INIT)
		return get->owner;

	size_t shared = backtrace__shared_depth(get->backtrace, init->backtrace);
	bool is_constructor = shared == init->backtrace->frames.count;

	if (shared > depth_of(get) && (is_constructor || is_met_in_same_call(get, &trial->puts)))
		return get->backtrace->frames.count - shared;
	return get->owner;
}

static struct suspect suspect_of(const struct trial *trial, const struct party *get)
{
	const struct traced_frame *frames = get->backtrace->frames.items;
	size_t blamed = blamed_frame(trial, get);

	return (struct suspect){
		.place = frames[blamed].place,
		.through = blamed > get->backtrace->starts_in_wrapper ? frames[blamed - 1].place
								      : NULL,
		.is_likely = get->unpaired,
	};
}

/* Among equal fits, a reference that was handed on is the easier to forget, then a later one. */
static int compare_suspicion(const void *left, const void *right)
{
	const struct party *a = *(const struct party *const *)left;
	const struct party *b = *(const struct party *const *)right;

	return ORDER_BY(COMPARE(b->fit_without, a->fit_without), COMPARE(b->owner, a->owner),
			COMPARE(b, a));
}

void precedent__accuse(const struct precedent *precedent, const struct history *history,
		       suspect_list *suspects)
{
	GUARD(trial__exit) struct trial trial = { 0 };
	AUTO_VECTOR(const struct party *) ranking = { 0 };

	trial__call_parties(&trial, precedent, history);
	trial__weigh_pairs(&trial, precedent);

	bool tries_each = trial.gets.count <= MOST_TRIALS;

	vector__for_each(get, &trial.gets) {
		get->fit_without = tries_each ? trial__pair_up(&trial, get) : 0;
		vector__push(&ranking, get);
	}
	vector__sort(&ranking, compare_suspicion);
	if (!ranking.count)
		return;

	const struct party *best = ranking.items[0];

	trial__pair_up(&trial, tries_each ? best : NULL);
	vector__for_each(get, &ranking) {
		if ((*get)->unpaired ||
		    (tries_each && (*get)->fit_without + DOUBT >= best->fit_without))
			vector__push(suspects, suspect_of(&trial, *get));
	}
}
