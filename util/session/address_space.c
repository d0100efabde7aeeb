// SPDX-License-Identifier: GPL-2.0-only
#include "session/address_space.h"

#include <assert.h>
#include <string.h>
#include <sys/mman.h>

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
	vector__exit(&space->texts);
	address_space__put(space->generated);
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
	if (mapping->protection & PROT_EXEC && mapping->dso->identity.kind == DSO_FILE &&
	    !dso__is_generated(mapping->dso))
		vector__push(&space->texts, (u32)space->mappings.count);
	vector__push(&space->mappings, *mapping);
	dso__get(mapping->dso);
}

/* A library may have been unloaded unseen, and its place given to a JIT. The program never is. */
static bool is_copy_of(const struct mapping *code, const struct mapping *text, bool is_program)
{
	const u64 huge_page = 2 << 20;

	/* A recorder that attaches finds only the start that was too short for a huge page. */
	if (!code->time && code->start == text->end)
		return code->start % huge_page == 0;
	return text->start <= code->start && code->end <= text->end &&
	       (is_program || (code->start | code->end) % huge_page == 0);
}

const struct mapping *address_space__find_moved_text(const struct address_space *space,
						     const struct mapping *code)
{
	for (size_t i = space->texts.count; i--;) {
		const struct mapping *text = &space->mappings.items[space->texts.items[i]];

		if (is_copy_of(code, text,
			       text->dso == space->mappings.items[space->texts.items[0]].dso))
			return text;
	}
	return NULL;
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

	if (space->generated)
		address_space__seal(space->generated);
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

static struct mapping_span search_inherited(const struct address_space *space, u64 address,
					    u64 time)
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

/* Narrows @span to the function of a jitdump at @address, or to the gap between two. */
static void search_generated(const struct address_space *space, u64 address, u64 time,
			     struct mapping_span *span)
{
	struct mapping_span own = { NULL, span->first_address, span->last_address, 0,
				    span->last_time };

	if (space->generated)
		search_own(space->generated, address, time, &own);

	struct mapping_span found = own;

	for (; !found.mapping && space->parent && !space->from_exec; space = space->parent) {
		if (space->parent->generated)
			search_own(space->parent->generated, address, space->born, &found);
	}
	*span = (struct mapping_span){ found.mapping ?: span->mapping, found.first_address,
				       found.last_address, MAX(own.first_time, span->first_time),
				       own.last_time };
}

struct mapping_span address_space__search(const struct address_space *space, u64 address, u64 time)
{
	struct mapping_span span = search_inherited(space, address, time);

	if (span.mapping && span.mapping->dso->identity.kind == DSO_JIT)
		search_generated(space, address, time, &span);
	return span;
}
