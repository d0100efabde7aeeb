// SPDX-License-Identifier: GPL-2.0-only
#include "data/record_reader.h"

#include <errno.h>

#include "base/file.h"

enum {
	/* A chunk of the scans, with its last record, takes one read. */
	BUFFER_SIZE = 192 << 10,

	/* A longer tracing-data record is simpleperf's, and has its data inside. */
	BARE_TRACING_DATA_SIZE = 16,
};

void record_reader__init(struct record_reader *reader, const struct perf_data *data)
{
	u8 *buffer = xmalloc(BUFFER_SIZE);

	*reader = (struct record_reader){
		.buffer = buffer,
		.capacity = BUFFER_SIZE,
		.at = buffer,
		.filled = buffer,
		.range.fd = -1,
		.swapped = data->swapped,
	};
}

void record_reader__exit(struct record_reader *reader)
{
	free(MOVE(reader->buffer));
	block_expander__exit(&reader->expander);
}

void record_reader__seek(struct record_reader *reader, const struct data_part *range)
{
	reader->at = reader->filled = reader->buffer;
	reader->filled_offset = range->start;
	reader->range = *range;
	reader->stop = READER_AT_END;
	reader->errnum = 0;
}

struct error *record_reader__error(const struct record_reader *reader, const char *path)
{
	if (reader->stop != READER_FAILED)
		return NULL;
	if (reader->errnum)
		return error__system(reader->errnum, "%s", path);
	return error__new("%s: shrank while it was being read; run the command again", path);
}

static bool stop(struct record_reader *reader, enum reader_stop why)
{
	reader->stop = why;
	return false;
}

static size_t buffered(const struct record_reader *reader)
{
	return (size_t)(reader->filled - reader->at);
}

static u64 left_in_range(const struct record_reader *reader)
{
	return reader->range.end - record_reader__offset(reader);
}

/* These add to what is buffered, which lies at the start of the buffer. */
static bool read_plain(struct record_reader *reader)
{
	size_t wanted =
		MIN(BUFFER_SIZE - buffered(reader), reader->range.end - reader->filled_offset);
	ssize_t got =
		file__read_at(reader->range.fd, reader->filled, wanted, reader->filled_offset);

	if (got != (ssize_t)wanted) {
		reader->errnum = got < 0 ? errno : 0;
		return stop(reader, READER_FAILED);
	}
	reader->filled += wanted;
	reader->filled_offset += wanted;
	return true;
}

static bool read_block(struct record_reader *reader)
{
	const struct block_start *block =
		block_table__find(reader->range.blocks, reader->filled_offset);
	size_t kept = buffered(reader), passed = reader->filled_offset - block->offset;
	size_t wanted = MIN(block[1].offset, reader->range.end) - reader->filled_offset;

	reader->at = reader->buffer = vector__grow(reader->buffer, &reader->capacity,
						   kept + (block[1].offset - block->offset), 1);
	reader->filled = reader->at + kept;

	enum block_outcome outcome = block_expander__run(&reader->expander, &reader->range, block,
							 reader->swapped, reader->filled);

	if (outcome != BLOCK_EXPANDED) {
		reader->errnum = errno;
		return stop(reader, outcome == BLOCK_DAMAGED ? READER_DAMAGED : READER_FAILED);
	}

	/*
	 * Only after a seek or a skip does a read start within a block, and then nothing is kept.
	 */
	reader->at += passed;
	reader->filled += passed + wanted;
	reader->filled_offset += wanted;
	return true;
}

/* Makes the next @size bytes lie in the buffer. */
static bool fill(struct record_reader *reader, size_t size)
{
	if (size > left_in_range(reader))
		return stop(reader, left_in_range(reader) ? READER_CUT_OFF : READER_AT_END);
	for (size_t kept; (kept = buffered(reader)) < size;) {
		reader->at = memmove(reader->buffer, reader->at, kept);
		reader->filled = reader->at + kept;
		if (!(reader->range.blocks ? read_block(reader) : read_plain(reader)))
			return false;
	}
	return true;
}

/* Leaves the buffer's contents alone, since the caller has yet to see the record in it. */
static void skip(struct record_reader *reader, u64 size)
{
	size_t within = MIN(size, buffered(reader));

	reader->at += within;
	reader->filled_offset += size - within;
}

u64 record__payload_size(const struct record *record)
{
	struct cursor body = record__body(record);

	if (record->type == RECORD_AUXTRACE)
		return cursor__u64(&body);
	if (record->type == RECORD_HEADER_TRACING_DATA && record->size <= BARE_TRACING_DATA_SIZE)
		return cursor__u32(&body);
	return 0;
}

bool record_reader__next_slowly(struct record_reader *reader, struct record *record)
{
	if (!fill(reader, sizeof(struct perf_event_header)))
		return false;

	*record = record__at(reader->at, reader->swapped);
	if (record->size < sizeof(struct perf_event_header))
		return stop(reader, READER_DAMAGED);
	if (!fill(reader, record->size))
		return false;
	record->bytes = reader->at;

	u64 payload = record__payload_size(record);

	if (payload > left_in_range(reader) - record->size)
		return stop(reader, READER_CUT_OFF);
	skip(reader, record->size + payload);
	return true;
}
