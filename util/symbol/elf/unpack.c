// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/elf/unpack.h"

#include <errno.h>
#include <lzma.h>
#include <string.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/alloc.h"
#include "base/file.h"

#define DAMAGED "is cut off or damaged; install it again"

enum {
	XZ_MEMORY_LIMIT = 128 << 20, /* twice what "xz -9" needs */
};

struct sink {
	int fd;
	u64 written, limit;
	u8 block[64 << 10];
};

static struct error *sink__flush(struct sink *sink, size_t size)
{
	sink->written += size;
	if (sink->written > sink->limit)
		return error__new("expands to more than %" PRIu64 " MiB, and is not read",
				  sink->limit >> 20);
	return file__write_all(sink->fd, sink->block, size)
		       ? NULL
		       : error__system(errno, "can't be expanded");
}

static struct error *unpack_xz(const void *bytes, size_t size, struct sink *sink)
{
	GUARD(lzma_end) lzma_stream stream = { .next_in = bytes, .avail_in = size };
	lzma_ret status = lzma_stream_decoder(&stream, XZ_MEMORY_LIMIT, 0);

	while (status == LZMA_OK) {
		stream.next_out = sink->block;
		stream.avail_out = sizeof(sink->block);
		status = lzma_code(&stream, LZMA_FINISH);
		TRY(sink__flush(sink, sizeof(sink->block) - stream.avail_out));
	}
	return status == LZMA_STREAM_END ? NULL : error__new(DAMAGED);
}

static struct error *unpack_gzip(const void *bytes, size_t size, struct sink *sink)
{
	GUARD(inflateEnd) z_stream stream = { .next_in = bytes, .avail_in = (uInt)size };
	int status = inflateInit2(&stream, 16 + MAX_WBITS);

	while (status == Z_OK) {
		stream.next_out = sink->block;
		stream.avail_out = sizeof(sink->block);
		status = inflate(&stream, Z_NO_FLUSH);
		TRY(sink__flush(sink, sizeof(sink->block) - stream.avail_out));
	}
	return status == Z_STREAM_END ? NULL : error__new(DAMAGED);
}

static void end_zstd(ZSTD_DStream **stream)
{
	ZSTD_freeDStream(*stream);
}

static struct error *unpack_zstd(const void *bytes, size_t size, struct sink *sink)
{
	GUARD(end_zstd) ZSTD_DStream *stream = must_allocate(ZSTD_createDStream());
	ZSTD_inBuffer in = { bytes, size, 0 };

	for (size_t wanted = 1; wanted;) {
		ZSTD_outBuffer out = { sink->block, sizeof(sink->block), 0 };

		wanted = ZSTD_decompressStream(stream, &out, &in);
		if (ZSTD_isError(wanted) || (wanted && !out.pos && in.pos == size))
			return error__new(DAMAGED);
		TRY(sink__flush(sink, out.pos));
	}
	return NULL;
}

static const struct packing {
	const char *suffix, *magic;
	struct error *(*unpack)(const void *bytes, size_t size, struct sink *sink);
} packings[] = {
	{ ".xz", "\3757zXZ", unpack_xz },
	{ ".zst", "\x28\xb5\x2f\xfd", unpack_zstd },
	{ ".gz", "\x1f\x8b", unpack_gzip },
};

bool is_packed_name(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(packings); i++)
		if (!strcmp(strrchr(path, '.') ?: "", packings[i].suffix))
			return true;
	return false;
}

struct error *unpack(const void *bytes, size_t size, u64 limit, int fd)
{
	struct sink sink = { .fd = fd, .limit = limit };

	for (size_t i = 0; i < ARRAY_SIZE(packings); i++) {
		size_t length = strlen(packings[i].magic);

		if (size >= length && !memcmp(bytes, packings[i].magic, length))
			return packings[i].unpack(bytes, size, &sink);
	}
	return error__new(DAMAGED);
}
