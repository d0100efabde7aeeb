// SPDX-License-Identifier: GPL-2.0-only
#include "refcnt/holders.h"

#include <sys/uio.h>
#include <unistd.h>

enum {
	LARGEST_BLOCK = 64 << 20,
	MALLOC_ALIGNMENT = 2 * sizeof(size_t),
	MALLOC_FLAGS = 7,
};

struct node {
	size_t first_edge, edge_count; /* the leaks that it points to */
	u64 pointers;		       /* to it */
	bool is_placed;
};

DEFINE_MAP(block_set, uintptr_t, bool);

struct graph {
	struct leak *leaks;
	size_t count;
	struct node *nodes;
	VECTOR(size_t) edges;
	struct block_set visited;
	VECTOR(uintptr_t) pending; /* words that may point to a block */
	VECTOR(uintptr_t) words;
	VECTOR(size_t) path;
};

static void graph__exit(struct graph *graph)
{
	free(graph->nodes);
	vector__exit(&graph->edges);
	block_set__exit(&graph->visited);
	vector__exit(&graph->pending);
	vector__exit(&graph->words);
	vector__exit(&graph->path);
}

/* Any word may look like a pointer, so memory is read in a way that can't fault. */
static bool peek(uintptr_t address, void *into, size_t size)
{
	struct iovec to = { into, size };
	struct iovec from = { (void *)address, size }; /* NOLINT(performance-no-int-to-ptr) */

	return process_vm_readv(gettid(), &to, 1, &from, 1, 0) == (ssize_t)size;
}

/* The C library keeps a block's size in the word before it. Returns 0 if that can't be one. */
static size_t block_size(uintptr_t address)
{
	size_t size;

	if (!peek(address - sizeof(size), &size, sizeof(size)))
		return 0;
	size &= ~(size_t)MALLOC_FLAGS;
	if (size < 2 * MALLOC_ALIGNMENT || size > LARGEST_BLOCK || size % MALLOC_ALIGNMENT)
		return 0;
	return size - MALLOC_ALIGNMENT + (size < (size_t)getpagesize() ? sizeof(size) : 0);
}

static uintptr_t start_of(const struct leak *leak)
{
	return (uintptr_t)leak->object->start;
}

/* The leak that contains @address, or `count`. Intrusive lists point into the middle of one. */
static size_t leak_at(const struct graph *graph, uintptr_t address)
{
	const struct leak *leaks = graph->leaks;
	size_t before = PARTITION_POINT(i, graph->count, start_of(&leaks[i]) <= address);

	if (before && address - start_of(&leaks[before - 1]) < leaks[before - 1].object->size)
		return before - 1;
	return graph->count;
}

static void scan(struct graph *graph, size_t from, uintptr_t address, size_t size)
{
	size_t count = size / sizeof(uintptr_t);

	vector__reserve(&graph->words, count);
	if (!count || !peek(address, graph->words.items, count * sizeof(uintptr_t)))
		return;
	for (size_t i = 0; i < count; i++) {
		uintptr_t word = graph->words.items[i];
		size_t to = leak_at(graph, word);

		if (to == graph->count) {
			if (word >= (uintptr_t)getpagesize() && word % MALLOC_ALIGNMENT == 0)
				vector__push(&graph->pending, word);
		} else if (to != from) {
			vector__push(&graph->edges, to);
			graph->nodes[to].pointers++;
		}
	}
}

static void find_edges(struct graph *graph, size_t from)
{
	struct node *node = &graph->nodes[from];

	node->first_edge = graph->edges.count;
	scan(graph, from, start_of(&graph->leaks[from]), graph->leaks[from].object->size);
	while (graph->pending.count) {
		uintptr_t block = graph->pending.items[--graph->pending.count];
		bool *was_visited = block_set__at(&graph->visited, block);

		if (!*was_visited) {
			*was_visited = true;
			scan(graph, from, block, block_size(block));
		}
	}
	node->edge_count = graph->edges.count - node->first_edge;
}

static bool may_be_held(const struct graph *graph, size_t leak)
{
	return graph->nodes[leak].pointers >= (u64)graph->leaks[leak].object->count;
}

/* Objects that went the same way leak for the same cause, whatever links they have left. */
static bool went_same_way(const struct traced_object *a, const struct traced_object *b)
{
	if (a->class != b->class || a->history.tallies.count != b->history.tallies.count)
		return false;
	for (size_t i = 0; i < a->history.tallies.count; i++) {
		if (a->history.tallies.items[i].stack != b->history.tallies.items[i].stack)
			return false;
	}
	return true;
}

/* Makes @root a root, and all that may be held from there a consequence. */
static void place_from(struct graph *graph, size_t root)
{
	graph->nodes[root].is_placed = true;
	vector__push(&graph->path, root);
	while (graph->path.count) {
		size_t holder = graph->path.items[--graph->path.count];
		const struct node *node = &graph->nodes[holder];

		for (size_t i = 0; i < node->edge_count; i++) {
			size_t held = graph->edges.items[node->first_edge + i];

			if (graph->nodes[held].is_placed || !may_be_held(graph, held) ||
			    went_same_way(graph->leaks[root].object, graph->leaks[held].object))
				continue;
			graph->nodes[held].is_placed = true;
			graph->leaks[held].holder = &graph->leaks[holder];
			graph->leaks[held].root = &graph->leaks[root];
			vector__push(&graph->path, held);
		}
	}
}

static int compare_addresses(const void *a, const void *b)
{
	return COMPARE(start_of(a), start_of(b));
}

/* Children may point back at their parent without a reference: the oldest is the likely root. */
static int compare_claims(const void *left, const void *right, void *context)
{
	const struct graph *graph = context;
	size_t a = *(const size_t *)left, b = *(const size_t *)right;

	return ORDER_BY(COMPARE(may_be_held(graph, a), may_be_held(graph, b)),
			COMPARE(!graph->nodes[a].edge_count, !graph->nodes[b].edge_count),
			COMPARE(graph->leaks[a].object->birth, graph->leaks[b].object->birth));
}

void leaks__find_holders(struct leak *leaks, size_t count)
{
	GUARD(graph__exit) struct graph graph = { .leaks = leaks, .count = count };
	AUTO_FREE size_t *claims = xcalloc(count, sizeof(*claims));

	qsort(leaks, count, sizeof(*leaks), compare_addresses);
	graph.nodes = xcalloc(count, sizeof(*graph.nodes));
	for (size_t i = 0; i < count; i++) {
		find_edges(&graph, i);
		claims[i] = i;
	}
	qsort_r(claims, count, sizeof(*claims), compare_claims, &graph);
	for (size_t i = 0; i < count; i++) {
		if (!graph.nodes[claims[i]].is_placed)
			place_from(&graph, claims[i]);
	}
}
