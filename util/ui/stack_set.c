// SPDX-License-Identifier: GPL-2.0-only
#include "ui/stack_set.h"

#include "base/text.h"

struct stack_collector {
	struct stack_set *set;
	VECTOR(u32) key; /* the origin, then the frames */
	struct strbuf name;
};

void stack_set__exit(struct stack_set *set)
{
	vector__exit(&set->sums);
	interner__exit(&set->names);
	interner__exit(&set->keys);
}

static void add_frame(struct stack_collector *collector, const char *name)
{
	struct stack_set *set = collector->set;
	struct strbuf *escaped = &collector->name;

	strbuf__truncate(escaped, 0);
	text__add(escaped, name && *name ? name : "[unknown]");
	for (char *at = escaped->bytes; set->separator && (at = strchr(at, set->separator));)
		*at = ':';
	vector__push(&collector->key,
		     interner__add(&set->names, escaped->bytes, escaped->length)->id);
}

static void collect(void *visitor, const struct stack_entry *frames, size_t depth, u64 samples,
		    u64 weight)
{
	struct stack_collector *collector = visitor;
	struct stack_set *set = collector->set;

	collector->key.count = 1;
	for (size_t i = 0; i < depth; i++)
		add_frame(collector, frames[i].name);
	if (!depth)
		add_frame(collector, NULL);

	const struct interned *key =
		interner__add(&set->keys, collector->key.items, collector->key.count * sizeof(u32));
	const u32 *words = (const u32 *)key->bytes;

	if (key->id == set->sums.count)
		vector__push(&set->sums, (struct stack_sum){ .frames = words + 1,
							     .depth = collector->key.count - 1,
							     .origin = words[0] });
	set->sums.items[key->id].samples += samples;
	set->sums.items[key->id].weight += weight;
}

void stack_set__add(struct stack_set *set, const struct stacks *stacks, u32 origin)
{
	struct stack_collector collector = { .set = set };

	vector__push(&collector.key, origin);
	stacks->visit(stacks, collect, &collector);
	vector__exit(&collector.key);
	strbuf__exit(&collector.name);
}

static int compare_sums(const void *left, const void *right, void *set)
{
	const struct stack_sum *a = left, *b = right;

	for (size_t i = 0; i < MIN(a->depth, b->depth); i++) {
		if (a->frames[i] != b->frames[i])
			return strcmp(stack_set__name(set, a->frames[i]),
				      stack_set__name(set, b->frames[i]));
	}
	return ORDER_BY(COMPARE(a->depth, b->depth), COMPARE(a->origin, b->origin));
}

void stack_set__sort(struct stack_set *set)
{
	vector__sort_with(&set->sums, compare_sums, set);
}
