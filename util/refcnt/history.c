// SPDX-License-Identifier: GPL-2.0-only
#include "refcnt/history.h"

enum {
	MOST_EXAMPLES = 1024,
	EXAMPLES_WITH_SAME_STACKS = 4,
};

struct object_class *tracer__class(struct tracer *tracer, const char *name)
{
	const struct interned *known = interner__add(&tracer->class_names, name, strlen(name));

	if (known->id == tracer->classes.count) {
		struct object_class *class = xcalloc(1, sizeof(*class));

		class->name = known->bytes;
		vector__push(&tracer->classes, class);
	}
	return tracer->classes.items[known->id];
}

void tracer__exit(struct tracer *tracer)
{
	vector__for_each(class, &tracer->classes) {
		vector__for_each(example, &(*class)->examples)
			history__exit(example);
		vector__exit(&(*class)->examples);
		count_by_hash__exit(&(*class)->examples_by_stacks);
		free(*class);
	}
	vector__for_each(object, &tracer->objects)
		history__exit(&object->history);
	vector__exit(&tracer->classes);
	vector__exit(&tracer->objects);
	interner__exit(&tracer->class_names);
	interner__exit(&tracer->stacks);
	flag_by_stack__exit(&tracer->gets_from_globals);
}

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
