// SPDX-License-Identifier: GPL-2.0-only
#include "data/blocks.h"

#include <errno.h>
#include <zstd.h>

#include "base/file.h"
#include "data/record_reader.h"
#include "data/repack.h"

enum {
	LARGEST_FRAME = 4 << 20, /* expanded, or stored; likewise for a record with its payload */
};

struct error *check_expansion(u64 size, u64 limit)
{
	if (size <= limit)
		return NULL;
	return error__new("its zstd records expand more than %d-fold; record it again without -z",
			  EXPANSION_RATIO);
}

struct frame_search {
	struct block_table *table;
	struct block_start whole; /* the end of the last record that left no frame open */
	u64 size;		  /* expanded, with the open frame */
	bool is_in_frame, has_frames;
};

/* Returns false if @record shows that the part can't be read in place. */
static bool add_record(struct frame_search *search, const struct record *record, u64 end)
{
	struct cursor body = record__body(record);

	if (record->type == RECORD_COMPRESSED2 || end - search->whole.position > LARGEST_FRAME)
		return false;
	if (record->type != RECORD_COMPRESSED) {
		search->size += record->size + record__payload_size(record);
	} else {
		u64 content = search->is_in_frame
				      ? 0
				      : ZSTD_getFrameContentSize(body.at, cursor__left(&body));

		if (content > LARGEST_FRAME)
			return false;
		search->size += sizeof(struct perf_event_header) + content;
		search->is_in_frame = !(record->misc & MISC_ENDS_FRAME);
		search->has_frames |= !search->is_in_frame;
	}
	if (search->is_in_frame)
		return true;
	search->whole = (struct block_start){ search->size, end };
	if (search->size - vector__last(&search->table->starts)->offset >= LEAST_BLOCK_SIZE)
		vector__push(&search->table->starts, search->whole);
	return true;
}

/* What is damaged or cut off is left to the repacker, which saves as much of it as can be saved. */
static bool find_own_frames(struct block_table *table, const struct data_part *part,
			    const struct perf_data *data)
{
	struct frame_search search = { table, .whole.position = part->start };
	GUARD(record_reader__exit) struct record_reader reader;
	struct record record;

	vector__push(&table->starts, search.whole);
	record_reader__init(&reader, data);
	record_reader__seek(&reader, part);
	while (record_reader__next(&reader, &record)) {
		if (!add_record(&search, &record, record_reader__offset(&reader)))
			return false;
	}
	if (vector__last(&table->starts)->offset < search.whole.offset)
		vector__push(&table->starts, search.whole);
	return search.has_frames && search.whole.position == part->end;
}

struct error *data_part__find_blocks(struct data_part *part, const struct perf_data *data,
				     u64 stored_size, struct notes *notes)
{
	u64 limit =
		EXPANSION_ALLOWANCE + MIN(part->end - part->start, stored_size) * EXPANSION_RATIO;
	struct block_table *table = xcalloc(1, sizeof(*table));
	struct error *error = NULL;

	if (!find_own_frames(table, part, data)) {
		table->starts.count = 0;
		error = data_part__repack(part, table, data, limit, notes);
	}
	*part = (struct data_part){ part->fd, 0, vector__last(&table->starts)->offset, table };
	return error ?: check_expansion(part->end, limit);
}

void block_table__delete(struct block_table *table)
{
	if (table)
		vector__exit(&table->starts);
	free(table);
}

const struct block_start *block_table__find(const struct block_table *table, u64 offset)
{
	const struct block_start *starts = table->starts.items;

	return &starts[PARTITION_POINT(i, table->starts.count, starts[i].offset <= offset) - 1];
}

u64 data_part__round_up(const struct data_part *part, u64 offset)
{
	if (!part->blocks || offset >= part->end)
		return MIN(offset, part->end);

	const struct block_start *block = block_table__find(part->blocks, offset);

	return block[block->offset != offset].offset;
}

/* The room that is left for what a block expands to. */
struct block_room {
	u8 *at, *end;
};

static bool put_plain(struct block_room *room, const void *bytes, u64 size)
{
	if (!bytes || size > (u64)(room->end - room->at))
		return false;
	room->at = mempcpy(room->at, bytes, size);
	return true;
}

static bool put_frame(struct block_expander *expander, struct block_room *room,
		      const struct strbuf *frame)
{
	size_t size =
		ZSTD_decompressDCtx(expander->context, room->at, (size_t)(room->end - room->at),
				    frame->bytes, frame->length);

	room->at += ZSTD_isError(size) ? 0 : size;
	return !ZSTD_isError(size);
}

static bool put_piece(struct block_expander *expander, struct block_room *room,
		      const struct record *record)
{
	const struct perf_event_header bare = record__bare_header(record);
	struct cursor body = record__body(record);

	strbuf__add(&expander->frame, body.at, cursor__left(&body));
	if (!put_plain(room, &bare, sizeof(bare)))
		return false;
	if (!(record->misc & MISC_ENDS_FRAME))
		return true;

	bool is_sound = put_frame(expander, room, &expander->frame);

	strbuf__truncate(&expander->frame, 0);
	return is_sound;
}

/* The file may have changed since its blocks were found, so nothing about it is taken as known. */
static bool put_records(struct block_expander *expander, struct block_room *room, bool swapped)
{
	struct cursor rest = cursor__over(expander->stored.bytes, expander->stored.length, swapped);

	strbuf__truncate(&expander->frame, 0);
	while (cursor__left(&rest) >= sizeof(struct perf_event_header)) {
		struct record record = record__at((u8 *)rest.at, swapped);

		if (record.size < sizeof(struct perf_event_header) ||
		    record.size > cursor__left(&rest))
			return false;

		u64 size = record.size + record__payload_size(&record);
		const void *bytes = cursor__bytes(&rest, MAX(size, record.size));

		if (!(record.type == RECORD_COMPRESSED ? put_piece(expander, room, &record)
						       : put_plain(room, bytes, size)))
			return false;
	}
	return true;
}

enum block_outcome block_expander__run(struct block_expander *expander,
				       const struct data_part *part,
				       const struct block_start *block, bool swapped, u8 *into)
{
	size_t size = block[1].position - block->position;
	struct block_room room;

	room.at = into;
	room.end = into + (block[1].offset - block->offset);
	expander->context = expander->context ?: must_allocate(ZSTD_createDCtx());
	strbuf__truncate(&expander->stored, 0);
	errno = 0;
	if (file__read_at(part->fd, strbuf__extend(&expander->stored, size), size,
			  block->position) != (ssize_t)size)
		return BLOCK_UNREADABLE;

	bool is_sound = part->blocks->is_repacked ? put_frame(expander, &room, &expander->stored)
						  : put_records(expander, &room, swapped);

	return is_sound && room.at == room.end ? BLOCK_EXPANDED : BLOCK_DAMAGED;
}

void block_expander__exit(struct block_expander *expander)
{
	ZSTD_freeDCtx(expander->context);
	strbuf__exit(&expander->stored);
	strbuf__exit(&expander->frame);
}
