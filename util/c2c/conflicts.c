// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/conflicts.h"

static struct conflict_key key_of(const struct conflict *conflict, const struct charged_use *charge)
{
	struct conflict_key key = { .verdict = conflict->verdict, .is_array = conflict->is_array };

	if (conflict->is_array)
		key.code = use_key__code(charge->use->key);
	else
		key.line = charge->use->key->line;
	return key;
}

/* Returns the position of the conflict that @part continues, or else of a new one. */
static u32 position_of(struct conflicts *conflicts, const struct conflict *part)
{
	vector__for_each(charge, &part->charges) {
		const u32 *position =
			conflict_positions__find(&conflicts->positions, key_of(part, charge));

		if (position)
			return *position;
	}
	vector__push(&conflicts->list,
		     (struct conflict){ part->verdict, .is_array = part->is_array });
	return (u32)conflicts->list.count - 1;
}

static void charge_sum__add(struct charge_sum *sum, const struct charged_use *charge)
{
	double earlier_cost = (double)sum->use.cost, cost = (double)charge->use->use->cost;

	sum->share = sum->use.cost ? (sum->share * earlier_cost + charge->share * cost) /
					     (earlier_cost + cost)
				   : charge->share;
	sum->thread = charge->use->thread;
	sum->writes |= charge->use->writes;
	use__add(&sum->use, charge->use->use);
}

static void add_part(struct conflicts *conflicts, const struct conflict *part)
{
	u32 position = position_of(conflicts, part);
	struct conflict *whole = &conflicts->list.items[position];

	whole->lines = MAX(whole->lines, part->lines);
	vector__for_each(charge, &part->charges) {
		const struct charge_key key = { *charge->use->key, position, charge->is_bystander };

		*conflict_positions__at(&conflicts->positions, key_of(part, charge)) = position;
		charge_sum__add(charge_sums__at(&conflicts->sums, key), charge);
	}
}

void conflicts__add_stretch(struct conflicts *conflicts, struct evidence *evidence)
{
	struct classifier classifier;

	classifier__init(&classifier, evidence);
	vector__for_each(part, &classifier.conflicts)
		add_part(conflicts, part);
	classifier__exit(&classifier);
	evidence__end_stretch(evidence);
}

void conflicts__seal(struct conflicts *conflicts)
{
	vector__reserve(&conflicts->uses, map__count(&conflicts->sums));
	map__for_each(sum, &conflicts->sums) {
		const struct use_key *key = &sum->key.use;

		vector__push(&conflicts->uses,
			     (struct line_use){ key, &sum->value.use, sum->value.thread,
						byte_set__of(key->offset, key->size),
						sum->value.writes });
		vector__push(&conflicts->list.items[sum->key.conflict].charges,
			     (struct charged_use){ vector__last(&conflicts->uses), sum->value.share,
						   sum->key.is_bystander });
	}
}

void conflicts__exit(struct conflicts *conflicts)
{
	vector__for_each(conflict, &conflicts->list)
		vector__exit(&conflict->charges);
	vector__exit(&conflicts->list);
	conflict_positions__exit(&conflicts->positions);
	charge_sums__exit(&conflicts->sums);
	vector__exit(&conflicts->uses);
}
