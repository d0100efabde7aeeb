// SPDX-License-Identifier: GPL-2.0-only
#include "refcnt/culprits.h"

struct judge {
	struct leak_findings *findings;
	const char *suppressions;
	VECTOR(struct leak) leaks;
	struct interner histories;
	struct count_by_place votes;	    /* the roots for which a get is a candidate */
	struct count_by_place holding_gets; /* the held objects that a get's reference is left in */
	unmatched_get_list chosen;
};

static void judge__exit(struct judge *judge)
{
	vector__exit(&judge->leaks);
	interner__exit(&judge->histories);
	count_by_place__exit(&judge->votes);
	count_by_place__exit(&judge->holding_gets);
	vector__exit(&judge->chosen);
}

void leak_findings__exit(struct leak_findings *findings)
{
	map__for_each(entry, &findings->classes) {
		struct leaking_class *class = &entry->value;

		map__for_each(group, &class->groups)
			vector__exit(&group->value.candidates);
		groups_by_history__exit(&class->groups);
		count_by_class__exit(&class->holders);
		culprits__exit(&class->culprits);
		culprits__exit(&class->global_gets);
	}
	leaking_classes__exit(&findings->classes);
	references_by_stack__exit(&findings->unmatched);
	backtraces__exit(&findings->backtraces);
}

static struct leaking_class *class_of(struct judge *judge, const struct leak *leak)
{
	struct leaking_class *class =
		leaking_classes__at(&judge->findings->classes, leak->object->class);

	class->class = leak->object->class;
	return class;
}

static struct leak_group *group_of(struct judge *judge, const struct leak *leak)
{
	return groups_by_history__at(&class_of(judge, leak)->groups, leak->history);
}

static void add_to_group(struct judge *judge, struct leak *leak)
{
	const struct history *history = &leak->object->history;
	AUTO_STRBUF bytes = { 0 };

	strbuf__add(&bytes, history->tallies.items,
		    history->tallies.count * sizeof(struct stack_tally));
	strbuf__add(&bytes, history->recent.items,
		    history->recent.count * sizeof(struct operation));
	leak->history = interner__add(&judge->histories, strbuf__text(&bytes), bytes.length)->id;

	struct leak_group *group = group_of(judge, leak);

	if (!group->first || leak->object->birth < group->first->birth)
		group->first = leak->object;
}

static void find_candidates(struct leak_findings *findings, struct leaking_class *class)
{
	GUARD(release_patterns__exit) struct release_patterns patterns;

	release_patterns__init(&patterns, &findings->backtraces, class->class,
			       class->groups.entries.items[0].value.first->size);
	map__for_each(group, &class->groups)
		release_patterns__find_unmatched(&patterns, &group->value.first->history,
						 &group->value.candidates);
}

/* Programs often leave a global's pointer in place when they put its reference. */
static bool is_temporary(const struct tracer *tracer, const struct unmatched_get *get)
{
	const bool *is_from_global = flag_by_stack__find(&tracer->gets_from_globals, get->stack);

	return get->is_put_at_times || (is_from_global && *is_from_global);
}

static void describe_gets(struct leak *leak, const unmatched_get_list *gets,
			  const struct tracer *tracer)
{
	leak->is_put_by_holders = true;
	vector__for_each(get, gets) {
		leak->has_temporary_get |= get->references && is_temporary(tracer, get);
		leak->is_put_by_holders &= !get->references || get->is_put_by_holders;
	}
}

static void vote(struct judge *judge, const struct leak *leak)
{
	vector__for_each(candidate, &group_of(judge, leak)->candidates) {
		if (leak__is_root(leak))
			++*count_by_place__at(&judge->votes, candidate->place);
		else if (candidate->references)
			++*count_by_place__at(&judge->holding_gets, candidate->place);
	}
}

static u32 votes_for(const struct judge *judge, const struct unmatched_get *candidate)
{
	const u32 *votes = count_by_place__find(&judge->votes, candidate->place);

	return votes ? *votes : 0;
}

/* Of a root's references, those that its holders have are not at fault. */
static void drop_held_references(struct judge *judge, const struct leak *root)
{
	u64 held = root->pointers < (u64)root->object->count ? root->pointers : 0;

	vector__for_each(get, &judge->chosen) {
		bool is_holders =
			count_by_place__find(&judge->holding_gets, get->place) ||
			(get->is_init && judge->chosen.count > 1 && get->references <= held);
		u64 dropped = is_holders ? MIN(held, get->references) : 0;

		get->references -= dropped;
		held -= dropped;
	}
}

/* Sets `chosen` to the gets that @leak is left with, and the ones that fit nearly as well. */
static void choose_gets(struct judge *judge, const struct leak *leak)
{
	unmatched_get_list *chosen = &judge->chosen;
	struct unmatched_get *likely = NULL, *favourite = NULL;
	size_t likely_count = 0;

	chosen->count = 0;
	vector__for_each(candidate, &group_of(judge, leak)->candidates)
		vector__push(chosen, *candidate);
	if (!leak__is_root(leak))
		return;
	vector__for_each(get, chosen) {
		likely = get->references ? get : likely;
		likely_count += get->references != 0;
		if (!favourite || votes_for(judge, get) > votes_for(judge, favourite))
			favourite = get;
	}
	if (likely_count == 1 && likely->references == 1 &&
	    votes_for(judge, favourite) > votes_for(judge, likely)) {
		likely->references = 0;
		favourite->references = 1;
	}
	drop_held_references(judge, leak);
}

/* Takes the suppressed gets out of `chosen`. Returns whether that leaves the object none. */
static bool suppress(struct judge *judge)
{
	bool has_suppressed = false, has_others = false;
	size_t kept = 0;

	vector__for_each(get, &judge->chosen) {
		if (place__is_listed(get->place, judge->suppressions) ||
		    place__is_listed(get->through, judge->suppressions)) {
			has_suppressed |= get->references != 0;
		} else {
			has_others |= get->references != 0;
			judge->chosen.items[kept++] = *get;
		}
	}
	judge->chosen.count = kept;
	return has_suppressed && !has_others;
}

static void blame(struct judge *judge, struct culprits *culprits, const char *global)
{
	vector__for_each(get, &judge->chosen) {
		bool is_repeated = false;

		for (const struct unmatched_get *earlier = judge->chosen.items; earlier < get;
		     earlier++)
			is_repeated |= earlier->place == get->place && earlier->references;
		if (global && !get->references)
			continue;

		struct culprit *culprit = culprits__at(culprits, get->place);

		if (!culprit->order)
			*culprit = (struct culprit){ get->place, get->through, global,
						     .order = map__count(culprits) };
		culprit->objects += get->references && !is_repeated;
		culprit->references += get->references;
		if (!global && get->references)
			*references_by_stack__at(&judge->findings->unmatched, get->stack) +=
				get->references;
	}
}

/* For an object that no other holds. */
static void judge_top(struct judge *judge, struct leak *leak)
{
	struct leaking_class *class = class_of(judge, leak);

	choose_gets(judge, leak);
	leak->is_suppressed = suppress(judge);
	if (leak->is_suppressed)
		return;
	if (leak->global)
		blame(judge, &class->global_gets,
		      backtraces__name_variable(&judge->findings->backtraces, leak->global));
	else
		blame(judge, &class->culprits, NULL);
}

/*
 * An object is suppressed with the one that holds it. Chains can be long, so each is walked once.
 */
static void inherit_suppression(struct judge *judge)
{
	AUTO_FREE bool *is_settled = xcalloc(judge->leaks.count, sizeof(bool));

	vector__for_each(leak, &judge->leaks) {
		const struct leak *top = leak;

		while (top->holder && !is_settled[top - judge->leaks.items])
			top = top->holder;
		for (const struct leak *held = leak; held != top; held = held->holder) {
			size_t position = (size_t)(held - judge->leaks.items);

			judge->leaks.items[position].is_suppressed = top->is_suppressed;
			is_settled[position] = true;
		}
	}
}

static void count(struct judge *judge, const struct leak *leak)
{
	struct leak_findings *findings = judge->findings;
	struct leaking_class *class = class_of(judge, leak);

	if (leak->is_suppressed) {
		findings->suppressed++;
		return;
	}
	findings->total++;
	group_of(judge, leak)->count++;
	if (leak->global) {
		findings->held_by_globals++;
		class->held_by_globals++;
		return;
	}
	class->leaks++;
	class->roots += !leak->root;
	class->roots_in_cycles += leak->is_in_cycle;
	if (leak->root) {
		++*count_by_class__at(&class->holders, leak->holder->object->class);
		class_of(judge, leak->root)->consequences++;
	}
}

static int compare_groups(const void *left, const void *right)
{
	const struct leak_group *a = &((const struct groups_by_history_entry *)left)->value;
	const struct leak_group *b = &((const struct groups_by_history_entry *)right)->value;

	return ORDER_BY(COMPARE(b->count, a->count), COMPARE(a->first->birth, b->first->birth));
}

static int compare_culprits(const void *left, const void *right)
{
	const struct culprit *a = &((const struct culprits_entry *)left)->value;
	const struct culprit *b = &((const struct culprits_entry *)right)->value;

	return ORDER_BY(COMPARE(b->objects, a->objects), COMPARE(a->order, b->order));
}

/* The roots that explain most leaks come first. */
static int compare_classes(const void *left, const void *right)
{
	const struct leaking_class *a = &((const struct leaking_classes_entry *)left)->value;
	const struct leaking_class *b = &((const struct leaking_classes_entry *)right)->value;

	return ORDER_BY(COMPARE(b->roots + b->consequences, a->roots + a->consequences),
			COMPARE(b->leaks, a->leaks), strcmp(a->class->name, b->class->name));
}

static void sort(struct leak_findings *findings)
{
	vector__sort(&findings->classes.entries, compare_classes);
	map__for_each(class, &findings->classes) {
		vector__sort(&class->value.groups.entries, compare_groups);
		vector__sort(&class->value.culprits.entries, compare_culprits);
		vector__sort(&class->value.global_gets.entries, compare_culprits);
	}
}

void leak_findings__init(struct leak_findings *findings, const struct leak_evidence *evidence)
{
	const struct tracer *tracer = evidence->tracer;
	GUARD(judge__exit)
	struct judge judge = { findings, .suppressions = evidence->suppressions };

	*findings = (struct leak_findings){ .backtraces = { &tracer->stacks,
							    .locator = evidence->locator } };
	vector__for_each(object, &tracer->objects) {
		if (!object->is_released && object->count > 0 && object->process == tracer->process)
			vector__push(&judge.leaks, (struct leak){ .object = object });
	}
	if (!judge.leaks.count)
		return;
	backtraces__add_files(&findings->backtraces);
	vector__for_each(leak, &judge.leaks)
		add_to_group(&judge, leak);
	map__for_each(class, &findings->classes)
		find_candidates(findings, &class->value);
	vector__for_each(leak, &judge.leaks)
		describe_gets(leak, &group_of(&judge, leak)->candidates, tracer);
	evidence->find_holders(judge.leaks.items, judge.leaks.count, evidence->finder_context);
	vector__for_each(leak, &judge.leaks)
		vote(&judge, leak);
	vector__for_each(leak, &judge.leaks) {
		if (!leak->holder)
			judge_top(&judge, leak);
	}
	inherit_suppression(&judge);
	vector__for_each(leak, &judge.leaks)
		count(&judge, leak);
	sort(findings);
}
