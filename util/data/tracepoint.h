// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the fields of a tracepoint's payload. Look each field up once for an event, which fails if
 * the event lacks it. Then read it from each sample, which does not need libtraceevent.
 */
#pragma once

#include "data/sample.h"

struct tracepoint_field {
	u16 offset;
	u16 size;
	bool is_signed;
	bool is_located;  /* it holds the offset and length of its content */
	bool is_relative; /* and that offset counts from the field's end */
};

/* Whether @evsel is the tracepoint @name, as in "lock:lock_acquire", by its format or its name. */
bool tracepoint__is(const struct evsel *evsel, const char *name);

/*
 * Finds an integer field of 1, 2, 4 or 8 bytes, or a string field. The error names the recording,
 * and says so where the formats were lost with its tail.
 */
MUST_CHECK struct error *tracepoint__integer_field(const struct perf_data *data,
						   const struct evsel *evsel, const char *name,
						   struct tracepoint_field *field);
MUST_CHECK struct error *tracepoint__string_field(const struct perf_data *data,
						  const struct evsel *evsel, const char *name,
						  struct tracepoint_field *field);

/* A signed field is sign-extended. One that the payload is too short for reads as 0. */
static inline u64 tracepoint_field__integer(const struct tracepoint_field *field,
					    const struct sample *sample)
{
	struct cursor raw = sample->raw;

	cursor__bytes(&raw, field->offset);
	if (field->size == 8)
		return cursor__u64(&raw);

	u64 value = field->size == 4   ? cursor__u32(&raw)
		    : field->size == 2 ? cursor__u16(&raw)
				       : cursor__u8(&raw);
	u64 sign = (u64)field->is_signed << (8 * field->size - 1);

	return (value ^ sign) - sign;
}

/* Returns the text, which need not end in a NUL, and its @length. */
const char *tracepoint_field__string(const struct tracepoint_field *field,
				     const struct sample *sample, size_t *length);
