// SPDX-License-Identifier: GPL-2.0-only
#include "data/preamble.h"

#include <assert.h>

#include "data/encode.h"
#include "data/feature_writer.h"

static void add_ids(struct strbuf *out, const struct written_event *event)
{
	encode__padded(out, event->ids, event->id_count * sizeof(u64), sizeof(u64));
}

static void add_feature_copy(struct strbuf *out, const struct writer_options *options)
{
	AUTO_FEATURE_SECTIONS sections = feature_sections__make(options);

	encode__u64(out, FEATURE_COPY_MAGIC);
	encode__u32(out, FEATURE_COPY_VERSION);
	encode__u32(out, (u32)sections.count);
	vector__for_each(section, &sections) {
		encode__u64(out, section->feature);
		encode__u64(out, section->bytes.length);
		encode__padded(out, section->bytes.bytes, section->bytes.length, sizeof(u64));
	}
}

struct file_header preamble__for_file(struct strbuf *out, const struct writer_options *options)
{
	assert(!out->length);

	u32 attr_size = written_attr__size(options);
	struct file_header header = {
		.magic = FILE_MAGIC,
		.size = sizeof(header),
		.attr_size = attr_size + FILE_SECTION_SIZE,
	};
	AUTO_STRBUF attrs = { 0 };

	strbuf__extend(out, sizeof(header));
	for (size_t i = 0; i < options->event_count; i++) {
		const struct written_event *event = &options->events[i];

		written_attr__add(&attrs, event, attr_size);
		encode__u64(&attrs, out->length);
		encode__u64(&attrs, event->id_count * sizeof(u64));
		add_ids(out, event);
	}
	header.attrs = (struct file_section){ out->length, attrs.length };
	strbuf__add(out, attrs.bytes, attrs.length);
	add_feature_copy(out, options);
	header.records.offset = out->length;
	memcpy(out->bytes, &header, sizeof(header));
	return header;
}

static bool add_attr_record(struct strbuf *out, const struct written_event *event, u32 attr_size)
{
	AUTO_STRBUF body = { 0 };

	written_attr__add(&body, event, attr_size);
	add_ids(&body, event);
	return encode__record(out, RECORD_HEADER_ATTR, 0, &body);
}

/* The descriptions of many events don't fit a record, so each name has its own too. */
static void add_name_record(struct strbuf *out, const struct written_event *event)
{
	AUTO_STRBUF body = { 0 };

	if (!event->id_count)
		return;
	encode__u64(&body, EVENT_UPDATE_NAME);
	encode__u64(&body, event->ids[0]);
	encode__text(&body, event->name);
	encode__record(out, RECORD_EVENT_UPDATE, 0, &body);
}

/* A feature that does not fit is left out. */
static void add_feature_record(struct strbuf *out, const struct feature_section *section)
{
	AUTO_STRBUF body = { 0 };

	encode__u64(&body, section->feature);
	strbuf__add(&body, strbuf__text(&section->bytes), section->bytes.length);
	encode__record(out, RECORD_HEADER_FEATURE, 0, &body);
}

/* The data follows its record, and so may have any size. */
static void add_tracing_record(struct strbuf *out, const struct strbuf *data)
{
	AUTO_STRBUF body = { 0 };

	encode__u32(&body, (u32)(data->length + -data->length % sizeof(u64)));
	encode__record(out, RECORD_HEADER_TRACING_DATA, 0, &body);
	encode__padded(out, data->bytes, data->length, sizeof(u64));
}

/*
 * Upstream ends these with an empty feature whose number is one past the last that it knows. Each
 * version objects to the others' number, and none needs the mark, so there is none here.
 */
static void add_feature_records(struct strbuf *out, const struct writer_options *options)
{
	AUTO_FEATURE_SECTIONS sections = feature_sections__make(options);

	vector__for_each(section, &sections) {
		if (section->feature == FEATURE_TRACING_DATA)
			add_tracing_record(out, &section->bytes);
		else if (section->feature == FEATURE_BUILD_ID) /* a run of records already */
			strbuf__add(out, strbuf__text(&section->bytes), section->bytes.length);
		else
			add_feature_record(out, section);
	}
}

struct error *preamble__for_pipe(struct strbuf *out, const struct writer_options *options)
{
	u32 attr_size = written_attr__size(options);

	encode__u64(out, FILE_MAGIC);
	encode__u64(out, PIPE_HEADER_SIZE);
	for (size_t i = 0; i < options->event_count; i++) {
		const struct written_event *event = &options->events[i];

		if (!add_attr_record(out, event, attr_size))
			return error__new(
				"%s: %s is open %zu times, which pipe mode can't describe; record to a file",
				options->path, event->name, event->id_count);
		add_name_record(out, event);
	}
	add_feature_records(out, options);
	return NULL;
}

/* Upstream refuses a stream with a feature that it does not know, but skips an unknown update. */
void postamble__for_pipe(struct strbuf *out, const struct writer_options *options)
{
	vector__for_each(omission, &options->env->omissions) {
		AUTO_STRBUF body = { 0 };

		encode__u64(&body, EVENT_UPDATE_OMISSION);
		encode__u64(&body, options->events->id_count ? options->events->ids[0] : 0);
		encode__u32(&body, omission->reason);
		encode__u32(&body, omission->pid);
		encode__text(&body, omission->name);
		encode__record(out, RECORD_EVENT_UPDATE, 0, &body);
	}
}
