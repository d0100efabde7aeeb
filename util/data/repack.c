// SPDX-License-Identifier: GPL-2.0-only
/*
 * One zstd stream runs through all the compressed records of a part. An inner record may straddle
 * two of them, with plain records in between, so it is held back until it is whole.
 */
#include "data/repack.h"

#include <errno.h>
#include <sys/mman.h>
#include <zstd.h>

#include "base/file.h"
#include "data/record_reader.h"
#include "data/source.h"

enum {
	STEP = 128 << 10,

	BLOCK_SIZE = 2 * LEAST_BLOCK_SIZE,
	COMPRESSION_LEVEL = -3,
};

struct repacker {
	ZSTD_DCtx *stream;
	bool swapped;
	bool is_damaged;
	u64 limit;
	struct strbuf inner;  /* expanded, but not yet a whole record */
	struct strbuf output; /* not yet in a block */

	struct block_table *table;
	int blocks; /* the file in memory */
	ZSTD_CCtx *compressor;
	struct strbuf frame;
};

static void repacker__exit(struct repacker *repacker)
{
	ZSTD_freeDCtx(repacker->stream);
	ZSTD_freeCCtx(repacker->compressor);
	file__close(&repacker->blocks);
	strbuf__exit(&repacker->frame);
	strbuf__exit(&repacker->inner);
	strbuf__exit(&repacker->output);
}

/* Makes a block of the output if at least @threshold bytes are waiting. */
static struct error *flush(struct repacker *repacker, size_t threshold)
{
	struct strbuf *output = &repacker->output;

	if (output->length < threshold)
		return NULL;
	struct block_start end = *vector__last(&repacker->table->starts);
	size_t bound = ZSTD_compressBound(output->length);

	end.offset += output->length;
	TRY(check_expansion(end.offset, repacker->limit));
	strbuf__truncate(&repacker->frame, 0);

	size_t size =
		ZSTD_compressCCtx(repacker->compressor, strbuf__extend(&repacker->frame, bound),
				  bound, output->bytes, output->length, COMPRESSION_LEVEL);

	if (ZSTD_isError(size) || !file__write_all(repacker->blocks, repacker->frame.bytes, size))
		return error__system(ZSTD_isError(size) ? ENOMEM : errno,
				     "can't be held in memory");
	end.position += size;
	vector__push(&repacker->table->starts, end);
	strbuf__truncate(output, 0);
	return NULL;
}

static struct error *copy_plain(struct repacker *repacker, int fd, u64 start, u64 end)
{
	for (u64 at = start; at < end; at += STEP) {
		TRY(source__read(fd, at, MIN(end - at, STEP), &repacker->output));
		TRY(flush(repacker, BLOCK_SIZE));
	}
	return NULL;
}

static void release_whole_records(struct repacker *repacker)
{
	struct strbuf *inner = &repacker->inner;
	size_t whole = 0;

	while (inner->length - whole >= sizeof(struct perf_event_header)) {
		struct record record = record__at((u8 *)inner->bytes + whole, repacker->swapped);

		if (record.size > inner->length - whole)
			break;
		if (record.size < sizeof(struct perf_event_header) ||
		    (record.type != PERF_RECORD_SAMPLE && record__payload_size(&record))) {
			repacker->is_damaged = true;
			break;
		}
		whole += record.size;
	}
	strbuf__add(&repacker->output, inner->bytes, whole);
	memmove(inner->bytes, inner->bytes + whole, inner->length - whole);
	strbuf__truncate(inner, inner->length - whole);
}

static struct error *decompress(struct repacker *repacker, struct cursor bytes)
{
	ZSTD_inBuffer in = { bytes.at, cursor__left(&bytes), 0 };
	bool has_more = in.size;

	while (has_more && !repacker->is_damaged) {
		size_t kept = repacker->inner.length;
		ZSTD_outBuffer out = { strbuf__extend(&repacker->inner, STEP), STEP, 0 };

		repacker->is_damaged =
			ZSTD_isError(ZSTD_decompressStream(repacker->stream, &out, &in));
		strbuf__truncate(&repacker->inner, kept + out.pos);
		release_whole_records(repacker);
		TRY(flush(repacker, BLOCK_SIZE));
		has_more = in.pos < in.size || out.pos == out.size;
	}
	return NULL;
}

static struct error *expand_record(struct repacker *repacker, const struct record *record)
{
	struct cursor body = record__body(record);
	const struct perf_event_header bare = record__bare_header(record);

	strbuf__add(&repacker->output, &bare, sizeof(bare));

	/* The second kind is padded, and so counts its data. */
	if (record->type == RECORD_COMPRESSED2)
		body = cursor__slice(&body, cursor__u64(&body));
	repacker->is_damaged = body.overrun;
	TRY(decompress(repacker, body));
	return flush(repacker, BLOCK_SIZE);
}

static struct error *expand_part(struct repacker *repacker, const struct data_part *part,
				 const struct perf_data *data)
{
	GUARD(record_reader__exit) struct record_reader reader;
	struct record record;
	u64 copied = part->start;

	record_reader__init(&reader, data);
	record_reader__seek(&reader, part);
	while (!repacker->is_damaged && record_reader__next(&reader, &record)) {
		if (record.type != RECORD_COMPRESSED && record.type != RECORD_COMPRESSED2)
			continue;
		TRY(copy_plain(repacker, part->fd, copied,
			       record_reader__offset(&reader) - record.size));
		TRY(expand_record(repacker, &record));
		copied = record_reader__offset(&reader);
	}
	TRY(record_reader__error(&reader, "its records"));

	/* A broken last record is copied too, for whoever reads the blocks to report. */
	if (!repacker->is_damaged)
		TRY(copy_plain(repacker, part->fd, copied, part->end));
	return flush(repacker, 1);
}

struct error *data_part__repack(struct data_part *part, struct block_table *table,
				const struct perf_data *data, u64 limit, struct notes *notes)
{
	GUARD(repacker__exit)
	struct repacker repacker = {
		.stream = must_allocate(ZSTD_createDCtx()),
		.swapped = data->swapped,
		.limit = limit,
		.table = table,
		.compressor = must_allocate(ZSTD_createCCtx()),
		.blocks = memfd_create("blocks", MFD_CLOEXEC),
	};

	table->is_repacked = true;
	vector__push(&table->starts, (struct block_start){ 0 });
	if (repacker.blocks < 0)
		return error__system(errno, "can't be held in memory");
	TRY(expand_part(&repacker, part, data));
	if (repacker.is_damaged)
		notes__warn(notes,
			    "%s: a compressed record is damaged; the records after it are left out",
			    data->path);
	else if (repacker.inner.length && !data->tail_is_lost)
		notes__warn(notes,
			    "%s: its compressed data ends inside a record, which is left out",
			    data->path);

	file__close(&part->fd);
	part->fd = repacker.blocks;
	repacker.blocks = -1;
	return NULL;
}
