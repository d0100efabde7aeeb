// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/index_file.h"

#include <errno.h>
#include <sys/mman.h>
#include <zstd.h>

#include "base/file.h"

#define NAME "the index of the debug information"

/* It changes with any struct that is stored, and whenever the indexer learns more. */
#define FORMAT 0x504c494458000001

enum {
	COMPRESSION_LEVEL = -1,
	LARGEST_FRAME = INT32_MAX,
};

struct index_stamp {
	u64 format;
	u64 size, seconds, nanoseconds; /* of the file with the DWARF */
	u8 build_id[24];
};

struct index_trailer {
	struct frame_place ranges;
	struct index_stamp stamp;
};

/* One build can have several files of DWARF, such as before and after its paths were rewritten. */
static struct index_stamp stamp_of(const struct elf_file *dwarf)
{
	const struct stat *status = &dwarf->status;
	struct index_stamp stamp = { FORMAT,
				     (u64)status->st_size,
				     (u64)status->st_mtim.tv_sec,
				     (u64)status->st_mtim.tv_nsec,
				     { 0 } };

	_Static_assert(sizeof(stamp.build_id) >= BUILD_ID_MAX, "a build id must fit");
	memcpy(stamp.build_id, dwarf->build_id.bytes, dwarf->build_id.size);
	return stamp;
}

void index_file__close(struct index_file *file)
{
	file__close(&file->fd);
	vector__exit(&file->ranges);
	file->size = 0;
}

struct error *index_file__create(struct index_file *file)
{
	file->fd = memfd_create("index", MFD_CLOEXEC);
	return file->fd < 0 ? error__system(errno, NAME) : NULL;
}

void index_writer__exit(struct index_writer *writer)
{
	ZSTD_freeCCtx(writer->compressor);
	strbuf__exit(&writer->packed);
	strbuf__exit(&writer->frames);
}

/* Appends one frame to the writer's, and returns its size. */
static u64 compress(struct index_writer *writer, const void *bytes, size_t size)
{
	size_t start = writer->frames.length, bound = ZSTD_compressBound(size);

	if (!writer->compressor) {
		writer->compressor = must_allocate(ZSTD_createCCtx());
		ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel,
				       COMPRESSION_LEVEL);
		ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_checksumFlag, true);
	}
	size = ZSTD_compress2(writer->compressor, strbuf__extend(&writer->frames, bound), bound,
			      bytes, size);
	strbuf__truncate(&writer->frames, start + size);
	return size;
}

static struct error *flush(struct index_writer *writer, u64 position)
{
	bool is_written = file__write_at(writer->file->fd, writer->frames.bytes,
					 writer->frames.length, position);

	strbuf__truncate(&writer->frames, 0);
	return is_written ? NULL : error__system(errno, NAME);
}

struct error *index_writer__add(struct index_writer *writer, struct unit_index *index,
				struct cursor line_program, const address_ranges *code)
{
	struct index_file *file = writer->file;
	struct unit_range unit = { .unit = index->summary.offset };

	strbuf__truncate(&writer->packed, 0);
	unit_index__pack(index, &writer->packed);
	unit.index.size = compress(writer, writer->packed.bytes, writer->packed.length);
	unit.line_program.size = compress(writer, line_program.at, cursor__left(&line_program));

	pthread_mutex_lock(&file->lock);
	unit.index.position = file->size;
	unit.line_program.position = file->size + unit.index.size;
	file->size += writer->frames.length;
	vector__for_each(range, code) {
		unit.range = *range;
		vector__push(&file->ranges, unit);
	}
	pthread_mutex_unlock(&file->lock);
	return flush(writer, unit.index.position);
}

static int compare_unit_ranges(const void *left, const void *right)
{
	const struct unit_range *a = left, *b = right;

	return ORDER_BY(COMPARE(a->range.start, b->range.start),
			COMPARE(a->range.end, b->range.end), COMPARE(a->unit, b->unit));
}

struct error *index_file__finish(struct index_file *file, const struct elf_file *dwarf)
{
	struct index_trailer trailer = { .ranges.position = file->size, .stamp = stamp_of(dwarf) };
	GUARD(index_writer__exit) struct index_writer writer = { .file = file };

	vector__sort(&file->ranges, compare_unit_ranges);
	trailer.ranges.size = compress(&writer, file->ranges.items,
				       file->ranges.count * sizeof(struct unit_range));
	strbuf__add(&writer.frames, &trailer, sizeof(trailer));
	file->size += writer.frames.length;
	return flush(&writer, trailer.ranges.position);
}

bool index_file__read_frame(const struct index_file *file, struct frame_place place,
			    struct strbuf *bytes)
{
	AUTO_STRBUF frame = { 0 };

	if (place.size > file->size ||
	    file__read_at(file->fd, strbuf__extend(&frame, place.size), place.size,
			  place.position) != (ssize_t)place.size)
		return false;

	u64 size = ZSTD_getFrameContentSize(frame.bytes, frame.length);

	return size <= LARGEST_FRAME && ZSTD_decompress(strbuf__extend(bytes, size), size,
							frame.bytes, frame.length) == size;
}

bool index_file__open(struct index_file *file, int fd, const struct elf_file *dwarf)
{
	const struct index_stamp wanted = stamp_of(dwarf);
	struct index_trailer trailer;
	AUTO_STRBUF ranges = { 0 };
	struct stat status;

	file->fd = fd;
	file->size = fstat(fd, &status) ? 0 : (u64)status.st_size;
	if (file->size < sizeof(trailer) ||
	    file__read_at(fd, &trailer, sizeof(trailer), file->size - sizeof(trailer)) !=
		    sizeof(trailer) ||
	    memcmp(&trailer.stamp, &wanted, sizeof(wanted)) != 0 ||
	    !index_file__read_frame(file, trailer.ranges, &ranges)) {
		index_file__close(file);
		return false;
	}
	file->ranges.count = file->ranges.capacity = ranges.length / sizeof(struct unit_range);
	file->ranges.items = (void *)MOVE(ranges.bytes);
	return true;
}

const struct unit_range *index_file__find(const struct index_file *file, u64 address)
{
	const struct unit_range *all = file->ranges.items;
	size_t before = PARTITION_POINT(i, file->ranges.count, all[i].range.start <= address);

	return before && address < all[before - 1].range.end ? &all[before - 1] : NULL;
}

bool index_file__read_index(const struct index_file *file, const struct unit_range *unit,
			    struct unit_index *index)
{
	AUTO_STRBUF bytes = { 0 };

	if (index_file__read_frame(file, unit->index, &bytes) &&
	    unit_index__unpack(index, &bytes) && index->summary.offset == unit->unit)
		return true;
	unit_index__exit(index);
	return false;
}
