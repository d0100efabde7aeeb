// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/classifier.h"

static int compare_uses(const void *left, const void *right)
{
	const struct line_use *a = left, *b = right;

	return ORDER_BY(COMPARE(a->key->line, b->key->line), COMPARE(a->thread, b->thread),
			COMPARE(a->key->offset, b->key->offset),
			memcmp(a->key, b->key, sizeof(*a->key)));
}

static byte_set bytes_of(const struct use_key *key)
{
	unsigned int size = MIN(MAX(key->size, 1), LARGEST_LINE);

	return (~(byte_set)0 >> (LARGEST_LINE - size)) << key->offset % LARGEST_LINE;
}

static void add_line(struct classifier *classifier, struct line_use *uses, size_t count)
{
	bool has_writer = false;

	for (size_t i = 0; i < count; i++)
		has_writer |= uses[i].writes;

	/* Hardware samples few stores. Where it caught none, a HITM shows that there were some. */
	for (size_t i = 0; !has_writer && !classifier->evidence->is_timed && i < count; i++)
		uses[i].writes = uses[i].use->cost;
	vector__push(&classifier->lines,
		     (struct used_line){
			     .uses = uses,
			     .use_count = count,
			     .is_shared = (has_writer || !classifier->evidence->is_timed) &&
					  uses[0].thread != uses[count - 1].thread,
		     });
}

void classifier__init(struct classifier *classifier, const struct evidence *evidence)
{
	*classifier = (struct classifier){ .evidence = evidence };
	map__for_each(entry, &evidence->uses)
		vector__push(&classifier->uses,
			     (struct line_use){
				     .key = &entry->key,
				     .use = &entry->value,
				     .thread = machine__task(evidence->input->session->machine,
							     entry->key.task)
						       ->thread,
				     .bytes = bytes_of(&entry->key),
				     .writes = entry->value.writes,
			     });
	vector__sort(&classifier->uses, compare_uses);

	struct line_use *uses = classifier->uses.items;

	for (size_t first = 0, end = 0; first < classifier->uses.count; first = end) {
		while (end < classifier->uses.count && uses[end].key->line == uses[first].key->line)
			end++;
		add_line(classifier, uses + first, end - first);
	}

	classifier__classify_arrays(classifier);
	vector__for_each(line, &classifier->lines) {
		if (line->is_shared && !line->is_explained)
			classifier__classify_line(classifier, line);
	}
}

void classifier__exit(struct classifier *classifier)
{
	vector__for_each(conflict, &classifier->conflicts)
		vector__exit(&conflict->charges);
	vector__exit(&classifier->conflicts);
	vector__exit(&classifier->lines);
	vector__exit(&classifier->uses);
}
