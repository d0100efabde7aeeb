// SPDX-License-Identifier: GPL-2.0-only
/* What the two halves of the recording builder share: its state, and how bytes are put. */
#pragma once

#include <string.h>

#include "base/build_id.h"
#include "base/vector.h"
#include "recording_builder.h"

struct sink {
	struct strbuf bytes;
	bool swapped;
};

struct recorded_event {
	struct perf_event_attr attr;
	char *name, *fields;
};

struct recording {
	struct built_recording options;
	VECTOR(struct recorded_event) events;
	struct sink records;
	struct sink features[FEATURE_LIMIT];
	u32 groups, nodes;
	char *path;
};

static inline void sink__exit(struct sink *sink)
{
	strbuf__exit(&sink->bytes);
}

#define AUTO_SINK GUARD(sink__exit) struct sink

static inline void sink__set(struct sink *sink, size_t offset, u64 number, size_t size)
{
	for (size_t i = 0; i < size; i++)
		sink->bytes.bytes[offset + (sink->swapped ? size - 1 - i : i)] =
			(char)(number >> 8 * i);
}

static inline void sink__number(struct sink *sink, u64 number, size_t size)
{
	strbuf__extend(&sink->bytes, size);
	sink__set(sink, sink->bytes.length - size, number, size);
}

static inline void sink__u32(struct sink *sink, u64 number)
{
	sink__number(sink, number, sizeof(u32));
}

static inline void sink__u64(struct sink *sink, u64 number)
{
	sink__number(sink, number, sizeof(u64));
}

static inline size_t whole_words(size_t size)
{
	return (size + 7) & ~(size_t)7;
}

/* Puts @size bytes, then zeros up to @room. */
static inline void sink__padded(struct sink *sink, const void *bytes, size_t size, size_t room)
{
	strbuf__add(&sink->bytes, bytes, size);
	strbuf__repeat(&sink->bytes, 0, room - size);
}

static inline void sink__text(struct sink *sink, const char *text)
{
	sink__padded(sink, text, strlen(text), whole_words(strlen(text) + 1));
}

/* Starts a record, and returns what sink__end() needs to set its size. */
static inline size_t sink__begin(struct sink *sink, u32 type, u16 misc)
{
	size_t start = sink->bytes.length;

	sink__u32(sink, type);
	sink__number(sink, misc, sizeof(u16));
	sink__number(sink, 0, sizeof(u16));
	return start;
}

static inline void sink__end(struct sink *sink, size_t start)
{
	if (sink->bytes.length - start > UINT16_MAX)
		abort();
	sink__set(sink, start + offsetof(struct perf_event_header, size),
		  sink->bytes.length - start, sizeof(u16));
}
