// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/classifier.h"

#include "base/disjoint_sets.h"
#include "base/radix_sort.h"

enum {
	MOST_FIELDS = 64
};

DEFINE_MAP(instruction_numbers, struct location, bool);
DEFINE_MAP(group_numbers, u32, bool);

static int compare_uses(const void *left, const void *right)
{
	const struct line_use *a = left, *b = right;

	return ORDER_BY(COMPARE(a->key->line, b->key->line), COMPARE(a->thread, b->thread),
			COMPARE(a->key->offset, b->key->offset),
			COMPARE(a->use->time, b->use->time),
			COMPARE(a->key->code_offset, b->key->code_offset),
			COMPARE(a->key->dso_id, b->key->dso_id),
			COMPARE(a->key->task, b->key->task), COMPARE(a->key->size, b->key->size));
}

void used_line__find_fields(const struct used_line *line, byte_field_list *fields)
{
	for (size_t i = 0; i < line->use_count && fields->count < MOST_FIELDS; i++) {
		bool is_known = !line->uses[i].writes;

		vector__for_each(field, fields)
			is_known |= *field == line->uses[i].bytes;
		if (!is_known)
			vector__push(fields, line->uses[i].bytes);
	}
}

struct overlap used_line__test_any_bytes(const struct used_line *line,
					 struct overlap_tester *tester)
{
	const struct byte_use any = { .bytes = ALL_BYTES };

	return overlap_tester__run(tester, line->samples, line->sample_count, any, any);
}

struct overlap used_line__test_same_bytes(const struct used_line *line,
					  struct overlap_tester *tester)
{
	AUTO_FREE byte_field_list fields = { 0 };
	struct overlap sum = { 0 };

	used_line__find_fields(line, &fields);
	vector__for_each(field, &fields) {
		const struct byte_use use = { .bytes = *field };
		const struct overlap part =
			overlap_tester__run(tester, line->samples, line->sample_count, use, use);

		overlap__add(&sum, &part);
	}
	return sum;
}

static void add_line(struct classifier *classifier, struct line_use *uses, size_t use_count,
		     struct line_sample *samples, size_t sample_count)
{
	bool has_writer = false;

	for (size_t i = 0; i < use_count; i++)
		has_writer |= uses[i].writes;

	/* Hardware samples few stores. Where it caught none, a HITM shows that there were some. */
	if (!has_writer && !classifier->evidence->is_timed) {
		for (size_t i = 0; i < use_count; i++)
			uses[i].writes = uses[i].use->cost;
		for (size_t i = 0; i < sample_count; i++)
			samples[i].written = samples[i].has_cost ? samples[i].used : 0;
		has_writer = true;
	}
	vector__push(
		&classifier->lines,
		(struct used_line){
			uses,
			use_count,
			samples,
			sample_count,
			.is_shared = has_writer && uses[0].thread != uses[use_count - 1].thread,
			.group = NO_GROUP,
		});
}

static void gather_lines(struct classifier *classifier)
{
	const struct machine *machine = classifier->evidence->input->session->machine;
	line_sample_list *samples = &classifier->evidence->line_samples;

	map__for_each(entry, &classifier->evidence->uses)
		vector__push(&classifier->uses,
			     (struct line_use){
				     .key = &entry->key,
				     .use = &entry->value,
				     .thread = machine__task(machine, entry->key.task)->thread,
				     .bytes = byte_set__of(entry->key.offset, entry->key.size),
				     .writes = entry->value.writes,
			     });
	vector__sort(&classifier->uses, compare_uses);
	RADIX_SORT(samples->items, samples->count, line);

	struct line_use *uses = classifier->uses.items;

	/* Every line that has samples has uses. */
	for (size_t first = 0, end = 0, sample = 0; first < classifier->uses.count; first = end) {
		size_t first_sample = sample;

		while (end < classifier->uses.count && uses[end].key->line == uses[first].key->line)
			end++;
		while (sample < samples->count &&
		       samples->items[sample].line == uses[first].key->line)
			sample++;
		add_line(classifier, uses + first, end - first,
			 sample > first_sample ? samples->items + first_sample : NULL,
			 sample - first_sample);
	}
}

/* A line that is not shared belongs to the group of its instructions, but joins no groups. */
static void assign_groups(struct classifier *classifier)
{
	GUARD(instruction_numbers__exit) struct instruction_numbers instructions = { 0 };
	GUARD(group_numbers__exit) struct group_numbers groups = { 0 };
	AUTO_FREE disjoint_sets sets = { 0 };

	vector__for_each(line, &classifier->lines) {
		for (size_t i = 0; line->is_shared && i < line->use_count; i++)
			disjoint_sets__join(
				&sets,
				instruction_numbers__index(&instructions,
							   use_key__code(line->uses->key)),
				instruction_numbers__index(&instructions,
							   use_key__code(line->uses[i].key)));
	}
	vector__for_each(line, &classifier->lines) {
		for (size_t i = 0; line->group == NO_GROUP && i < line->use_count; i++) {
			struct location code = use_key__code(line->uses[i].key);

			if (instruction_numbers__find(&instructions, code))
				line->group = group_numbers__index(
					&groups,
					disjoint_sets__find(&sets, instruction_numbers__index(
									   &instructions, code)));
		}
	}
	while (classifier->groups.count < map__count(&groups))
		vector__push(&classifier->groups, (struct line_group){ 0 });
}

static void add_to_group(struct classifier *classifier, struct used_line *line)
{
	struct line_group *group = &classifier->groups.items[line->group];

	if (line->is_shared) {
		struct overlap any_bytes = used_line__test_any_bytes(line, classifier->tester);
		struct overlap same_bytes = used_line__test_same_bytes(line, classifier->tester);

		overlap__add(&group->any_bytes, &any_bytes);
		overlap__add(&group->same_bytes, &same_bytes);
		if (overlap__judge(&any_bytes).scale <= SCALE_4_PERIODS)
			return;
	}
	vector__push(&group->seldom_sampled, line);
}

/* Unless an atomic's own line is in conflict, its stall is that of a store whose line is. */
static void charge_pending_stores(struct classifier *classifier)
{
	struct uses_entry *uses = classifier->evidence->uses.entries.items;
	AUTO_FREE bool *is_charged = xcalloc(classifier->uses.count + 1, sizeof(*is_charged));

	vector__for_each(conflict, &classifier->conflicts) {
		vector__for_each(charge, &conflict->charges)
			is_charged[(const struct uses_entry *)charge->use->key - uses] =
				charge->share > 0;
	}
	map__for_each(entry, &classifier->evidence->barrier_stalls) {
		const struct barrier_stall *stall = &entry->key;
		const u32 *store = stall->stores, *end = store + MOST_PENDING_STORES;

		while (store < end && (*store == NO_USE || !is_charged[*store]))
			store++;
		if (store == end || (stall->atomic != NO_USE && is_charged[stall->atomic]))
			continue;
		uses[*store].value.cost += entry->value;
		uses[*store].value.stalls += entry->value;
		uses[*store].value.late_stalls += entry->value;
	}
}

void classifier__init(struct classifier *classifier, struct evidence *evidence)
{
	*classifier = (struct classifier){ .evidence = evidence };
	classifier->tester = overlap_tester__new(evidence, &evidence->line_samples);
	gather_lines(classifier);
	assign_groups(classifier);
	vector__for_each(line, &classifier->lines) {
		if (line->group != NO_GROUP)
			add_to_group(classifier, line);
	}
	vector__for_each(group, &classifier->groups)
		classifier__classify_array(classifier, group);
	vector__for_each(line, &classifier->lines) {
		if (line->is_shared && !line->is_explained)
			classifier__classify_line(classifier, line);
	}
	charge_pending_stores(classifier);
}

void classifier__exit(struct classifier *classifier)
{
	vector__for_each(conflict, &classifier->conflicts)
		vector__exit(&conflict->charges);
	vector__exit(&classifier->conflicts);
	vector__for_each(group, &classifier->groups)
		vector__exit(&group->seldom_sampled);
	vector__exit(&classifier->groups);
	vector__exit(&classifier->lines);
	vector__exit(&classifier->uses);
	overlap_tester__delete(classifier->tester);
}
