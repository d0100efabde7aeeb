// SPDX-License-Identifier: GPL-2.0-only
#include "data/writer.h"

#include <errno.h>
#include <unistd.h>
#include <zstd.h>

#include "base/file.h"
#include "data/encode.h"
#include "data/feature_writer.h"
#include "data/preamble.h"

enum {
	LARGEST_PIECE =
		UINT16_MAX - sizeof(struct perf_event_header) /* of a frame, in one record */
};

struct writer {
	struct writer_options options;
	struct file_header header; /* the size of its records is 0 until they are complete */
	u64 size;
	int errnum; /* of the write that cut the records off */

	ZSTD_CCtx *compressor;
	struct strbuf pending; /* records that wait for their frame */
	struct strbuf frame, output;
};

static struct error *failure(const struct writer *writer, int errnum)
{
	bool is_full = errnum == ENOSPC || errnum == EDQUOT || errnum == EFBIG;

	return error__system(errnum, "%s: can't be written%s", writer->options.path,
			     is_full ? " (make room, or record elsewhere with -o)" : "");
}

static struct error *append(struct writer *writer, const void *bytes, size_t size)
{
	if (!writer->errnum && !file__write_all(writer->options.fd, bytes, size))
		writer->errnum = errno;
	if (writer->errnum)
		return failure(writer, writer->errnum);
	writer->size += size;
	return NULL;
}

static struct error *start(struct writer *writer)
{
	const struct writer_options *options = &writer->options;
	AUTO_STRBUF preamble = { 0 };

	if (options->compression_level) {
		writer->compressor = must_allocate(ZSTD_createCCtx());
		ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel,
				       options->compression_level);
	}
	if (options->is_pipe)
		TRY(preamble__for_pipe(&preamble, options));
	else
		writer->header = preamble__for_file(&preamble, options);
	return append(writer, preamble.bytes, preamble.length);
}

struct error *writer__open(const struct writer_options *options, struct writer **writer)
{
	*writer = xcalloc(1, sizeof(**writer));
	(*writer)->options = *options;

	struct error *error = start(*writer);

	if (error)
		writer__close(MOVE(*writer));
	return error;
}

void writer__close(struct writer *writer)
{
	if (!writer)
		return;
	ZSTD_freeCCtx(writer->compressor);
	strbuf__exit(&writer->pending);
	strbuf__exit(&writer->frame);
	strbuf__exit(&writer->output);
	free(writer);
}

static size_t size_of_whole_records(const struct strbuf *records)
{
	struct perf_event_header header;
	size_t whole = 0;

	for (; records->length - whole >= sizeof(header); whole += header.size) {
		memcpy(&header, records->bytes + whole, sizeof(header));
		if (header.size < sizeof(header) || header.size > records->length - whole)
			break;
	}
	return whole;
}

/* A frame must end with its record, because upstream garbles what follows it there. */
static struct error *append_frame(struct writer *writer, size_t frame_size)
{
	strbuf__truncate(&writer->output, 0);
	for (size_t done = 0, piece; done < frame_size; done += piece) {
		piece = MIN(frame_size - done, LARGEST_PIECE);

		struct perf_event_header header = { RECORD_COMPRESSED,
						    done + piece == frame_size ? MISC_ENDS_FRAME
									       : 0,
						    (u16)(sizeof(header) + piece) };

		strbuf__add(&writer->output, &header, sizeof(header));
		strbuf__add(&writer->output, writer->frame.bytes + done, piece);
	}
	return append(writer, writer->output.bytes, writer->output.length);
}

/* Each frame has whole records and stands alone, so that a reader can start at any of them. */
static struct error *flush(struct writer *writer)
{
	struct strbuf *pending = &writer->pending;
	size_t size = size_of_whole_records(pending), bound = ZSTD_compressBound(size);

	if (!size)
		return NULL;
	strbuf__truncate(&writer->frame, 0);

	size_t frame_size =
		ZSTD_compress2(writer->compressor, strbuf__extend(&writer->frame, bound), bound,
			       pending->bytes, size);

	if (ZSTD_isError(frame_size))
		return error__new("%s: can't be compressed (%s); record without -z",
				  writer->options.path, ZSTD_getErrorName(frame_size));
	memmove(pending->bytes, pending->bytes + size, pending->length - size);
	strbuf__truncate(pending, pending->length - size);
	return append_frame(writer, frame_size);
}

struct error *writer__add(struct writer *writer, const void *bytes, size_t size)
{
	if (writer->errnum)
		return failure(writer, writer->errnum);
	if (!writer->compressor)
		return append(writer, bytes, size);

	for (size_t done = 0, step; done < size; done += step) {
		step = MIN(size - done, COMPRESSED_INPUT_LIMIT - writer->pending.length);
		if (!step)
			return error__new("%s: was given a damaged record", writer->options.path);
		strbuf__add(&writer->pending, (const u8 *)bytes + done, step);
		if (writer->pending.length == COMPRESSED_INPUT_LIMIT)
			TRY(flush(writer));
	}
	return NULL;
}

struct error *writer__end_round(struct writer *writer)
{
	struct perf_event_header mark = { .type = RECORD_FINISHED_ROUND, .size = sizeof(mark) };

	TRY(flush(writer));
	return append(writer, &mark, sizeof(mark));
}

/*
 * The sections go after all that the file has, those of an earlier seal included. Only then do the
 * table and the header point to them, and neither of those makes the file grow.
 */
static struct error *write_tail(struct writer *writer)
{
	AUTO_FEATURE_SECTIONS sections = feature_sections__make(&writer->options);
	struct file_header *header = &writer->header;
	u64 table_offset = header->records.offset + header->records.size;
	u64 offset = MAX(writer->size, table_offset + sections.count * FILE_SECTION_SIZE);
	AUTO_STRBUF table = { 0 };
	AUTO_STRBUF contents = { 0 };
	int fd = writer->options.fd;

	vector__for_each(section, &sections) {
		header->features[section->feature / 64] |= 1ULL << section->feature % 64;
		encode__u64(&table, offset + contents.length);
		encode__u64(&table, section->bytes.length);
		encode__padded(&contents, section->bytes.bytes, section->bytes.length, sizeof(u64));
	}
	if (!file__write_at(fd, contents.bytes, contents.length, offset)) {
		int errnum = errno;

		/* In a file that is not sealed, what got through would be taken for records. */
		return failure(writer, ftruncate(fd, (off_t)writer->size) ? errno : errnum);
	}
	writer->size = offset + contents.length;
	if (!file__write_at(fd, table.bytes, table.length, table_offset) ||
	    !file__write_at(fd, header, sizeof(*header), 0))
		return failure(writer, errno);
	return NULL;
}

static struct error *end_stream(struct writer *writer)
{
	AUTO_STRBUF postamble = { 0 };

	postamble__for_pipe(&postamble, &writer->options);
	return postamble.length ? append(writer, postamble.bytes, postamble.length) : NULL;
}

struct error *writer__seal(struct writer *writer)
{
	struct file_section *records = &writer->header.records;

	if (writer->errnum)
		return failure(writer, writer->errnum);
	TRY(flush(writer));
	if (writer->options.is_pipe)
		return end_stream(writer);

	/* A file without any record would pass for a killed recorder's. */
	if (writer->size == records->offset)
		TRY(writer__end_round(writer));
	if (!records->size)
		records->size = writer->size - records->offset;
	return write_tail(writer);
}

u64 writer__size(const struct writer *writer)
{
	return writer->size;
}
