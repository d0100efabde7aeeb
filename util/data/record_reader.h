// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the records in a range of one part, through a buffer of its own. It steps over the
 * payloads that follow AUXTRACE and tracing-data records. A reader serves one thread.
 */
#pragma once

#include "base/cursor.h"
#include "data/blocks.h"

struct record {
	u32 type;
	u16 misc;
	u16 size;     /* with the header, so at least 8 */
	u8 *bytes;    /* from the header on, in the file's order, until the next record is read */
	bool swapped; /* the recording's */
};

enum reader_stop {
	READER_AT_END,
	READER_CUT_OFF, /* the range ends inside a record or its payload */
	READER_DAMAGED, /* a header that no record can have, or a block that can't be expanded */
	READER_FAILED,	/* the file could not be read, or has shrunk: see `errnum` */
};

struct record_reader {
	u8 *buffer;
	size_t capacity;
	u8 *at, *filled;   /* the bytes that are read but not yet returned */
	u64 filled_offset; /* of `filled`, in the file */
	struct data_part range;
	struct block_expander expander;
	bool swapped;
	enum reader_stop stop; /* why record_reader__next() returned false */
	int errnum;
};

void record_reader__init(struct record_reader *reader, const struct perf_data *data);
void record_reader__exit(struct record_reader *reader);

/* Aims the reader at @range, which starts at a record. */
void record_reader__seek(struct record_reader *reader, const struct data_part *range);

/* Where in the file the next record starts. */
static inline u64 record_reader__offset(const struct record_reader *reader)
{
	return reader->filled_offset - (u64)(reader->filled - reader->at);
}

/* The error of a reader that stopped with READER_FAILED, else NULL. */
MUST_CHECK struct error *record_reader__error(const struct record_reader *reader, const char *path);

bool record_reader__next_slowly(struct record_reader *reader, struct record *record);

/* The common case, a sample that is whole in the buffer, is inline. */
static inline bool record_reader__next(struct record_reader *reader, struct record *record)
{
	struct cursor header =
		cursor__over(reader->at, (size_t)(reader->filled - reader->at), reader->swapped);
	u32 type = cursor__u32(&header);
	u16 misc = cursor__u16(&header);
	u16 size = cursor__u16(&header);

	if (unlikely(type != PERF_RECORD_SAMPLE || size < sizeof(struct perf_event_header) ||
		     size > reader->filled - reader->at))
		return record_reader__next_slowly(reader, record);

	*record = (struct record){ type, misc, size, reader->at, reader->swapped };
	reader->at += size;
	return true;
}

/* A cursor over the record from @offset on. */
static inline struct cursor record__from(const struct record *record, size_t offset)
{
	struct cursor cursor = cursor__over(record->bytes, record->size, record->swapped);

	cursor__bytes(&cursor, offset);
	return cursor;
}

static inline struct cursor record__body(const struct record *record)
{
	return record__from(record, sizeof(struct perf_event_header));
}

/* The record whose header is at @bytes. The caller checks its size before it reads on. */
static inline struct record record__at(u8 *bytes, bool swapped)
{
	struct cursor header = cursor__over(bytes, sizeof(struct perf_event_header), swapped);
	u32 type = cursor__u32(&header);
	u16 misc = cursor__u16(&header);

	return (struct record){ type, misc, cursor__u16(&header), bytes, swapped };
}

/* The record's header, as it is stored, but with a size that leaves out the body. */
static inline struct perf_event_header record__bare_header(const struct record *record)
{
	struct perf_event_header bare;

	memcpy(&bare, record->bytes, sizeof(bare));
	bare.size = record->swapped ? bswap_16(sizeof(bare)) : sizeof(bare);
	return bare;
}

/* The bytes that follow the record in the file, and that its size does not count. */
u64 record__payload_size(const struct record *record);
