// SPDX-License-Identifier: GPL-2.0-only
/* The header of a file, and the sections that it points to. */
#include "data/evlist.h"
#include "data/header.h"

enum {
	FEATURE_WORDS = FEATURE_LIMIT / 64,
	FEATURELESS_HEADER_SIZE = FILE_HEADER_SIZE - FEATURE_WORDS * sizeof(u64),
	EVENT_TYPE_SIZE = 72,
};

struct file_layout {
	u64 attr_size; /* of an entry, which ends with the section of the event's ids */
	struct file_section attrs, records, event_types;
	u64 features[FEATURE_WORDS];
};

static struct file_section take_section(struct cursor *cursor)
{
	u64 offset = cursor__u64(cursor);

	return (struct file_section){ offset, cursor__u64(cursor) };
}

static struct cursor contents(const struct header *header, const struct strbuf *bytes)
{
	return cursor__over(strbuf__text(bytes), bytes->length, header->data->swapped);
}

/* Reads as much of @section as the file has. */
static struct error *read_available(const struct source *source, struct file_section section,
				    struct strbuf *bytes)
{
	u64 offset = MIN(section.offset, source->size);

	return source__read(source->fd, offset, MIN(section.size, source->size - offset), bytes);
}

static struct error *bad_header(void)
{
	return error__new("its header is cut off or damaged; copy or record it again");
}

/*
 * The bitmap is an array of the recorder's longs, so a 32-bit big-endian one has the halves of our
 * words exchanged. It shows in the first word, since most features are among the first 32.
 */
static void take_feature_bits(struct cursor *cursor, u64 *words)
{
	for (size_t i = 0; i < FEATURE_WORDS; i++)
		words[i] = cursor__u64(cursor);

	if (!cursor->swapped ||
	    __builtin_popcount((u32)words[0]) >= __builtin_popcount((u32)(words[0] >> 32)))
		return;
	for (size_t i = 0; i < FEATURE_WORDS; i++)
		words[i] = words[i] << 32 | words[i] >> 32;
}

static bool has_feature(const struct file_layout *layout, unsigned int feature)
{
	return layout->features[feature / 64] >> feature % 64 & 1;
}

static struct error *read_events(struct header *header, const struct source *source,
				 const struct file_layout *layout)
{
	AUTO_STRBUF table = { 0 };
	u64 id_bytes = 0;

	if (layout->attr_size < FILE_SECTION_SIZE ||
	    !source__holds(source, layout->attrs.offset, layout->attrs.size))
		return bad_header();
	TRY(read_available(source, layout->attrs, &table));

	for (struct cursor entries = contents(header, &table);
	     cursor__left(&entries) >= layout->attr_size;) {
		struct cursor attr = cursor__slice(&entries, layout->attr_size - FILE_SECTION_SIZE);
		struct file_section section = take_section(&entries);
		AUTO_STRBUF ids = { 0 };

		/* The sum is checked too, or every event could claim the whole file. */
		id_bytes += section.size;
		if (!source__holds(source, section.offset, section.size) || id_bytes > source->size)
			return bad_header();
		TRY(read_available(source, section, &ids));
		TRY(evlist__add(&header->data->evlist, attr, contents(header, &ids)));
	}
	return NULL;
}

static struct error *read_event_types(struct header *header, const struct source *source,
				      struct file_section section)
{
	AUTO_STRBUF table = { 0 };

	TRY(read_available(source, section, &table));
	for (struct cursor entries = contents(header, &table);
	     cursor__left(&entries) >= EVENT_TYPE_SIZE;)
		header__add_event_type(header, cursor__slice(&entries, EVENT_TYPE_SIZE));
	return NULL;
}

static struct error *read_features(struct header *header, const struct source *source,
				   const struct file_layout *layout, struct cursor table)
{
	for (unsigned int feature = 0; feature < FEATURE_LIMIT; feature++) {
		if (!has_feature(layout, feature))
			continue;

		struct file_section section = take_section(&table);

		if (table.overrun || !source__holds(source, section.offset, section.size))
			header->data->tail_is_lost = true;
		else if (header__wants(feature))
			TRY(read_available(source, section, &header->features[feature]));
	}
	return NULL;
}

/*
 * A recorder that was killed never wrote the size of its records. Where there really are none, the
 * feature table follows at once, and its first offset is one that no record's header resembles.
 */
static bool was_killed(const struct file_layout *layout, struct cursor table)
{
	u64 distance = take_section(&table).offset - layout->records.offset;

	return !layout->records.size && distance > (u64)FEATURE_LIMIT * FILE_SECTION_SIZE;
}

/* Finds the end of the records, and reads what lies beyond it. */
static struct error *read_tail(struct header *header, const struct source *source,
			       const struct file_layout *layout, struct data_part *records)
{
	struct file_section table_section = {
		.offset = layout->records.offset + layout->records.size,
		.size = (u64)FEATURE_LIMIT * FILE_SECTION_SIZE,
	};
	AUTO_STRBUF table = { 0 };

	TRY(read_available(source, table_section, &table));
	records->start = MIN(layout->records.offset, source->size);
	if (!source__holds(source, layout->records.offset, layout->records.size) ||
	    was_killed(layout, contents(header, &table))) {
		header->data->tail_is_lost = true;
		return NULL;
	}
	records->end = table_section.offset;
	return read_features(header, source, layout, contents(header, &table));
}

/* Takes the features that the tail did not give from the copy that our recorder leaves. */
static struct error *read_feature_copy(struct header *header, const struct source *source,
				       const struct file_layout *layout)
{
	u64 start = layout->attrs.offset + layout->attrs.size;
	AUTO_STRBUF bytes = { 0 };

	if (layout->records.offset <= start)
		return NULL;
	TRY(read_available(source, (struct file_section){ start, layout->records.offset - start },
			   &bytes));

	struct cursor copy = contents(header, &bytes);

	if (cursor__u64(&copy) != FEATURE_COPY_MAGIC || cursor__u32(&copy) != FEATURE_COPY_VERSION)
		return NULL;
	for (u32 count = cursor__u32(&copy); count; count--) {
		u64 feature = cursor__u64(&copy);
		u64 size = cursor__u64(&copy);
		const void *section = cursor__bytes(&copy, size);

		if (copy.overrun)
			break;
		if (header__wants(feature) && !header->features[feature].length)
			strbuf__add(&header->features[feature], section, size);
		cursor__bytes(&copy, -size % sizeof(u64));
	}
	return NULL;
}

struct error *header__read(struct header *header, const struct source *source,
			   struct data_part *records)
{
	AUTO_STRBUF bytes = { 0 };

	TRY(read_available(source, (struct file_section){ 0, FILE_HEADER_SIZE }, &bytes));

	struct cursor fields = contents(header, &bytes);

	cursor__u64(&fields);

	/* The first version's magic is the same in both byte orders, but the size always tells. */
	u64 size = cursor__u64(&fields);

	header->data->swapped = fields.swapped = bswap_64(size) < size;
	size = MIN(size, bswap_64(size));

	*records = (struct data_part){ source->fd, PIPE_HEADER_SIZE, source->size, NULL };
	header->data->is_pipe = size == PIPE_HEADER_SIZE;
	if (header->data->is_pipe)
		return NULL;

	struct file_layout layout = { .attr_size = cursor__u64(&fields) };

	layout.attrs = take_section(&fields);
	layout.records = take_section(&fields);
	layout.event_types = take_section(&fields);
	if (size >= FILE_HEADER_SIZE)
		take_feature_bits(&fields, layout.features);
	if (fields.overrun || size < FEATURELESS_HEADER_SIZE)
		return bad_header();

	header->is_compressed = has_feature(&layout, FEATURE_COMPRESSED);
	header->is_from_simpleperf = has_feature(&layout, FEATURE_SIMPLEPERF_META_INFO);
	header->is_of_directory = has_feature(&layout, FEATURE_DIRECTORY);
	TRY(read_events(header, source, &layout));
	TRY(read_event_types(header, source, layout.event_types));
	TRY(read_tail(header, source, &layout, records));
	return header->data->tail_is_lost ? read_feature_copy(header, source, &layout) : NULL;
}
