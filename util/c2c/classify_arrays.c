// SPDX-License-Identifier: GPL-2.0-only
/*
 * Classifies arrays whose lines each have too few samples to show two threads at once.
 *
 * Instructions that use the same shared line are grouped, and the lines of one group count as an
 * array. Its threads must run those instructions at the same time, and each must use several lines.
 * If the threads had bytes in common, then bytes that were sampled twice would often show two
 * threads. A buffer that is passed from thread to thread fails that test, and interleaved elements
 * pass it.
 */
#include "c2c/classifier.h"

enum {
	FEWEST_PAIRS = 12,
	FEWEST_REPEATS = 6,
	MOST_FROM_ONE_LINE = 4,
	FEWEST_LINES_USED = 4,		 /* by each thread, on average */
	REPEATS_PER_SAME_BYTE_PAIR = 10, /* one in so many repeats may show two threads */
	MOST_USES = 64,			 /* of one line, that are compared with each other */
};

DEFINE_MAP(array_thread_set, u32, bool);

/* A node of a union-find over instructions. The root has the sums. */
struct array_sums {
	u32 parent;
	u64 disjoint_pairs;		   /* of two threads, in different bytes of a line */
	u64 same_byte_pairs, atomic_pairs; /* in the same bytes */
	u64 repeats;			   /* of one thread, in the same bytes */
	u64 shared_lines, resampled_lines, visits;
	u64 cost, overlaps;
	struct array_thread_set threads;
	size_t conflict; /* its place in the classifier plus one, or 0 */
	double share;
};

DEFINE_MAP(arrays, struct location, struct array_sums);

static struct array_sums *root_of(struct arrays *arrays, u32 node)
{
	struct arrays_entry *nodes = arrays->entries.items;

	while (nodes[node].value.parent != node)
		node = nodes[node].value.parent = nodes[nodes[node].value.parent].value.parent;
	return &nodes[node].value;
}

static u32 node_of(struct arrays *arrays, struct location code)
{
	bool is_new;
	struct array_sums *node = arrays__claim(arrays, code, &is_new);

	if (is_new)
		node->parent = (u32)map__count(arrays) - 1;
	return node->parent;
}

static struct location code_of(const struct line_use *use)
{
	return (struct location){ use->key->code_offset, use->key->dso_id };
}

static struct array_sums *array_at(struct arrays *arrays, struct location code)
{
	return arrays__find(arrays, code) ? root_of(arrays, node_of(arrays, code)) : NULL;
}

static struct array_sums *array_of(struct arrays *arrays, const struct used_line *line)
{
	struct array_sums *array = NULL;

	for (size_t i = 0; !array && i < line->use_count; i++)
		array = array_at(arrays, code_of(&line->uses[i]));
	return array;
}

static void join_instructions(struct arrays *arrays, const struct used_line *line)
{
	u32 first = node_of(arrays, code_of(line->uses));

	for (size_t i = 1; i < line->use_count; i++) {
		u32 other = node_of(arrays, code_of(&line->uses[i]));

		root_of(arrays, other)->parent = root_of(arrays, first)->parent;
	}
}

static void add_line(struct array_sums *array, const struct used_line *line)
{
	const struct line_use *end = line->uses + MIN(line->use_count, MOST_USES);
	u64 disjoint_pairs = 0, same_byte_pairs = 0, atomic_pairs = 0, repeats = 0;

	for (const struct line_use *a = line->uses; a < end; a++) {
		repeats += a->use->observations - 1;
		array->cost += a->use->cost;
		if (line->is_shared && (a == line->uses || a[-1].thread != a->thread)) {
			array->visits++;
			array_thread_set__at(&array->threads, a->thread);
		}
		for (const struct line_use *b = line->uses; b->thread != a->thread; b++) {
			u64 pairs = a->writes || b->writes
					    ? MIN(a->use->observations, b->use->observations)
					    : 0;

			*(a->bytes & b->bytes ? &same_byte_pairs : &disjoint_pairs) += pairs;
			atomic_pairs +=
				a->bytes & b->bytes && a->use->is_atomic && b->use->is_atomic
					? pairs
					: 0;
		}
	}
	array->disjoint_pairs += MIN(disjoint_pairs, MOST_FROM_ONE_LINE);
	array->same_byte_pairs += MIN(same_byte_pairs, MOST_FROM_ONE_LINE);
	array->atomic_pairs += MIN(atomic_pairs, MOST_FROM_ONE_LINE);
	array->repeats += MIN(repeats, MOST_FROM_ONE_LINE);
	array->shared_lines += line->is_shared;
	array->resampled_lines += line->is_shared || repeats;
}

static void classify_array(struct classifier *classifier, struct array_sums *array)
{
	double overlap = classifier->evidence->is_timed
				 ? (double)array->overlaps / (double)MAX(array->cost, 1)
				 : 1;
	bool is_false = array->disjoint_pairs >= FEWEST_PAIRS && array->repeats >= FEWEST_REPEATS &&
			array->same_byte_pairs * REPEATS_PER_SAME_BYTE_PAIR <= array->repeats;
	bool is_true = array->atomic_pairs >= FEWEST_PAIRS;

	if ((!is_false && !is_true) || overlap < evidence__least_overlap(classifier->evidence) ||
	    array->visits < FEWEST_LINES_USED * map__count(&array->threads))
		return;

	/* Of a line that two threads use evenly, two samples show both only half the time. */
	array->share = MIN(overlap, 1) *
		       MIN(2.0 * (double)array->shared_lines / (double)array->resampled_lines, 1);
	vector__push(&classifier->conflicts,
		     (struct conflict){
			     .verdict = is_false ? FALSE_SHARING : TRUE_SHARING,
			     .is_diffuse = true,
		     });
	array->conflict = classifier->conflicts.count;
}

static void add_charges(struct classifier *classifier, struct arrays *arrays,
			struct used_line *line)
{
	struct array_sums *array = array_of(arrays, line);

	if (!array || !array->conflict)
		return;

	struct conflict *conflict = &classifier->conflicts.items[array->conflict - 1];

	line->is_explained = true;
	conflict->lines += line->is_shared;
	for (size_t i = 0; i < line->use_count; i++)
		vector__push(&conflict->charges,
			     (struct charged_use){ &line->uses[i], array->share });
}

/* A line with a fifth of the samples, or a hundredth of the HITMs, can be judged by itself. */
static bool is_hot(const struct classifier *classifier, const struct used_line *line)
{
	u64 cost = 0;

	for (size_t i = 0; i < line->use_count; i++)
		cost += line->uses[i].use->cost;
	return classifier->evidence->is_timed ? cost * 5 > classifier->evidence->total_cost
					      : cost * 100 > classifier->evidence->total_cost;
}

void classifier__classify_arrays(struct classifier *classifier)
{
	GUARD(arrays__exit) struct arrays arrays = { 0 };
	AUTO_VECTOR(struct used_line *) seldom_sampled = { 0 };

	vector__for_each(line, &classifier->lines) {
		if (is_hot(classifier, line))
			continue;
		vector__push(&seldom_sampled, line);
		if (line->is_shared)
			join_instructions(&arrays, line);
	}
	vector__for_each(line, &seldom_sampled) {
		struct array_sums *array = array_of(&arrays, *line);

		if (array)
			add_line(array, *line);
	}
	map__for_each(pair, &classifier->evidence->code_overlaps) {
		struct array_sums *array = array_at(&arrays, pair->key.code);

		if (array && array == array_at(&arrays, pair->key.other))
			array->overlaps += pair->value;
	}
	map__for_each(node, &arrays) {
		if (node->value.shared_lines)
			classify_array(classifier, &node->value);
		array_thread_set__exit(&node->value.threads);
	}
	vector__for_each(line, &seldom_sampled)
		add_charges(classifier, &arrays, *line);
}
