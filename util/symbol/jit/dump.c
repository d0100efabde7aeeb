// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/jit/dump.h"

#include "base/map.h"
#include "symbol/code_image.h"

enum {
	DUMP_MAGIC = 0x4a695444,
	FLAG_PROCESSOR_TIMES = 1,
	RECORD_HEADER_SIZE = 16,
	LINE_ENTRY_SIZE = 16, /* before its path */
};

enum jit_record_type {
	JIT_CODE_LOAD,
	JIT_CODE_MOVE,
	JIT_DEBUG_INFO,
	JIT_CLOSE,
	JIT_UNWINDING_INFO,
};

struct jit_record {
	u32 type;
	u64 time;
	struct cursor body;
};

DEFINE_MAP(offset_by_address, u64, u64);

struct dump_reader {
	struct jit_dump *dump;
	struct code_image image;
	struct offset_by_address offsets; /* of the code that is at each address now */
	u64 line_shift;

	/* These come before the load that they are for. */
	struct cursor debug_info, eh_frame;
	VECTOR(struct image_line) lines;
};

static void dump_reader__exit(struct dump_reader *reader)
{
	code_image__exit(&reader->image);
	offset_by_address__exit(&reader->offsets);
	vector__exit(&reader->lines);
}

static bool take_record(struct cursor *records, struct jit_record *record)
{
	record->type = cursor__u32(records);

	u32 size = cursor__u32(records);

	record->time = cursor__u64(records);
	record->body = cursor__slice(records, (u64)size - RECORD_HEADER_SIZE);
	return !records->overrun;
}

/*
 * V8 and LLVM add the size of an ELF header to the address of every line, as old versions of `perf
 * inject` needed. Some function has a line at its first byte, so the least distance shows that.
 */
static u64 find_line_shift(struct cursor records)
{
	u64 least = UINT64_MAX;

	for (struct jit_record record; take_record(&records, &record);) {
		u64 start = cursor__u64(&record.body), count = cursor__u64(&record.body);
		u64 distance = cursor__u64(&record.body) - start;

		if (record.type == JIT_DEBUG_INFO && count)
			least = MIN(least, distance);
	}
	return least >= 0x80 ? 0x80 : least >= 0x40 ? 0x40 : 0;
}

/* V8 calls a function "JS:*name PATH:LINE:COLUMN". Returns that path, or NULL. */
static char *path_in_name(const char *name)
{
	const char *path = strchr(name, ' '), *column = strrchr(name, ':');
	const char *line =
		path && column > path ? memrchr(path, ':', (size_t)(column - path)) : NULL;

	return line ? xstrndup(path + 1, (size_t)(line - path - 1)) : NULL;
}

/*
 * Some versions of V8 write freed memory in place of a script's path. It has the path's length but
 * may hold NULs. So where the entries have the size that suits that path, they are read as its own.
 */
static bool has_garbled_paths(struct cursor entries, u64 count, const char *path)
{
	u64 entry_size = LINE_ENTRY_SIZE + strlen(path) + 1;

	cursor__array(&entries, count, entry_size);
	return !entries.overrun && cursor__left(&entries) < sizeof(u64);
}

static const char *take_path(struct cursor *entry, const char *garbled_path)
{
	if (!garbled_path)
		return cursor__string(entry);
	cursor__bytes(entry, strlen(garbled_path) + 1);
	return garbled_path;
}

static void read_lines(struct dump_reader *reader, const char *own_path, u64 run_time_address,
		       u64 address)
{
	struct cursor *info = &reader->debug_info;
	bool is_for_this_code = cursor__u64(info) == run_time_address;
	u64 count = cursor__u64(info);
	const char *garbled_path =
		own_path && has_garbled_paths(*info, count, own_path) ? own_path : NULL;
	const char *file = "";

	reader->lines.count = 0;
	for (u64 left = count; is_for_this_code && left; left--) {
		u64 start = cursor__u64(info) - reader->line_shift - run_time_address + address;
		u32 line = cursor__u32(info);

		cursor__u32(info); /* its column */

		const char *name = take_path(info, garbled_path);

		if (info->overrun)
			return;
		file = strcmp(name, "\xff") != 0 && strcmp(name, file) != 0 ? name : file;

		/* The prologue belongs to the first line. */
		vector__push(
			&reader->lines,
			(struct image_line){ reader->lines.count ? start : address, file, line });
	}
}

static void place(struct dump_reader *reader, struct jit_placement placement)
{
	vector__push(&reader->dump->placements, placement);
	*offset_by_address__at(&reader->offsets, placement.address) = placement.offset;
}

static void load_code(struct dump_reader *reader, struct jit_record *record)
{
	cursor__array(&record->body, 2, sizeof(u64)); /* the pid and tid, and the address again */

	u64 address = cursor__u64(&record->body), size = cursor__u64(&record->body);

	cursor__u64(&record->body); /* its number */

	const char *name = cursor__string(&record->body);
	const void *code = cursor__bytes(&record->body, size);

	if (record->body.overrun || !size)
		return;

	u64 offset = code_image__add_code(&reader->image, code, size);

	AUTO_FREE char *own_path = path_in_name(name);

	read_lines(reader, own_path, address, offset);
	code_image__add_function(&reader->image,
				 &(struct image_function){ name, offset, size, reader->lines.items,
							   reader->lines.count, reader->eh_frame });
	place(reader, (struct jit_placement){ record->time, address, size, offset });
}

static void move_code(struct dump_reader *reader, struct jit_record *record)
{
	cursor__array(&record->body, 2, sizeof(u64));

	const u64 *offset = offset_by_address__find(&reader->offsets, cursor__u64(&record->body));
	u64 address = cursor__u64(&record->body), size = cursor__u64(&record->body);

	if (offset && !record->body.overrun)
		place(reader, (struct jit_placement){ record->time, address, size, *offset });
}

/* The table of .eh_frame comes first, and its search table after it. */
static struct cursor take_eh_frame(struct cursor *body)
{
	u64 size = cursor__u64(body), search_table_size = cursor__u64(body);

	cursor__u64(body); /* how much of it is in the process's memory */
	return cursor__slice(body, size - search_table_size);
}

static void read_record(struct dump_reader *reader, struct jit_record *record)
{
	if (record->type == JIT_DEBUG_INFO) {
		reader->debug_info = record->body;
	} else if (record->type == JIT_UNWINDING_INFO && !record->body.swapped) {
		reader->eh_frame = take_eh_frame(&record->body);
	} else if (record->type == JIT_CODE_MOVE) {
		move_code(reader, record);
	} else if (record->type == JIT_CODE_LOAD) {
		load_code(reader, record);
		reader->debug_info = reader->eh_frame = cursor__slice(&record->body, 0);
	}
}

struct error *jit_dump__parse(struct jit_dump *dump, struct cursor bytes, int *image_fd)
{
	GUARD(dump_reader__exit) struct dump_reader reader = { .dump = dump };
	struct cursor header = bytes;
	u32 magic = cursor__u32(&header);

	header.swapped = bytes.swapped = magic == bswap_32(DUMP_MAGIC);
	cursor__u32(&header); /* its version */
	cursor__bytes(&bytes, cursor__u32(&header));
	reader.image.machine = (u16)cursor__u32(&header);
	cursor__array(&header, 2, sizeof(u64)); /* padding, the pid and the time */
	dump->has_monotonic_times = !(cursor__u64(&header) & FLAG_PROCESSOR_TIMES);
	if ((magic != DUMP_MAGIC && !header.swapped) || header.overrun || bytes.overrun)
		return error__new("is no jitdump, or ends within its header");
	reader.line_shift = find_line_shift(bytes);
	reader.debug_info = reader.eh_frame = cursor__over(bytes.at, 0, false);
	for (struct jit_record record; cursor__left(&bytes) && take_record(&bytes, &record);)
		read_record(&reader, &record);
	dump->is_cut_off = bytes.overrun;
	return code_image__finish(&reader.image, image_fd);
}
