// SPDX-License-Identifier: GPL-2.0-only
/*
 * Protects `script` from libtraceevent, which trusts its input and can crash or hang on a damaged
 * format. Each format is first tried in a child process. Each payload is copied to a *padded
 * buffer* before it is printed. So many zeros follow it there that no offset and length in the
 * payload can reach outside.
 */
#pragma once

#include <event-parse.h>

#include "data/perf_data.h"

enum {
	/* A relative location adds up three 16-bit numbers; an array's items take up to 8 bytes. */
	PRINT_BUFFER_SIZE = 10 << 16
};

/* A handle with the recording's byte order, word size and kernel strings, and no formats. */
struct tep_handle *print_handle__new(const struct perf_data *data);

/* Adds the whole format of @evsel. The parser is not reentrant, even with separate handles. */
struct tep_event *print_handle__parse(struct tep_handle *handle, const struct evsel *evsel);

/*
 * Prints the payload in the padded @buffer as an @event, whatever type it claims to have. Returns
 * false if that would be unsafe.
 */
bool print_handle__print(struct tep_event *event, u8 *buffer, size_t size, struct trace_seq *text);

/* Whether the format can be parsed and survives some extreme payloads. Call it before a scan. */
bool print_probe__passes(const struct perf_data *data, const struct evsel *evsel);
