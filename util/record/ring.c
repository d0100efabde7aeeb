// SPDX-License-Identifier: GPL-2.0-only
#include "record/ring.h"

#include "data/side_band.h"

/* After a loss, the kernel needs room for a LOST record too. */
enum {
	LARGEST_LOST_RECORD = 72
};

void ring__exit(struct ring *ring)
{
	strbuf__exit(&ring->unwrapped);
}

static u64 head_of(const struct ring *ring)
{
	return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

static u8 *byte_at(const struct ring *ring, u64 position)
{
	return (u8 *)ring->page + ring->page->data_offset +
	       (position & (ring->page->data_size - 1));
}

static size_t room_before_wrap(const struct ring *ring, u64 position)
{
	return ring->page->data_size - (position & (ring->page->data_size - 1));
}

void ring__mark(struct ring *ring)
{
	ring->mark = head_of(ring);
}

bool ring__next_unseen(struct ring *ring, struct record *record)
{
	size_t room = room_before_wrap(ring, ring->seen);
	struct lost_record lost;

	if (ring->seen >= ring->head)
		ring->head = head_of(ring);
	if (ring->seen >= ring->head)
		return false;

	/* Records are made of whole words, so a header never wraps around. */
	*record = record__at(byte_at(ring, ring->seen), false);
	if (record->size > room) {
		strbuf__truncate(&ring->unwrapped, 0);
		strbuf__add(&ring->unwrapped, record->bytes, room);
		strbuf__add(&ring->unwrapped, byte_at(ring, 0), record->size - room);
		record->bytes = (u8 *)ring->unwrapped.bytes;
	}
	if (record->type == PERF_RECORD_LOST && lost_record__decode(&lost, record))
		ring->reported_lost += lost.count;
	ring->largest_record = MAX(ring->largest_record, record->size);
	ring->seen += MAX(record->size, sizeof(struct perf_event_header));
	return true;
}

size_t ring__take(struct ring *ring, size_t most, const u8 **bytes)
{
	size_t size = MIN(MIN(ring->mark - ring->taken, room_before_wrap(ring, ring->taken)), most);

	*bytes = byte_at(ring, ring->taken);
	ring->taken += size;
	return size;
}

void ring__release(struct ring *ring)
{
	u64 old_tail = ring->page->data_tail;

	__atomic_store_n(&ring->page->data_tail, ring->taken, __ATOMIC_SEQ_CST);

	u64 head = head_of(ring);

	if (head != ring->head_at_release)
		ring->ends_full = head - old_tail + ring->largest_record + LARGEST_LOST_RECORD >=
				  ring->page->data_size;
	ring->head_at_release = head;
	ring->was_full |= ring->reported_lost || ring->ends_full;
}
