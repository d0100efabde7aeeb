// SPDX-License-Identifier: GPL-2.0-only
#include "execution/reader/contention.h"

#include "base/str.h"
#include "execution/thresholds.h"
#include "names/locks.h"
#include "runtime/runtime.h"

/* What all the places on one futex word, or on the two words of one lock, have in common. */
struct word_facts {
	struct lock_id lock; /* its address is 0 until a place has been added */
	u32 thread;
	bool has_many_waiters, is_off_own_stack, is_unlike_mutex;
};

struct group_node {
	const struct stack *stack; /* NULL for a word whose stacks are not told apart */
	const char *atomic;	   /* the name of the lock behind a proxy word, or NULL */
	u32 word;		   /* its number plus one, if the word identifies the lock */
	u32 is_waker;
};

struct group_facts {
	u64 waits, waiting_threads, handovers, most_wakes;
	u64 total_ns, passed_over_ns, between_ns;
	u64 woken_ns, named_ns; /* the second is of edges from a "lock" to an "unlock" */
	u64 retried_ns;		/* of edges between two attempts on an atomic, the first failed */
	u64 met_ns; /* of edges from a function that waits to a broadcast by the same function */
};

struct group_member {
	u32 group, thread;
};

struct member_counts {
	u64 waits, wakes;
};

/* What is worked out for a place on the way. */
struct place_facts {
	u32 word;	    /* as in a node */
	const char *atomic; /* likewise */
	bool is_atomic_wait;
	u32 node;
	bool may_be_lock;
	u64 woken_ns, unwoken_ns; /* of its sleeps that a thread ended, and of its others */
};

DEFINE_MAP(word_facts_map, u32, struct word_facts);
DEFINE_MAP(group_nodes, struct group_node,
	   struct group_facts); /* the facts are at a group's root */
DEFINE_MAP(group_members, struct group_member, struct member_counts);

struct contention_test {
	struct wake_graph *graph;
	struct sites *sites;
	const struct machine *machine;
	struct place_facts *places;
	struct word_facts_map words;
	struct group_nodes nodes;
	disjoint_sets groups;
	struct group_members members;
};

static void contention_test__exit(struct contention_test *test)
{
	free(test->places);
	word_facts_map__exit(&test->words);
	group_nodes__exit(&test->nodes);
	vector__exit(&test->groups);
	group_members__exit(&test->members);
}

static struct wait_places_entry *place_at(const struct contention_test *test, u32 position)
{
	return &test->graph->places.entries.items[position];
}

static const struct lock_site *site_at(const struct contention_test *test, u32 position)
{
	return sites__of(test->sites, place_at(test, position)->key.stack, true);
}

static u32 word_number(struct contention_test *test, struct lock_id word)
{
	return disjoint_sets__find(&test->graph->same_words,
				   futex_words__index(&test->graph->words, word));
}

/* Gives the place the type that its call and its libraries suggest, and the start of its lock. */
static void read_primitive(struct contention_test *test, u32 position)
{
	struct wait_places_entry *entry = place_at(test, position);
	struct wait_place *place = &entry->value;
	const struct lock_site *site = site_at(test, position);

	place->type = place->is_retried_lock ? LOCK_RETRIED : entry->key.call_type;
	if (place->type == LOCK_FUTEX)
		place->type = primitive__type_of_call(site->primitive, &place->call, test->machine);
	if (place->type == LOCK_TEAM_BARRIER && site->is_in_library)
		place->type = LOCK_BARRIER;
	test->places[position].may_be_lock =
		!lock_type__is_idle(place->type) ||
		((place->type == LOCK_CONDITION || place->type == LOCK_PARKED) &&
		 !site->primitive.is_never_lock);
	if (!place->call.address)
		return;
	place->lock = (struct lock_id){ primitive__lock_address(site->primitive, &place->call,
								place->type),
					entry->key.word.space };

	u32 word = word_number(test, entry->key.word);

	disjoint_sets__join(&test->graph->same_words, word, word_number(test, place->lock));
}

static void add_to_word(struct contention_test *test, const struct wait_place *place)
{
	struct word_facts *word = word_facts_map__at(&test->words, word_number(test, place->lock));
	u32 thread = machine__task(test->machine, place->task)->thread;

	if (!word->lock.address)
		*word = (struct word_facts){ place->lock, .thread = thread };
	word->has_many_waiters |= place->has_many_waiters || thread != word->thread;
	word->is_off_own_stack |= place->is_off_own_stack;
	word->is_unlike_mutex |= place->has_other_values || place->call.value != MUTEX_CONTENDED;
}

/* Returns the static variable that the place's futex lies in, or NULL. */
static const char *variable_of(struct contention_test *test, const struct wait_place *place)
{
	return namer__static_lock(test->sites->namer,
				  machine__task(test->machine, place->task)->space,
				  place->lock.address, place->time);
}

/* A word with one waiter may be that thread's own, unless it is plainly a lock or a variable. */
static void identify_by_word(struct contention_test *test, u32 position)
{
	struct wait_place *place = &place_at(test, position)->value;
	u32 number = word_number(test, place->lock);
	const struct word_facts *word = word_facts_map__find(&test->words, number);
	const struct primitive primitive = site_at(test, position)->primitive;
	bool is_plain_lock = place->type != primitive.type ||
			     (primitive.layout && !primitive.layout->is_condition);
	const char *variable = variable_of(test, place);

	test->places[position].is_atomic_wait = primitive.is_atomic_wait;
	if (runtimes__match(PROXY_WORD_TABLES, variable)) {
		test->places[position].is_atomic_wait = place->type == LOCK_FUTEX;
		test->places[position].atomic = site_at(test, position)->atomic_name;
		return;
	}
	if (place->type == LOCK_FUTEX && !word->is_unlike_mutex)
		place->type = LOCK_USER_MUTEX;
	is_plain_lock |= place->type == LOCK_USER_MUTEX && !word->is_unlike_mutex;
	if ((is_plain_lock && !lock_type__is_idle(place->type)) ||
	    (word->is_off_own_stack && word->has_many_waiters) ||
	    (variable && !strchr(variable, '['))) {
		test->places[position].word = number + 1;
		place->lock = word->lock;
	}
}

/* One condition variable may serve for several things, so its stacks are told apart. */
static u32 node_of(struct contention_test *test, u32 position, const struct stack *stack,
		   bool is_waker)
{
	const struct place_facts *facts = &test->places[position];
	struct group_node node = { stack, NULL, facts->word, is_waker };

	if (facts->atomic ||
	    (facts->word && place_at(test, position)->value.type != LOCK_CONDITION))
		node = (struct group_node){ .atomic = facts->atomic, .word = facts->word };
	return group_nodes__index(&test->nodes, node);
}

static u32 group_of(struct contention_test *test, u32 position)
{
	return disjoint_sets__find(&test->groups, test->places[position].node);
}

static struct group_facts *facts_of(struct contention_test *test, u32 group)
{
	return &test->nodes.entries.items[group].value;
}

static bool is_evidence(const struct contention_test *test, const struct wake_edge *edge)
{
	return edge->waker.kind == WAKER_THREAD && test->places[edge->place].may_be_lock;
}

static void count_edge(struct contention_test *test, const struct wake_edges_entry *edge)
{
	u32 group = group_of(test, edge->key.place);
	u32 waker = machine__task(test->machine, edge->key.waker.task)->thread;
	struct group_facts *facts = facts_of(test, group);

	group_members__at(&test->members, (struct group_member){ group, edge->key.thread })
		->waits += edge->value.samples;
	group_members__at(&test->members, (struct group_member){ group, waker })->wakes +=
		edge->value.samples;
	facts->woken_ns += edge->value.period;
	if (site_at(test, edge->key.place)->has_lock_name &&
	    sites__of(test->sites, edge->key.waker.stack, true)->has_unlock_name)
		facts->named_ns += edge->value.period;
	if (wait_place__has_broadcasts(&place_at(test, edge->key.place)->value) &&
	    edge->key.waker.stack &&
	    site_at(test, edge->key.place)->function ==
		    sites__of(test->sites, edge->key.waker.stack, true)->function)
		facts->met_ns += edge->value.period;
	if (test->places[edge->key.place].is_atomic_wait &&
	    site_at(test, edge->key.place)->retries_atomic &&
	    lock_wrappers__waker_also_waits(&test->sites->wrappers,
					    place_at(test, edge->key.place)->key.stack,
					    edge->key.waker.stack))
		facts->retried_ns += edge->value.period;
}

static void count_waiter(struct contention_test *test, const struct wake_edges_entry *edge)
{
	struct group_member member = { group_of(test, edge->key.place), edge->key.thread };

	group_members__at(&test->members, member)->waits += edge->value.samples;
}

static void find_groups(struct contention_test *test)
{
	for (u32 i = 0; i < map__count(&test->graph->places); i++)
		test->places[i].node = node_of(test, i, place_at(test, i)->key.stack, false);
	map__for_each(edge, &test->graph->edges) {
		if (is_evidence(test, &edge->key) && edge->key.waker.stack)
			disjoint_sets__join(
				&test->groups, test->places[edge->key.place].node,
				node_of(test, edge->key.place, edge->key.waker.stack, true));
	}
	map__for_each(edge, &test->graph->edges) {
		struct place_facts *place = &test->places[edge->key.place];

		if (edge->key.waker.kind == WAKER_THREAD)
			place->woken_ns += edge->value.period;
		else
			place->unwoken_ns += edge->value.period;
		if (is_evidence(test, &edge->key))
			count_edge(test, edge);
		else if (test->graph->lacks_wakers && place->may_be_lock)
			count_waiter(test, edge);
	}
	for (u32 i = 0; i < map__count(&test->graph->places); i++) {
		struct group_facts *facts = facts_of(test, group_of(test, i));

		facts->total_ns += place_at(test, i)->value.total_ns;
		facts->between_ns += place_at(test, i)->value.between_ns;
		facts->passed_over_ns += place_at(test, i)->value.passed_over_ns;
	}
	map__for_each(member, &test->members) {
		struct group_facts *facts = facts_of(test, member->key.group);

		facts->waits += member->value.waits;
		facts->waiting_threads += member->value.waits != 0;
		facts->most_wakes = MAX(facts->most_wakes, member->value.wakes);
		facts->handovers += MIN(member->value.waits, member->value.wakes);
	}
}

static bool behaves_like_pool(const struct group_facts *facts)
{
	return percent_of(facts->passed_over_ns, facts->total_ns) > MOST_PASSED_OVER_PERCENT ||
	       (facts->total_ns && percent_of(facts->between_ns * facts->waiting_threads,
					      facts->total_ns) < LEAST_AWAKE_PERCENT);
}

static bool behaves_like_lock(struct contention_test *test, u32 position)
{
	const struct wait_place *place = &place_at(test, position)->value;
	u32 group = group_of(test, position);
	const struct group_facts *facts = facts_of(test, group);
	const struct member_counts *own = group_members__find(
		&test->members,
		(struct group_member){ group, machine__task(test->machine, place->task)->thread });

	if (MAX(facts->named_ns, facts->retried_ns) * 2 > facts->woken_ns &&
	    (test->places[position].word || facts->most_wakes >= FEWEST_NAMED_WAKES))
		return true;

	if (behaves_like_pool(facts) &&
	    (!test->places[position].word || lock_type__is_idle(place->type)))
		return false;

	/* In an interpreter all waits have one stack, so a bystander may have joined the group. */
	if (!test->places[position].word &&
	    (!own || (!own->wakes && own->waits <= FEWEST_WAITS_PER_THREAD)))
		return false;
	return facts->handovers >= FEWEST_HANDOVERS &&
	       facts->handovers * 100 >= facts->waits * LEAST_HANDOVER_PERCENT &&
	       facts->waits >= facts->waiting_threads * FEWEST_WAITS_PER_THREAD;
}

static bool looks_like_lock(struct contention_test *test, u32 position)
{
	const struct wait_place *place = &place_at(test, position)->value;
	const struct group_facts *facts = facts_of(test, group_of(test, position));

	if (facts->waiting_threads < 2 ||
	    facts->waits < facts->waiting_threads * FEWEST_WAITS_PER_THREAD)
		return false;
	if (site_at(test, position)->has_lock_name)
		return true;
	if (test->places[position].is_atomic_wait && !site_at(test, position)->retries_atomic)
		return false;
	return !behaves_like_pool(facts) &&
	       (place->type == LOCK_FUTEX || (place->call.address && !place->is_off_own_stack));
}

/* The last thread to arrive wakes all the others, from the function in which they wait. */
static bool behaves_like_barrier(struct contention_test *test, u32 position)
{
	const struct group_facts *facts = facts_of(test, group_of(test, position));

	return place_at(test, position)->value.type == LOCK_CONDITION &&
	       !site_at(test, position)->has_lock_name && facts->met_ns * 2 > facts->woken_ns;
}

static enum lock_type decide_type(struct contention_test *test, u32 position)
{
	enum lock_type type = place_at(test, position)->value.type;

	if (!test->places[position].may_be_lock || lock_type__is_surely_lock(type))
		return type;
	if (site_at(test, position)->has_barrier_name || behaves_like_barrier(test, position))
		return LOCK_BARRIER;
	if (!(test->graph->lacks_wakers ? looks_like_lock : behaves_like_lock)(test, position))
		return lock_type__is_idle(type) ? type
		       : type == LOCK_FUTEX	? LOCK_UNCLASSIFIED
						: LOCK_SIGNAL;
	if (type == LOCK_SYSV_SEMAPHORE || test->places[position].atomic ||
	    (test->places[position].word && !lock_type__is_idle(type)))
		return type;
	return LOCK_QUEUE;
}

static int compare_edges(const void *left, const void *right)
{
	const struct wake_edges_entry *a = *(void *const *)left, *b = *(void *const *)right;

	return ORDER_BY(COMPARE(b->value.period, a->value.period), COMPARE(a, b));
}

static void learn_wrappers(struct contention_test *test)
{
	AUTO_VECTOR(const struct wake_edges_entry *) edges = { 0 };

	map__for_each(edge, &test->graph->edges) {
		if (!lock_type__is_idle(place_at(test, edge->key.place)->value.type))
			vector__push(&edges, edge);
	}
	vector__sort(&edges, compare_edges);
	for (int has_waker = true; has_waker >= 0; has_waker--) {
		vector__for_each(edge, &edges) {
			const struct waker *waker = &(*edge)->key.waker;

			if ((waker->kind == WAKER_THREAD) == has_waker)
				lock_wrappers__learn(&test->sites->wrappers,
						     place_at(test, (*edge)->key.place)->key.stack,
						     has_waker ? waker->stack : NULL);
		}
	}
	sites__forget(test->sites);
}

struct site_user {
	struct site_id site;
	u64 thread; /* or ANY_THREAD */
};

#define ANY_THREAD UINT64_MAX

DEFINE_MAP(place_by_site, struct site_user, u32);

static struct site_user site_user_of(const struct contention_test *test, u32 position)
{
	const struct lock_site *site = site_at(test, position);

	return (struct site_user){
		lock_site__id(site),
		machine__task(test->machine, place_at(test, position)->value.task)->thread
	};
}

/*
 * One call may wait for a queue lock on many paths, each of which has a stack of its own. A rare
 * path has too few waits to be judged, and takes after the others of its thread.
 */
static void join_queue_locks(struct contention_test *test)
{
	GUARD(place_by_site__exit) struct place_by_site first = { 0 };
	bool is_new;

	for (u32 i = 0; i < map__count(&test->graph->places); i++) {
		struct site_user user = site_user_of(test, i);

		if (test->places[i].word || lock_type__is_idle(place_at(test, i)->value.type))
			continue;
		*place_by_site__at(&first, user) = i;
		user.thread = ANY_THREAD;

		u32 *other = place_by_site__claim(&first, user, &is_new);

		*other = is_new ? i : *other;
		disjoint_sets__join(&test->groups, test->places[i].node, test->places[*other].node);
	}
	for (u32 i = 0; i < map__count(&test->graph->places); i++) {
		const u32 *other = place_by_site__find(&first, site_user_of(test, i));
		struct wait_place *place = &place_at(test, i)->value;

		if (!other || test->places[i].word || !test->places[i].may_be_lock ||
		    test->places[i].woken_ns < test->places[i].unwoken_ns ||
		    !lock_type__is_idle(place->type))
			continue;
		place->type = place_at(test, *other)->value.type;
		test->places[i].node = test->places[*other].node;
	}
}

/* Until a runtime has compiled a method, its waits show only the runtime's own call. */
static void join_interpreted_waits(struct contention_test *test)
{
	GUARD(place_by_site__exit) struct place_by_site compiled = { 0 };

	for (u32 i = 0; i < map__count(&test->graph->places); i++) {
		const struct code_address call = site_at(test, i)->runtime_call;

		if (call.dso && place_at(test, i)->value.type == LOCK_QUEUE)
			*place_by_site__at(&compiled,
					   (struct site_user){ { call.dso, call.address },
							       site_user_of(test, i).thread }) = i;
	}
	for (u32 i = 0; i < map__count(&test->graph->places); i++) {
		const u32 *other = place_by_site__find(&compiled, site_user_of(test, i));

		if (other && place_at(test, i)->value.type == LOCK_QUEUE)
			disjoint_sets__join(&test->groups, test->places[i].node,
					    test->places[*other].node);
	}
}

static enum wait_purpose purpose_of(enum lock_type type, const struct lock_site *site)
{
	static const char *const transfers[] = { "*read*", "*write*", "open*", "splice",
						 "sendfile*" };
	static const char *const event_waits[] = { "*sigsuspend", "*sig*wait*", "pause", "msgrcv",
						   "mq_*receive" };

	switch (type) {
	case LOCK_BARRIER:
		/* A runtime's workers wait for their next task at a barrier of its own. */
		return site->is_in_library ? PURPOSE_EVENT : PURPOSE_BARRIER;
	case LOCK_DISK:
		return PURPOSE_DISK;
	case LOCK_PIPE:
	case LOCK_SOCKET:
		return PURPOSE_TRANSFER;
	case LOCK_OTHER_WAIT:
		if (STR_MATCHES_ANY(transfers, site->call.name))
			return PURPOSE_TRANSFER;
		return STR_MATCHES_ANY(event_waits, site->call.name) ? PURPOSE_EVENT
								     : PURPOSE_UNKNOWN;
	default:
		return wait_class__purpose((struct wait_class){ .type = type });
	}
}

struct idle_site {
	struct site_id site;
	u64 type;
};

DEFINE_MAP(idle_sites, struct idle_site, bool);

static void publish(struct contention_test *test, struct wait_classes *classes)
{
	GUARD(idle_sites__exit) struct idle_sites idle = { 0 };
	u64 groups = map__count(&test->nodes);

	for (u32 i = 0; i < map__count(&test->graph->places); i++) {
		struct wait_places_entry *entry = place_at(test, i);
		struct wait_place *place = &entry->value;
		struct site_id site = lock_site__id(site_at(test, i));
		bool is_idle = lock_type__is_idle(place->type);

		place->purpose = purpose_of(place->type, site_at(test, i));
		if (!test->places[i].word)
			place->lock = (struct lock_id){
				1 + (is_idle ? groups + idle_sites__index(
								&idle,
								(struct idle_site){ site,
										    place->type })
					     : group_of(test, i)),
				SPACE_NONE
			};

		const struct wait_class class = { place->lock, place->type };

		if (test->places[i].word)
			*class_by_word__at(&classes->by_word, entry->key.word) = class;
		if (site.file_or_dso && entry->key.call_type == LOCK_FUTEX &&
		    (!is_idle || !class_by_site__find(&classes->by_site, site)))
			*class_by_site__at(&classes->by_site, site) = class;
	}
	classes->last_number = groups + map__count(&idle);
}

void wait_classes__init(struct wait_classes *classes, struct wake_graph *graph, struct sites *sites)
{
	u32 count = (u32)map__count(&graph->places);
	GUARD(contention_test__exit)
	struct contention_test test = { graph, sites, sites->namer->machine,
					.places = xcalloc(count + 1, sizeof(*test.places)) };

	for (u32 i = 0; i < count; i++)
		read_primitive(&test, i);
	map__for_each(place, &graph->places) {
		if (place->value.call.address)
			add_to_word(&test, &place->value);
	}
	for (u32 i = 0; i < count; i++) {
		if (place_at(&test, i)->value.call.address)
			identify_by_word(&test, i);
	}
	find_groups(&test);
	for (u32 i = 0; i < count; i++)
		place_at(&test, i)->value.type = decide_type(&test, i);
	learn_wrappers(&test);
	join_queue_locks(&test);
	join_interpreted_waits(&test);
	publish(&test, classes);
}

void wait_classes__exit(struct wait_classes *classes)
{
	class_by_word__exit(&classes->by_word);
	class_by_site__exit(&classes->by_site);
}

struct wait_class wait_classes__at_site(struct wait_classes *classes, const struct lock_site *site,
					enum lock_type type)
{
	struct wait_class *class = class_by_site__at(&classes->by_site, lock_site__id(site));

	if (!class->type)
		*class = (struct wait_class){ { ++classes->last_number, SPACE_NONE }, type };
	return *class;
}
