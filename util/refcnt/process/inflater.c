// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/elf/inflater.h"

#define ZLIB_CONST
#include <zlib.h>

#include "base/alloc.h"

/* Here, an inflater is just zlib's stream. */
struct inflater *inflater__new(void)
{
	z_stream *stream = xcalloc(1, sizeof(*stream));

	if (inflateInit(stream) != Z_OK)
		out_of_memory();
	return (struct inflater *)stream;
}

void inflater__delete(struct inflater *inflater)
{
	if (inflater)
		inflateEnd((z_stream *)inflater);
	free(inflater);
}

ssize_t inflater__run(struct inflater *inflater, struct cursor *input, u8 *into, u32 size)
{
	z_stream *stream = (z_stream *)inflater;

	stream->next_in = input->at;
	stream->avail_in = (uInt)cursor__left(input);
	stream->next_out = into;
	stream->avail_out = size;

	int status = inflate(stream, Z_NO_FLUSH);

	input->at = stream->next_in;
	return status == Z_OK || status == Z_STREAM_END ? (ssize_t)(size - stream->avail_out) : -1;
}
