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

static void compress(const void *bytes, size_t size, struct strbuf *frame)
{
	ZSTD_CCtx *context = must_allocate(ZSTD_createCCtx());
	size_t bound = ZSTD_compressBound(size);

	ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
	ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, true);
	strbuf__truncate(frame,
			 ZSTD_compress2(context, strbuf__extend(frame, bound), bound, bytes, size));
	ZSTD_freeCCtx(context);
}

static struct error *append(struct index_file *file, const void *bytes, size_t size,
			    struct frame_place *place)
{
	*place = (struct frame_place){ file->size, size };
	file->size += size;
	return file__write_all(file->fd, bytes, size) ? NULL : error__system(errno, NAME);
}

struct error *index_file__add(struct index_file *file, struct unit_index *index,
			      const address_ranges *code)
{
	AUTO_STRBUF packed = { 0 };
	AUTO_STRBUF frame = { 0 };
	struct frame_place place;

	unit_index__pack(index, &packed);
	compress(packed.bytes, packed.length, &frame);
	pthread_mutex_lock(&file->lock);

	struct error *error = append(file, frame.bytes, frame.length, &place);

	for (size_t i = 0; !error && i < code->count; i++)
		vector__push(&file->ranges,
			     (struct unit_range){ code->items[i], index->summary.offset, place });
	pthread_mutex_unlock(&file->lock);
	return error;
}

static int compare_unit_ranges(const void *left, const void *right)
{
	const struct unit_range *a = left, *b = right;

	return ORDER_BY(COMPARE(a->range.start, b->range.start),
			COMPARE(a->range.end, b->range.end), COMPARE(a->unit, b->unit));
}

struct error *index_file__finish(struct index_file *file, const struct elf_file *dwarf)
{
	struct index_trailer trailer = { .stamp = stamp_of(dwarf) };
	AUTO_STRBUF frame = { 0 };

	vector__sort(&file->ranges, compare_unit_ranges);
	compress(file->ranges.items, file->ranges.count * sizeof(struct unit_range), &frame);
	TRY(append(file, frame.bytes, frame.length, &trailer.ranges));
	return append(file, &trailer, sizeof(trailer), &(struct frame_place){ 0 });
}

static bool read_frame(const struct index_file *file, struct frame_place place,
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
	    !read_frame(file, trailer.ranges, &ranges)) {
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

bool index_file__read(const struct index_file *file, const struct unit_range *unit,
		      struct unit_index *index)
{
	AUTO_STRBUF bytes = { 0 };

	if (read_frame(file, unit->place, &bytes) &&
	    unit_index__unpack(index, cursor__over(bytes.bytes, bytes.length, false)) &&
	    index->summary.offset == unit->unit)
		return true;
	unit_index__exit(index);
	return false;
}
