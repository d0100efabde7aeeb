// SPDX-License-Identifier: GPL-2.0-only
#include "session/digest.h"

struct merge_head {
	struct merge_point point;
	const struct digest_item *item;
	struct digest *digest;
};

void digest__delete(struct digest *digest)
{
	if (!digest)
		return;
	vector__exit(&digest->items);
	vector__exit(&digest->words);
	free(digest);
}

void digest__reset(struct digest *digest, size_t rank)
{
	digest->items.count = 0;
	digest->words.count = 0;
	digest->rank = rank;
}

void *digest__add(struct digest *digest, u64 time, size_t size)
{
	size_t start = digest->words.count;
	size_t words = size ? (size - 1) / sizeof(u64) + 1 : 1;

	if (unlikely(size > UINT32_MAX || start > UINT32_MAX))
		out_of_memory();
	vector__reserve(&digest->words, words);
	digest->words.count += words;
	vector__push(&digest->items, (struct digest_item){ time, (u32)start, (u32)size });
	return digest->words.items + start;
}

static int compare_items(const void *left, const void *right)
{
	const struct digest_item *a = left, *b = right;

	return ORDER_BY(COMPARE(a->time, b->time), COMPARE(a->word, b->word));
}

void digest__sort(struct digest *digest)
{
	for (size_t i = 1; i < digest->items.count; i++) {
		if (digest->items.items[i].time < digest->items.items[i - 1].time) {
			vector__sort(&digest->items, compare_items);
			return;
		}
	}
}

void digest_merge__exit(struct digest_merge *merge)
{
	vector__for_each(head, &merge->heap)
		digest__delete(head->digest);
	vector__for_each(digest, &merge->spent)
		digest__delete(*digest);
	vector__exit(&merge->heap);
	vector__exit(&merge->spent);
}

static bool is_before(struct merge_point a, struct merge_point b)
{
	return a.time < b.time || (a.time == b.time && a.rank < b.rank);
}

void digest_merge__add(struct digest_merge *merge, struct digest *digest)
{
	if (!digest->items.count) {
		vector__push(&merge->spent, digest);
		return;
	}

	const struct digest_item *first = digest->items.items;
	struct merge_head head = { { first->time, digest->rank }, first, digest };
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

struct error *digest_merge__drain(struct digest_merge *merge, struct merge_point limit,
				  const struct scan_stages *stages, void *context)
{
	struct merge_head *heap = merge->heap.items;

	while (merge->heap.count && is_before(heap->point, limit)) {
		struct merge_head head = *heap;
		const struct digest *digest = head.digest;

		TRY(stages->consume(context, head.point.time, digest->words.items + head.item->word,
				    head.item->size));
		if (likely(++head.item < digest->items.items + digest->items.count)) {
			head.point.time = head.item->time;
		} else {
			vector__push(&merge->spent, head.digest);
			head = heap[--merge->heap.count];
		}
		replace_top(heap, merge->heap.count, head);
	}
	return NULL;
}
