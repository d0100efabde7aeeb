// SPDX-License-Identifier: GPL-2.0-only
#include "lock/lock_stacks.h"

#include "lock/functions.h"

struct stack_export {
	struct lock_summary *summary;
	stack_entries frames;
	stack_visitor *visit;
	void *visitor;
};

static void visit_share(struct stack_export *walk, const struct wait_key *key, struct holder who,
			const struct durations *waits)
{
	struct sites *sites = &walk->summary->profile->execution.sites;
	const struct lock_site *site = sites__of(sites, who.stack, lock_type__is_user(key->type));
	const char *blame = blame__name(who.blame);

	walk->frames.count = 0;
	vector__push(
		&walk->frames,
		(struct stack_entry){ blame ?: machine__task(sites->namer->machine, who.task)->comm,
				      FRAME_THREAD });
	for (size_t i = site->callers.count; i--;)
		vector__push(&walk->frames, site->callers.items[i]);
	vector__push(&walk->frames,
		     (struct stack_entry){ lock_names__or_address(&walk->summary->names, key),
					   FRAME_OBJECT });
	walk->visit(walk->visitor, walk->frames.items, walk->frames.count, waits->count,
		    waits->total_ns);
}

static void visit_stacks(const struct stacks *stacks, stack_visitor *visit, void *visitor)
{
	struct lock_summary *summary = stacks->context;
	struct stack_export walk = { .summary = summary, .visit = visit, .visitor = visitor };

	map__for_each(entry, &summary->profile->totals.tallies) {
		const struct wait_key *key = &entry->key;
		const struct tally *tally = &entry->value;

		const struct durations spinning = { .total_ns = tally->spin_ns };
		struct durations waits = tally->waits;

		waits.total_ns += spinning.total_ns;
		if ((!waits.count && !waits.total_ns) || lock_type__is_idle(key->type) ||
		    !lock_filter__passes(&summary->options.filter, &summary->names, key))
			continue;
		if (stacks->variant == SIDE_WAITERS)
			visit_share(&walk, key,
				    (struct holder){ key->stack, key->task, BLAME_HOLDER }, &waits);
		else if (spinning.total_ns)
			visit_share(&walk, key, (struct holder){ .blame = BLAME_UNKNOWN },
				    &spinning);
		for (size_t i = 0; stacks->variant == SIDE_HOLDERS && i < tally->charge_count; i++)
			visit_share(&walk, key, charge__holder(&tally->charges[i]),
				    &tally->charges[i].value);
	}
	vector__exit(&walk.frames);
}

void lock_summary__add_stacks(struct lock_summary *summary, struct view *view)
{
	vector__push(&view->stacks, (struct stacks){ "waiters", "nanoseconds", visit_stacks,
						     summary, SIDE_WAITERS, NULL });
	vector__push(&view->stacks, (struct stacks){ "holders", "nanoseconds", visit_stacks,
						     summary, SIDE_HOLDERS, NULL });
}
