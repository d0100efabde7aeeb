// SPDX-License-Identifier: GPL-2.0-only
#include "refcnt/process/holders.h"

#include <unistd.h>

enum {
	WORDS_IN_STEP = MEMORY_STEP / sizeof(uintptr_t)
};

struct node {
	struct memory_range allocation;
	size_t first_edge, edge_count; /* the leaks that it points to */
	uintptr_t global;	       /* the first that leads straight to it, or 0 */
	bool is_placed;
	bool is_reached; /* by the search that is under way */
};

/* A word that may point to a block, and the global that led to it, if one did. */
struct lead {
	uintptr_t block, global;
};

DEFINE_MAP(block_set, uintptr_t, bool);

typedef VECTOR(size_t) node_list;

struct graph {
	struct leak *leaks;
	size_t count;
	struct node *nodes;
	node_list edges;
	struct block_set visited;
	VECTOR(struct lead) pending;
	struct memory_range own_memory;
};

static void graph__exit(struct graph *graph)
{
	free(graph->nodes);
	vector__exit(&graph->edges);
	block_set__exit(&graph->visited);
	vector__exit(&graph->pending);
}

static struct memory_range range_of(const struct leak *leak)
{
	return (struct memory_range){ (uintptr_t)leak->object->start, leak->object->size };
}

/* Objects that share one block, as in a pool, get only their own parts of it. */
static void find_allocation(struct graph *graph, size_t leak)
{
	const struct memory_range *before = leak ? &graph->nodes[leak - 1].allocation : NULL;
	struct memory_range own = range_of(&graph->leaks[leak]);
	struct memory_range block =
		memory__allocation_of(own, before ? before->start + before->size : 1);
	bool is_shared = leak + 1 < graph->count &&
			 range_of(&graph->leaks[leak + 1]).start < block.start + block.size;

	graph->nodes[leak].allocation = is_shared ? own : block;
}

/* The leak that contains @address, or `count`. Intrusive lists point into the middle of one. */
static size_t leak_at(const struct graph *graph, uintptr_t address)
{
	const struct node *nodes = graph->nodes;
	size_t before = PARTITION_POINT(i, graph->count, nodes[i].allocation.start <= address);

	if (before &&
	    address - nodes[before - 1].allocation.start < nodes[before - 1].allocation.size)
		return before - 1;
	return graph->count;
}

/* With several references, a global may well have one of the others. */
static bool is_stale(const struct leak *leak)
{
	return leak->has_temporary_get && leak->object->count == 1;
}

/*
 * The allocator points to a free block by its header, which starts in the last word of the one
 * before.
 */
static bool is_next_header(const struct node *node, uintptr_t word)
{
	return word % (2 * sizeof(word)) == 0 && word > node->allocation.start &&
	       word == node->allocation.start + node->allocation.size - sizeof(word);
}

/* @from is the leak that leads to the word, or `count` if @global does. */
static void follow_word(struct graph *graph, size_t from, uintptr_t global, uintptr_t word)
{
	size_t to = leak_at(graph, word);

	if (to == graph->count) {
		if (word >= (uintptr_t)getpagesize() && word % (2 * sizeof(word)) == 0)
			vector__push(&graph->pending, (struct lead){ word, global });
	} else if (to != from && !(global && (is_stale(&graph->leaks[to]) ||
					      is_next_header(&graph->nodes[to], word)))) {
		graph->leaks[to].pointers++;
		if (global)
			graph->nodes[to].global = graph->nodes[to].global ?: global;
		else
			vector__push(&graph->edges, to);
	}
}

/* Where @is_global_data, each word is a global of its own. */
static void scan(struct graph *graph, size_t from, uintptr_t global, struct memory_range range,
		 bool is_global_data)
{
	AUTO_FREE uintptr_t *words = xmalloc(MIN(range.size, WORDS_IN_STEP * sizeof(uintptr_t)));

	for (size_t count; (count = MIN(range.size / sizeof(*words), WORDS_IN_STEP));) {
		struct memory_range step = { range.start, count * sizeof(*words) };
		bool is_read = memory__read(step, words);

		for (size_t i = 0; is_read && i < count; i++) {
			uintptr_t address = step.start + i * sizeof(*words);

			if (address - graph->own_memory.start >= graph->own_memory.size)
				follow_word(graph, from, is_global_data ? address : global,
					    words[i]);
		}
		range = (struct memory_range){ range.start + step.size, range.size - step.size };
	}
}

static void scan_pending(struct graph *graph, size_t from)
{
	while (graph->pending.count) {
		struct lead lead = graph->pending.items[--graph->pending.count];
		bool *was_visited = block_set__at(&graph->visited, lead.block);

		if (*was_visited)
			continue;
		*was_visited = true;
		scan(graph, from, lead.global,
		     (struct memory_range){ lead.block, memory__block_size(lead.block) }, false);
	}
}

/* Globals come first, so that an object's pointer to a shared table does not make it hold that. */
static void find_edges(struct graph *graph)
{
	AUTO_FREE memory_ranges globals = { 0 };

	memory__add_globals(&globals);
	vector__for_each(range, &globals)
		scan(graph, graph->count, 0, *range, true);
	scan_pending(graph, graph->count);
	for (size_t from = 0; from < graph->count; from++) {
		struct node *node = &graph->nodes[from];

		node->first_edge = graph->edges.count;
		scan(graph, from, 0, node->allocation, false);
		scan_pending(graph, from);
		node->edge_count = graph->edges.count - node->first_edge;
	}
}

/* Negative if some of its references have no pointer, and positive if some pointers are weak. */
static int pointers_against_count(const struct graph *graph, size_t leak)
{
	return COMPARE(graph->leaks[leak].pointers, (u64)graph->leaks[leak].object->count);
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

/* Gives all that may be held from @top the same global, or else @top as its root. */
static void place_from(struct graph *graph, size_t top)
{
	const struct leak *first = &graph->leaks[top];
	AUTO_FREE node_list path = { 0 };

	graph->nodes[top].is_placed = true;
	vector__push(&path, top);
	while (path.count) {
		size_t holder = path.items[--path.count];
		const struct node *node = &graph->nodes[holder];

		for (size_t i = 0; i < node->edge_count; i++) {
			size_t held = graph->edges.items[node->first_edge + i];
			struct leak *leak = &graph->leaks[held];

			if (graph->nodes[held].is_placed ||
			    pointers_against_count(graph, held) < 0 ||
			    (!first->global && went_same_way(first->object, leak->object)))
				continue;
			graph->nodes[held].is_placed = true;
			leak->holder = &graph->leaks[holder];
			leak->global = first->global;
			leak->root = first->global ? NULL : first;
			vector__push(&path, held);
		}
	}
}

struct visit {
	size_t node, edges_done;
};

/* Appends what @start reaches and no earlier search did, each after all that it leads to. */
static void search_from(struct graph *graph, size_t start, node_list *finished)
{
	AUTO_VECTOR(struct visit) path = { 0 };

	if (graph->nodes[start].is_reached)
		return;
	graph->nodes[start].is_reached = true;
	vector__push(&path, (struct visit){ start, 0 });
	while (path.count) {
		struct visit *visit = vector__last(&path);
		const struct node *node = &graph->nodes[visit->node];

		if (visit->edges_done == node->edge_count) {
			vector__push(finished, visit->node);
			path.count--;
			continue;
		}

		size_t next = graph->edges.items[node->first_edge + visit->edges_done++];

		if (!graph->nodes[next].is_reached)
			vector__push(&path, (struct visit){ next, 0 });
		graph->nodes[next].is_reached = true;
	}
}

static int compare_addresses(const void *a, const void *b)
{
	return COMPARE(range_of(a).start, range_of(b).start);
}

/* One pointer too many is often only a stale word, in memory that was used before. */
static bool has_weak_pointers(const struct leak *leak)
{
	return leak->pointers > (u64)leak->object->count + 1;
}

/* Children may point back at their parent without a reference, so weak pointers mark a root. */
static int compare_claims(const void *left, const void *right, void *context)
{
	const struct graph *graph = context;
	size_t a = *(const size_t *)left, b = *(const size_t *)right;

	return ORDER_BY(
		COMPARE(has_weak_pointers(&graph->leaks[b]), has_weak_pointers(&graph->leaks[a])),
		COMPARE(graph->leaks[a].object->birth, graph->leaks[b].object->birth));
}

/* A search ends last at the objects that no others lead to, so those are taken first. */
static void place_roots(struct graph *graph, const node_list *finished, bool may_be_in_cycle)
{
	for (size_t i = finished->count; i--;) {
		size_t leak = finished->items[i];

		if (graph->nodes[leak].is_placed)
			continue;
		graph->leaks[leak].is_in_cycle =
			may_be_in_cycle && !pointers_against_count(graph, leak);
		place_from(graph, leak);
	}
}

static void place_all(struct graph *graph, const size_t *claims)
{
	AUTO_FREE node_list from_outside = { 0 };
	AUTO_FREE node_list rest = { 0 };

	for (size_t i = 0; i < graph->count; i++) {
		size_t leak = claims[i];
		struct node *node = &graph->nodes[leak];

		if (node->global && !node->is_placed && pointers_against_count(graph, leak) >= 0) {
			graph->leaks[leak].global = node->global;
			place_from(graph, leak);
		}
	}
	for (size_t i = 0; i < graph->count; i++) {
		size_t leak = claims[i];

		if (pointers_against_count(graph, leak) < 0)
			place_from(graph, leak);
		if (graph->nodes[leak].is_placed)
			search_from(graph, leak, &from_outside);
	}
	place_roots(graph, &from_outside, false);
	for (size_t i = 0; i < graph->count; i++)
		search_from(graph, claims[i], &rest);
	place_roots(graph, &rest, true);
}

void leaks__find_holders(struct leak *leaks, size_t count, const void *own_memory)
{
	GUARD(graph__exit)
	struct graph graph = { leaks, count,
			       .own_memory = *(const struct memory_range *)own_memory };
	AUTO_FREE size_t *claims = xcalloc(count, sizeof(*claims));

	qsort(leaks, count, sizeof(*leaks), compare_addresses);
	graph.nodes = xcalloc(count, sizeof(*graph.nodes));
	for (size_t i = 0; i < count; i++) {
		find_allocation(&graph, i);
		claims[i] = i;
	}
	find_edges(&graph);
	qsort_r(claims, count, sizeof(*claims), compare_claims, &graph);
	place_all(&graph, claims);
}
