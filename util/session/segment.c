// SPDX-License-Identifier: GPL-2.0-only
#include "session/segment.h"

#include "base/file.h"

enum {
	GUESS_WINDOW = 2 * (UINT16_MAX + 1), /* holds two headers, however long records are */
	CONVINCING_RECORDS = 8,
};

void segment__clear(struct file_segment *segment)
{
	free(segment->totals.by_event);
	machine_log__exit(&segment->log);
	vector__exit(&segment->chunks);
	sample_sums__exit(&segment->sums);
	*segment = (struct file_segment){ .part = segment->part,
					  .cut = segment->cut,
					  .next_cut = segment->next_cut,
					  .is_summed = segment->is_summed };
}

static bool looks_like_records(struct cursor bytes)
{
	for (int seen = 0; seen < CONVINCING_RECORDS; seen++) {
		u32 type = cursor__u32(&bytes);
		u16 misc UNUSED = cursor__u16(&bytes);
		u16 size = cursor__u16(&bytes);

		if (bytes.overrun)
			return seen > 1;
		if (!record_type__name(type) || size < sizeof(struct perf_event_header))
			return false;
		cursor__bytes(&bytes, size - sizeof(struct perf_event_header));
	}
	return true;
}

bool segment__guess_start(const struct file_segment *segment, bool swapped, u64 *start)
{
	/* A block nearly always starts with a record. */
	*start = segment->cut;
	if (segment->part->blocks)
		return true;

	AUTO_FREE u8 *window = xmalloc(GUESS_WINDOW);
	ssize_t size = file__read_at(segment->part->fd, window, GUESS_WINDOW, segment->cut);

	for (ssize_t at = 0; at < size; at++) {
		if (looks_like_records(cursor__over(window + at, (size_t)(size - at), swapped))) {
			*start = segment->cut + (u64)at;
			return *start < segment->part->end;
		}
	}
	return false;
}

/* The kernel's own READ records are of single threads, and leave out the first. */
static void add_final_count(struct session_totals *totals, const struct evsel *evsel,
			    const struct record *record)
{
	struct cursor body = record__body(record);

	if (cursor__u64(&body) == UINT64_MAX && !(evsel->attr.read_format & PERF_FORMAT_GROUP))
		totals->by_event[evsel->index].final_count += cursor__u64(&body);
}

static void add_record(struct file_segment *segment, struct chunk *chunk,
		       const struct evlist *evlist, struct record record)
{
	struct session_totals *totals = &segment->totals;

	totals->records++;
	if (record.type < RECORD_TYPE_LIMIT)
		totals->by_type[record.type]++;
	if (!record__type_bit(&record))
		return;

	const struct stamp stamp = stamp__of_record(evlist, &record);

	/* Recorders stamp what existed before they started with 0, or with -1. */
	u64 time = stamp.time == UINT64_MAX ? 0 : stamp.time;

	chunk->record_types |= record__type_bit(&record);
	chunk->first_record_time = MIN(chunk->first_record_time, time);
	totals->first_time = earlier_time(totals->first_time, time);
	totals->last_time = MAX(totals->last_time, time);
	if (record.type == PERF_RECORD_READ)
		add_final_count(totals, stamp.evsel, &record);
	else if (record.type == PERF_RECORD_SWITCH || record.type == PERF_RECORD_SWITCH_CPU_WIDE)
		machine_log__see_thread(&segment->log, stamp.pid, stamp.tid, time);
	else
		segment->damaged += !machine_log__add(&segment->log, record, time);
}

/* A damaged sample is left for the scans to count. */
static inline bool take_sample(struct file_segment *segment, const struct evlist *evlist,
			       struct record *record, struct sample *sample)
{
	/* Decoding swaps a foreign sample's bytes in place, even if it then fails. */
	segment->is_summed &= !record->swapped;
	if (segment->is_summed && likely(sample__decode(sample, evlist, record))) {
		segment->is_summed = sample_sums__add(&segment->sums, sample);
		return true;
	}
	segment->is_summed = false;
	return stamp__of_sample(&sample->stamp, evlist, record);
}

static void read_chunk(struct file_segment *segment, const struct evlist *evlist,
		       struct record_reader *reader)
{
	struct session_totals *totals = &segment->totals;
	u64 start = segment->end, end = start;
	u64 limit = MIN(data_part__round_up(segment->part, start + CHUNK_SIZE), segment->next_cut);
	u64 samples = 0, first_time = UINT64_MAX, last_time = 0;
	struct chunk chunk = { .first_record_time = UINT64_MAX };
	struct record record;
	struct sample sample;
	const struct stamp *stamp = &sample.stamp;

	while (end < limit && record_reader__next(reader, &record)) {
		end = record_reader__offset(reader);
		if (likely(record.type == PERF_RECORD_SAMPLE)) {
			samples++;
			if (unlikely(!take_sample(segment, evlist, &record, &sample)))
				continue;
			totals->by_event[stamp->evsel->index].samples++;
			first_time = MIN(first_time, stamp->time);
			last_time = MAX(last_time, stamp->time);
			machine_log__see_thread(&segment->log, stamp->pid, stamp->tid, stamp->time);
		} else {
			add_record(segment, &chunk, evlist, record);
		}
	}

	segment->end = end;
	totals->records += samples;
	totals->by_type[PERF_RECORD_SAMPLE] += samples;
	totals->first_sample_time = MIN(totals->first_sample_time, first_time);
	totals->last_sample_time = MAX(totals->last_sample_time, last_time);
	totals->last_time = MAX(totals->last_time, last_time);

	chunk.range = data_part__range(segment->part, start, end);
	chunk.first_sample_time = first_time;
	chunk.record_types |= samples ? 1U << PERF_RECORD_SAMPLE : 0;
	if (chunk.record_types)
		vector__push(&segment->chunks, chunk);
}

void segment__read(struct file_segment *segment, u64 start, const struct evlist *evlist,
		   struct record_reader *reader)
{
	const struct data_part rest = data_part__range(segment->part, start, segment->part->end);

	segment__clear(segment);
	segment->start = segment->end = start;
	segment->totals.first_sample_time = UINT64_MAX;
	segment->totals.by_event = xcalloc(evlist->evsels.count, sizeof(*segment->totals.by_event));

	if (segment->is_summed) {
		vector__reserve(&segment->sums.entries, MOST_SUMS_IN_SEGMENT + 1);
		hash_index__reserve(&segment->sums.index, MOST_SUMS_IN_SEGMENT - 1);
	}
	record_reader__seek(reader, &rest);
	while (segment->end < segment->next_cut && reader->stop == READER_AT_END)
		read_chunk(segment, evlist, reader);
	hash_index__exit(&segment->sums.index);
	if (!segment->is_summed)
		sample_sums__exit(&segment->sums);
	segment->stop = reader->stop;
	segment->errnum = reader->errnum;
}
