// SPDX-License-Identifier: GPL-2.0-only
#include "record/ring.h"

/* Records are made of whole words, so a word never wraps around. */
static const void *word_at(const struct perf_event_mmap_page *ring, u64 position)
{
	return (const u8 *)ring + ring->data_offset + (position & (ring->data_size - 1));
}

/* The record starts with the process of the new thread, and that of its parent. */
static void note_fork(const u32 *pids, pid_list *forked)
{
	if (pids[0] != pids[1])
		vector__push(forked, (pid_t)pids[0]);
}

/* The record may wrap around the end of the ring. */
static void note_mapping(const struct perf_event_mmap_page *ring, u64 at, size_t size,
			 struct held_files *files)
{
	AUTO_FREE u64 *words = xmalloc(size);

	for (size_t i = 0; i < size / sizeof(u64); i++)
		words[i] = *(const u64 *)word_at(ring, at + i * sizeof(u64));
	held_files__note(files, words);
}

static void count_records(const struct perf_event_mmap_page *ring, u64 from, u64 to,
			  struct ring_totals *totals)
{
	totals->bytes += to - from;
	while (from < to) {
		const struct perf_event_header *header = word_at(ring, from);

		totals->samples += header->type == PERF_RECORD_SAMPLE;
		if (header->type == PERF_RECORD_LOST) /* its id, and then its count */
			totals->lost +=
				*(const u64 *)word_at(ring, from + sizeof(*header) + sizeof(u64));
		if (header->type == PERF_RECORD_FORK && totals->forked)
			note_fork(word_at(ring, from + sizeof(*header)), totals->forked);
		if (header->type == PERF_RECORD_MMAP2)
			note_mapping(ring, from, header->size, &totals->held_files);
		from += MAX(header->size, sizeof(*header));
	}
}

struct error *ring__drain(struct perf_event_mmap_page *ring, struct writer *writer,
			  struct ring_totals *totals)
{
	u64 head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	u64 tail = ring->data_tail;

	for (u64 at = tail; at < head;) {
		u64 piece = MIN(head - at, ring->data_size - (at & (ring->data_size - 1)));

		TRY(writer__add(writer, word_at(ring, at), piece));
		at += piece;
	}
	count_records(ring, tail, head, totals);
	__atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
	return NULL;
}
