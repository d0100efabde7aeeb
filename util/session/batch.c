// SPDX-License-Identifier: GPL-2.0-only
#include "session/batch.h"

#include "base/radix_sort.h"

struct merge_head {
	struct merge_point point;
	const struct batch_item *item;
	struct batch *batch;
};

void batch__delete(struct batch *batch)
{
	if (!batch)
		return;
	vector__exit(&batch->items);
	vector__exit(&batch->words);
	free(batch);
}

void batch__reset(struct batch *batch, size_t rank)
{
	batch->items.count = 0;
	batch->words.count = 0;
	batch->rank = rank;
}

void *scan_thread__queue(struct scan_thread *thread, u64 time, size_t size)
{
	struct batch *batch = thread->batch;
	size_t start = batch->words.count;
	size_t words = size ? (size - 1) / sizeof(u64) + 1 : 1;

	if (unlikely(size > UINT32_MAX || start >> 28))
		out_of_memory();
	vector__reserve(&batch->words, words);
	batch->words.count += words;
	vector__push(&batch->items,
		     (struct batch_item){ time, (u32)start, thread->consumer, (u32)size });
	return batch->words.items + start;
}

/* The sort keeps the file's order among equal times. */
void batch__sort(struct batch *batch)
{
	RADIX_SORT(batch->items.items, batch->items.count, time);
}

void batch_merge__exit(struct batch_merge *merge)
{
	vector__for_each(head, &merge->heap)
		batch__delete(head->batch);
	vector__for_each(batch, &merge->spent)
		batch__delete(*batch);
	vector__exit(&merge->heap);
	vector__exit(&merge->spent);
}

static bool is_before(struct merge_point a, struct merge_point b)
{
	return a.time < b.time || (a.time == b.time && a.rank < b.rank);
}

void batch_merge__add(struct batch_merge *merge, struct batch *batch)
{
	if (!batch->items.count) {
		vector__push(&merge->spent, batch);
		return;
	}

	const struct batch_item *first = batch->items.items;
	struct merge_head head = { { first->time, batch->rank }, first, batch };
	size_t at = merge->heap.count;

	vector__push(&merge->heap, head);

	struct merge_head *heap = merge->heap.items;

	for (; at && is_before(head.point, heap[(at - 1) / 2].point); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = head;
}

static void replace_top(struct merge_head *heap, size_t count, struct merge_head head)
{
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && is_before(heap[child + 1].point, heap[child].point);
		if (!is_before(heap[child].point, head.point))
			break;
		heap[at] = heap[child];
	}
	heap[at] = head;
}

struct error *batch_merge__drain(struct batch_merge *merge, struct merge_point limit,
				 const struct scan_consumer *consumers)
{
	struct merge_head *heap = merge->heap.items;

	while (merge->heap.count && is_before(heap->point, limit)) {
		struct merge_head head = *heap;
		const struct batch *batch = head.batch;
		const struct scan_consumer *consumer = &consumers[head.item->consumer];

		TRY(consumer->consume(consumer->context, head.point.time,
				      batch->words.items + head.item->word, head.item->size));
		if (likely(++head.item < batch->items.items + batch->items.count)) {
			head.point.time = head.item->time;
		} else {
			vector__push(&merge->spent, head.batch);
			head = heap[--merge->heap.count];
		}
		replace_top(heap, merge->heap.count, head);
	}
	return NULL;
}
