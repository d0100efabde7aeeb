// SPDX-License-Identifier: GPL-2.0-only
#include "session/address_space.h"

#include <assert.h>
#include <string.h>

/*
 * A segment tree over the intervals between the mappings' edges. Node 1 is the root and the leaves
 * come last. Each node lists, oldest first, the mappings that cover all of it but not its parent,
 * so the mappings that ever covered an address lie on the path from its leaf to the root.
 */
struct mapping_tree {
	VECTOR(u64) edges;
	size_t leaves;
	size_t *list_start; /* of each node in `listed`, and then the end of the last */
	u32 *listed;
};

struct address_space *address_space__new(u32 id, struct address_space *parent, u64 born,
					 bool from_exec)
{
	struct address_space *space = xmalloc(sizeof(*space));

	*space = (struct address_space){
		.id = id,
		.parent = parent ? address_space__get(parent) : NULL,
		.born = born,
		.from_exec = from_exec,
	};
	refcnt__init_as(space, refcnt, 1, "address_space");
	return space;
}

static void address_space__delete(struct address_space *space)
{
	if (space->tree) {
		vector__exit(&space->tree->edges);
		free(space->tree->list_start);
		free(space->tree->listed);
		free(space->tree);
	}
	vector__for_each(mapping, &space->mappings)
		dso__put(mapping->dso);
	vector__exit(&space->mappings);
	refcnt__exit(space, refcnt);
	free(space);
}

struct address_space *address_space__get(struct address_space *space)
{
	refcnt__get(space, refcnt);
	return space;
}

void address_space__put(struct address_space *space)
{
	/* A loop, because a chain of forks can be deeper than our stack. */
	while (space && refcnt__put(space, refcnt)) {
		struct address_space *parent = space->parent;

		address_space__delete(space);
		space = parent;
	}
}

void address_space__reparent(struct address_space *space, struct address_space *parent)
{
	address_space__put(space->parent);
	space->parent = address_space__get(parent);
}

void address_space__map(struct address_space *space, const struct mapping *mapping)
{
	assert(!space->tree);
	if (mapping->start >= mapping->end)
		return;
	vector__push(&space->mappings, *mapping);
	dso__get(mapping->dso);
}

static int compare_edges(const void *a, const void *b)
{
	return COMPARE(*(const u64 *)a, *(const u64 *)b);
}

static void collect_edges(struct mapping_tree *tree, const struct address_space *space)
{
	vector__for_each(mapping, &space->mappings) {
		vector__push(&tree->edges, mapping->start);
		vector__push(&tree->edges, mapping->end);
	}
	vector__sort(&tree->edges, compare_edges);

	size_t distinct = 0;

	vector__for_each(edge, &tree->edges) {
		if (!distinct || *edge != tree->edges.items[distinct - 1])
			tree->edges.items[distinct++] = *edge;
	}
	tree->edges.count = distinct;
	tree->leaves = distinct - 1;
}

static size_t edges_up_to(const struct mapping_tree *tree, u64 address)
{
	return PARTITION_POINT(i, tree->edges.count, tree->edges.items[i] <= address);
}

enum {
	MOST_NODES = 2 * 64 /* two on each level */
};

static size_t covered_nodes(const struct mapping_tree *tree, const struct mapping *mapping,
			    size_t nodes[static MOST_NODES])
{
	size_t left = tree->leaves + edges_up_to(tree, mapping->start) - 1;
	size_t right = tree->leaves + edges_up_to(tree, mapping->end) - 1;
	size_t count = 0;

	for (; left < right; left /= 2, right /= 2) {
		if (left & 1)
			nodes[count++] = left++;
		if (right & 1)
			nodes[count++] = --right;
	}
	return count;
}

void address_space__seal(struct address_space *space)
{
	assert(!space->tree);

	size_t nodes[MOST_NODES];

	if (!space->mappings.count)
		return;

	struct mapping_tree *tree = space->tree = xcalloc(1, sizeof(*tree));

	collect_edges(tree, space);

	/* A counting sort: find where each list ends, then fill the lists from the back. */
	tree->list_start = xcalloc(2 * tree->leaves + 1, sizeof(*tree->list_start));
	vector__for_each(mapping, &space->mappings) {
		for (size_t i = covered_nodes(tree, mapping, nodes); i--;)
			tree->list_start[nodes[i]]++;
	}
	for (size_t node = 1; node <= 2 * tree->leaves; node++)
		tree->list_start[node] += tree->list_start[node - 1];

	tree->listed = xcalloc(tree->list_start[2 * tree->leaves], sizeof(*tree->listed));
	for (size_t index = space->mappings.count; index--;) {
		for (size_t i = covered_nodes(tree, &space->mappings.items[index], nodes); i--;)
			tree->listed[--tree->list_start[nodes[i]]] = (u32)index;
	}
}

/* Searches the space's own mappings, and narrows @span to where the answer holds. */
static void search_own(const struct address_space *space, u64 address, u64 time,
		       struct mapping_span *span)
{
	const struct mapping_tree *tree = space->tree;
	const struct mapping *mappings = space->mappings.items;

	if (!tree)
		return;

	size_t edges = edges_up_to(tree, address);

	if (edges)
		span->first_address = MAX(span->first_address, tree->edges.items[edges - 1]);
	if (edges < tree->edges.count)
		span->last_address = MIN(span->last_address, tree->edges.items[edges] - 1);
	if (!edges || edges == tree->edges.count)
		return;

	for (size_t node = tree->leaves + edges - 1; node; node /= 2) {
		const u32 *list = tree->listed + tree->list_start[node];
		size_t count = tree->list_start[node + 1] - tree->list_start[node];
		size_t past = PARTITION_POINT(i, count, mappings[list[i]].time <= time);

		if (past < count)
			span->last_time = MIN(span->last_time, mappings[list[past]].time - 1);
		if (past && (!span->mapping || &mappings[list[past - 1]] > span->mapping))
			span->mapping = &mappings[list[past - 1]];
	}
	if (span->mapping)
		span->first_time = span->mapping->time;
}

struct mapping_span address_space__search(const struct address_space *space, u64 address, u64 time)
{
	struct mapping_span span = { .last_address = UINT64_MAX, .last_time = UINT64_MAX };
	unsigned int execs = 0;

	search_own(space, address, time, &span);

	/* What was inherited holds from the start, whatever the parent did later. */
	struct mapping_span own = span;

	for (; !span.mapping && space->parent; space = space->parent) {
		execs += space->from_exec;
		if (execs > 1)
			break;
		search_own(space->parent, address, space->born, &span);
	}
	span.first_time = own.first_time;
	span.last_time = own.last_time;
	return span;
}
