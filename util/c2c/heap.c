// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/heap.h"

#include "stack/walker.h"

enum {
	MOST_FRAMES = 24
};

struct heap_collector {
	struct heap *heap;
	struct analysis_input *input;
};

struct heap_worker {
	struct stack_walker *walker;
	VECTOR(struct heap_block) changes; /* a block that is freed has a size of 0 */
};

void heap__exit(struct heap *heap)
{
	vector__exit(&heap->blocks);
}

static bool wants_event(void *context UNUSED, const struct evsel *evsel)
{
	return evsel__is_allocation(evsel);
}

static void start_worker(void *context, void *worker, struct scan_thread *thread)
{
	((struct heap_worker *)worker)->walker = stack_walker__new(
		&thread->resolver, &((struct heap_collector *)context)->input->stacks);
}

static void visit_sample(void *state, const struct sample *sample, struct scan_thread *thread)
{
	struct heap_worker *worker = state;
	const struct task *task = resolver__task(&thread->resolver, &sample->stamp);
	struct heap_block change = { sample->addr, .from = sample->stamp.time, .until = UINT64_MAX,
				     .space = task->space };
	struct cursor payload = sample->raw;

	if (cursor__u32(&payload)) {
		change.size = cursor__u64(&payload);
		change.size = MIN(change.size, UINT64_MAX - sample->addr);
		change.stack = stack_walker__keep(worker->walker,
						  stack_walker__walk(worker->walker, task, sample,
								     STACK_USER_PART, MOST_FRAMES));
	}
	vector__push(&worker->changes, change);
}

static void finish_worker(void *context, void *state)
{
	struct heap_worker *worker = state;

	vector__for_each(change, &worker->changes)
		vector__push(&((struct heap_collector *)context)->heap->blocks, *change);
	vector__exit(&worker->changes);
	stack_walker__delete(worker->walker);
}

static int compare_changes(const void *left, const void *right)
{
	const struct heap_block *a = left, *b = right;

	return ORDER_BY(COMPARE(a->address, b->address), COMPARE(a->space->id, b->space->id),
			COMPARE(a->from, b->from), COMPARE(a->size, b->size));
}

/* A block lasts until the next change at its address. */
static struct error *pair_changes(void *context)
{
	struct heap *heap = ((struct heap_collector *)context)->heap;
	size_t kept = 0;
	u64 reach = 0;

	vector__sort(&heap->blocks, compare_changes);
	vector__for_each(block, &heap->blocks) {
		if (block < vector__last(&heap->blocks) && block[1].address == block->address &&
		    block[1].space == block->space)
			block->until = block[1].from;
		block->reach = reach = MAX(reach, block->address + block->size);
		if (block->size)
			heap->blocks.items[kept++] = *block;
	}
	heap->blocks.count = kept;
	return NULL;
}

void heap__subscribe(struct heap *heap, struct analysis_input *input, struct scan *scan)
{
	struct heap_collector *collector = xmalloc(sizeof(*collector));

	*collector = (struct heap_collector){ heap, input };
	scan__add(scan, &(struct scan_consumer){
				.context = collector,
				.worker_size = sizeof(struct heap_worker),
				.wants_event = wants_event,
				.start_worker = start_worker,
				.visit_sample = visit_sample,
				.finish_worker = finish_worker,
				.end = pair_changes,
				.release = free,
			});
}

static const struct heap_block *find_own(const struct heap *heap, const struct address_space *space,
					 u64 address, u64 time)
{
	const struct heap_block *blocks = heap->blocks.items, *found = NULL;

	for (size_t at = PARTITION_POINT(i, heap->blocks.count, blocks[i].address <= address);
	     at-- && blocks[at].reach > address;) {
		const struct heap_block *block = &blocks[at];

		if (block->space == space && address - block->address < block->size &&
		    block->from <= time && time < block->until &&
		    (!found || block->from > found->from))
			found = block;
	}
	return found;
}

const struct heap_block *heap__find(const struct heap *heap, const struct address_space *space,
				    u64 address, u64 time)
{
	for (;; time = space->born, space = space->parent) {
		const struct heap_block *block = find_own(heap, space, address, time);

		if (block || space->from_exec || !space->parent)
			return block;
	}
}
