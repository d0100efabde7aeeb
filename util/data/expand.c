// SPDX-License-Identifier: GPL-2.0-only
/*
 * One zstd stream runs through all the compressed records of a part. An inner record may straddle
 * two of them, with plain records in between, so it is held back until it is whole.
 */
#include "data/expand.h"

#include <errno.h>
#include <zstd.h>

#include "base/file.h"
#include "data/record_reader.h"
#include "data/source.h"

enum {
	STEP = 128 << 10,

	/* A part may expand to the allowance plus so many times its size. */
	ALLOWANCE_MB = 64,
	RATIO_LIMIT = 2048,
};

struct expander {
	ZSTD_DCtx *stream;
	bool swapped;
	bool is_damaged;
	int spool;
	u64 spooled, limit;
	struct strbuf inner;  /* expanded, but not yet a whole record */
	struct strbuf output; /* not yet in the spool */
};

static void expander__exit(struct expander *expander)
{
	ZSTD_freeDCtx(expander->stream);
	file__close(&expander->spool);
	strbuf__exit(&expander->inner);
	strbuf__exit(&expander->output);
}

/* Writes the output if at least @threshold bytes are waiting. */
static struct error *flush(struct expander *expander, size_t threshold)
{
	struct strbuf *output = &expander->output;

	if (output->length < threshold)
		return NULL;
	expander->spooled += output->length;
	if (expander->spooled > expander->limit)
		return error__new(
			"its zstd records expand more than %d-fold; record it again without -z",
			RATIO_LIMIT);
	if (!file__write_all(expander->spool, output->bytes, output->length))
		return error__system(errno, "can't be expanded to a temporary file (set TMPDIR)");
	strbuf__truncate(output, 0);
	return NULL;
}

static struct error *copy_plain(struct expander *expander, int fd, u64 start, u64 end)
{
	for (u64 at = start; at < end; at += STEP) {
		TRY(source__read(fd, at, MIN(end - at, STEP), &expander->output));
		TRY(flush(expander, STEP));
	}
	return NULL;
}

static void release_whole_records(struct expander *expander)
{
	struct strbuf *inner = &expander->inner;
	size_t whole = 0;

	while (inner->length - whole >= sizeof(struct perf_event_header)) {
		struct record record = record__at((u8 *)inner->bytes + whole, expander->swapped);

		if (record.size > inner->length - whole)
			break;
		if (record.size < sizeof(struct perf_event_header) ||
		    (record.type != PERF_RECORD_SAMPLE && record__payload_size(&record))) {
			expander->is_damaged = true;
			break;
		}
		whole += record.size;
	}
	strbuf__add(&expander->output, inner->bytes, whole);
	memmove(inner->bytes, inner->bytes + whole, inner->length - whole);
	strbuf__truncate(inner, inner->length - whole);
}

static struct error *decompress(struct expander *expander, struct cursor bytes)
{
	ZSTD_inBuffer in = { bytes.at, cursor__left(&bytes), 0 };
	bool has_more = in.size;

	while (has_more && !expander->is_damaged) {
		size_t kept = expander->inner.length;
		ZSTD_outBuffer out = { strbuf__extend(&expander->inner, STEP), STEP, 0 };

		expander->is_damaged =
			ZSTD_isError(ZSTD_decompressStream(expander->stream, &out, &in));
		strbuf__truncate(&expander->inner, kept + out.pos);
		release_whole_records(expander);
		TRY(flush(expander, STEP));
		has_more = in.pos < in.size || out.pos == out.size;
	}
	return NULL;
}

static struct error *expand_record(struct expander *expander, const struct record *record)
{
	struct cursor body = record__body(record);
	struct perf_event_header bare;

	memcpy(&bare, record->bytes, sizeof(bare));
	bare.size = record->swapped ? bswap_16(sizeof(bare)) : sizeof(bare);
	strbuf__add(&expander->output, &bare, sizeof(bare));

	/* The second kind is padded, and so counts its data. */
	if (record->type == RECORD_COMPRESSED2)
		body = cursor__slice(&body, cursor__u64(&body));
	expander->is_damaged = body.overrun;
	TRY(decompress(expander, body));
	return flush(expander, STEP);
}

static struct error *expand_part(struct expander *expander, const struct data_part *part,
				 const struct perf_data *data)
{
	GUARD(record_reader__exit) struct record_reader reader;
	struct record record;
	u64 copied = part->start;

	record_reader__init(&reader, data);
	record_reader__seek(&reader, part);
	while (!expander->is_damaged && record_reader__next(&reader, &record)) {
		if (record.type != RECORD_COMPRESSED && record.type != RECORD_COMPRESSED2)
			continue;
		TRY(copy_plain(expander, part->fd, copied,
			       record_reader__offset(&reader) - record.size));
		TRY(expand_record(expander, &record));
		copied = record_reader__offset(&reader);
	}
	TRY(record_reader__error(&reader, "its records"));

	/* A broken last record is copied too, for whoever reads the spool to report. */
	if (!expander->is_damaged)
		TRY(copy_plain(expander, part->fd, copied, part->end));
	return flush(expander, 1);
}

struct error *data_part__expand(struct data_part *part, const struct perf_data *data,
				u64 stored_size, struct notes *notes)
{
	u64 size = MIN(part->end - part->start, stored_size);
	GUARD(expander__exit)
	struct expander expander = {
		.stream = must_allocate(ZSTD_createDCtx()),
		.swapped = data->swapped,
		.spool = -1,
		.limit = ((u64)ALLOWANCE_MB << 20) + size * RATIO_LIMIT,
	};

	TRY(file__open_temporary(&expander.spool));
	TRY(expand_part(&expander, part, data));
	if (expander.is_damaged)
		notes__warn(notes,
			    "%s: a compressed record is damaged; the records after it are left out",
			    data->path);
	else if (expander.inner.length && !data->tail_is_lost)
		notes__warn(notes,
			    "%s: its compressed data ends inside a record, which is left out",
			    data->path);

	file__close(&part->fd);
	*part = (struct data_part){ .fd = expander.spool, .end = expander.spooled };
	expander.spool = -1;
	return NULL;
}
