// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/trial.h"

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

static void add_line(struct trial *trial, struct line_use *uses, size_t count)
{
	bool has_writer = false;

	for (size_t i = 0; i < count; i++)
		has_writer |= uses[i].writes;

	/* Hardware samples few stores. Where it caught none, a HITM shows that there were some. */
	for (size_t i = 0; !has_writer && !trial->evidence->is_timed && i < count; i++)
		uses[i].writes = uses[i].use->cost;
	vector__push(&trial->lines,
		     (struct used_line){
			     .uses = uses,
			     .use_count = count,
			     .is_shared = (has_writer || !trial->evidence->is_timed) &&
					  uses[0].thread != uses[count - 1].thread,
		     });
}

void trial__init(struct trial *trial, const struct evidence *evidence)
{
	*trial = (struct trial){ .evidence = evidence };
	map__for_each(entry, &evidence->uses)
		vector__push(
			&trial->uses,
			(struct line_use){
				.key = &entry->key,
				.use = &entry->value,
				.thread = machine__task(evidence->session->machine, entry->key.task)
						  ->thread,
				.bytes = bytes_of(&entry->key),
				.writes = entry->value.writes,
			});
	vector__sort(&trial->uses, compare_uses);

	struct line_use *uses = trial->uses.items;

	for (size_t first = 0, end = 0; first < trial->uses.count; first = end) {
		while (end < trial->uses.count && uses[end].key->line == uses[first].key->line)
			end++;
		add_line(trial, uses + first, end - first);
	}

	trial__judge_arrays(trial);
	vector__for_each(line, &trial->lines) {
		if (line->is_shared && !line->is_explained)
			trial__judge_line(trial, line);
	}
}

void trial__exit(struct trial *trial)
{
	vector__for_each(conflict, &trial->conflicts)
		vector__exit(&conflict->stakes);
	vector__exit(&trial->conflicts);
	vector__exit(&trial->lines);
	vector__exit(&trial->uses);
}
