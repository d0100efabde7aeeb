// SPDX-License-Identifier: GPL-2.0-only
#include "lock/lock_stacks.h"

#include "lock/functions.h"

struct stack_export {
	struct lock_summary *summary;
	stack_entries frames;
	stack_visitor *visit;
	void *visitor;
};

/* Some waits, and the part of them that was not observed. */
struct share {
	u64 count, ns;
	u64 estimated_count, estimated_ns;
};

static void visit_with_lock(struct stack_export *walk, const struct wait_key *key, u64 count,
			    u64 ns)
{
	if (!count && !ns)
		return;
	vector__push(&walk->frames,
		     (struct stack_entry){ lock_names__or_address(&walk->summary->names, key),
					   FRAME_OBJECT });
	walk->visit(walk->visitor, walk->frames.items, walk->frames.count, count, ns);
	walk->frames.count--;
}

/* The mark of an estimate stands before the lock, so that a stack still ends with its lock. */
static void visit_share(struct stack_export *walk, const struct wait_key *key, struct holder who,
			struct share share)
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
	visit_with_lock(walk, key, share.count - share.estimated_count,
			share.ns - share.estimated_ns);
	vector__push(&walk->frames, (struct stack_entry){ "[estimated]", FRAME_LIBRARY });
	visit_with_lock(walk, key, share.estimated_count, share.estimated_ns);
}

static void visit_waiter(struct stack_export *walk, const struct wait_key *key,
			 const struct tally *tally)
{
	visit_share(walk, key, (struct holder){ key->stack, key->task, BLAME_HOLDER },
		    (struct share){ tally->waits.count, tally__wait_ns(tally),
				    tally->estimated_count, tally->estimated_ns });
}

static void visit_holders(struct stack_export *walk, const struct wait_key *key,
			  const struct tally *tally)
{
	visit_share(walk, key, (struct holder){ .blame = BLAME_UNKNOWN },
		    (struct share){ .ns = tally->spin_ns });
	for (size_t i = 0; i < tally->charge_count; i++) {
		const struct durations *waits = &tally->charges[i].value;
		u64 estimated_ns = tally__estimated_part(tally, waits->total_ns);

		visit_share(walk, key, charge__holder(&tally->charges[i]),
			    (struct share){ waits->count, waits->total_ns,
					    .estimated_ns = estimated_ns });
	}
}

static void visit_stacks(const struct stacks *stacks, stack_visitor *visit, void *visitor)
{
	struct lock_summary *summary = stacks->context;
	struct stack_export walk = { .summary = summary, .visit = visit, .visitor = visitor };

	map__for_each(entry, &summary->profile->totals.tallies) {
		const struct wait_key *key = &entry->key;

		if (lock_type__is_idle(key->type) ||
		    (!entry->value.waits.count && !entry->value.spin_ns) ||
		    !lock_filter__passes(&summary->options.filter, &summary->names, key))
			continue;
		if (stacks->variant == SIDE_WAITERS)
			visit_waiter(&walk, key, &entry->value);
		else
			visit_holders(&walk, key, &entry->value);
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
