// SPDX-License-Identifier: GPL-2.0-only
#include "refcnt/history.h"

enum {
	MOST_EXAMPLES = 1024,
	EXAMPLES_WITH_SAME_STACKS = 4,
};

void history__exit(struct history *history)
{
	vector__exit(&history->tallies);
	vector__exit(&history->recent);
}

static struct stack_tally *tally_of(struct history *history, enum operation_kind kind, u32 stack)
{
	struct stack_tally *tallies = history->tallies.items;

	for (size_t i = history->tallies.count; i--;) {
		if (tallies[i].stack == stack)
			return &tallies[i];
	}
	vector__push(
		&history->tallies,
		(struct stack_tally){ .stack = stack, .kind = kind, .first = history->operations });
	return vector__last(&history->tallies);
}

void history__add(struct history *history, enum operation_kind kind, u32 stack, u64 references,
		  int count)
{
	struct stack_tally *tally = tally_of(history, kind, stack);
	struct operation operation = { stack, count };

	tally->references += references;
	tally->last = history->operations;
	if (history->recent.count < RECENT_OPERATIONS)
		vector__push(&history->recent, operation);
	else
		history->recent.items[history->operations % RECENT_OPERATIONS] = operation;
	history->operations++;
}

void object_class__add_example(struct object_class *class, struct history *history)
{
	u64 stacks = 0;

	vector__exit(&history->recent);
	vector__for_each(tally, &history->tallies)
		stacks += hash__mix(1, tally->stack + 2ULL);

	u32 *alike = class->examples.count < MOST_EXAMPLES
			     ? count_by_hash__at(&class->examples_by_stacks, stacks)
			     : NULL;

	if (alike && *alike < EXAMPLES_WITH_SAME_STACKS) {
		++*alike;
		vector__push(&class->examples, *history);
	} else {
		history__exit(history);
	}
	*history = (struct history){ 0 };
}
