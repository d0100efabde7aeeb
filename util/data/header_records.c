// SPDX-License-Identifier: GPL-2.0-only
/* The records that stand in for a file's sections where those can't be, or were not, written. */
#include "data/evlist.h"
#include "data/feature.h"
#include "data/header.h"
#include "data/record_reader.h"

void header__add_event_type(struct header *header, struct cursor entry)
{
	u64 config = cursor__u64(&entry);

	*name_by_number__at(&header->tracepoint_names, config) = feature__text(header->data, entry);
}

static struct error *take_attr(struct header *header, struct cursor body)
{
	struct cursor fields = body;

	cursor__u32(&fields); /* the type */

	struct cursor attr = cursor__slice(&body, cursor__u32(&fields) ?: PERF_ATTR_SIZE_VER0);

	return evlist__add(&header->data->evlist, attr, body);
}

static void take_omission(struct perf_data *data, struct cursor body)
{
	u32 reason = cursor__u32(&body);
	u32 pid = cursor__u32(&body);

	if (!body.overrun && reason < OMISSION_REASONS)
		env__add_omission(&data->env, reason, pid, feature__text(data, body));
}

static void take_event_update(struct header *header, struct cursor body)
{
	u64 kind = cursor__u64(&body);
	u64 id = cursor__u64(&body);

	if (kind == EVENT_UPDATE_NAME)
		*name_by_number__at(&header->updated_names, id) = feature__text(header->data, body);
	else if (kind == EVENT_UPDATE_OMISSION)
		take_omission(header->data, body);
}

static void replace_feature(struct header *header, u64 feature, struct cursor contents)
{
	if (!header__wants(feature))
		return;
	strbuf__exit(&header->features[feature]);
	strbuf__add(&header->features[feature], contents.at, cursor__left(&contents));
}

static void take_feature(struct header *header, struct cursor body)
{
	u64 feature = cursor__u64(&body);

	replace_feature(header, feature, body);
}

/* The data follows the record, except in simpleperf's files, where it lies inside. */
static struct error *take_tracing_data(struct header *header, const struct record_reader *reader,
				       const struct record *record)
{
	struct cursor body = record__body(record);
	u64 payload = record__payload_size(record);

	replace_feature(header, FEATURE_TRACING_DATA, cursor__slice(&body, cursor__u32(&body)));
	return source__read(reader->range.fd, record_reader__offset(reader) - payload, payload,
			    &header->features[FEATURE_TRACING_DATA]);
}

/* Pairs of an event's position and an id, for what simpleperf opened after it had begun. */
static void take_late_ids(struct evlist *evlist, struct cursor body)
{
	for (u64 count = cursor__u64(&body); count && !body.overrun; count--) {
		u64 index = cursor__u64(&body);
		u64 id = cursor__u64(&body);

		if (!body.overrun && index < evlist->evsels.count)
			evlist__add_id(evlist, evlist->evsels.items[index], id);
	}
}

static struct error *take_record(struct header *header, const struct record_reader *reader,
				 const struct record *record)
{
	struct cursor body = record__body(record);

	switch (record->type) {
	case RECORD_HEADER_ATTR:
		return header->data->is_pipe ? take_attr(header, body) : NULL;
	case RECORD_HEADER_TRACING_DATA:
	case RECORD_SIMPLEPERF_TRACING_DATA:
		return take_tracing_data(header, reader, record);
	case RECORD_HEADER_EVENT_TYPE:
		header__add_event_type(header, body);
		break;
	case RECORD_HEADER_BUILD_ID:
		/* The section is a run of such records. */
		strbuf__add(&header->features[FEATURE_BUILD_ID], record->bytes, record->size);
		break;
	case RECORD_EVENT_UPDATE:
		take_event_update(header, body);
		break;
	case RECORD_HEADER_FEATURE:
		take_feature(header, body);
		break;
	case RECORD_SIMPLEPERF_EVENT_ID:
		take_late_ids(&header->data->evlist, body);
		break;
	case RECORD_COMPRESSED:
	case RECORD_COMPRESSED2:
		header->is_compressed = true;
		break;
	default:
		break;
	}
	return NULL;
}

struct error *header__gather(struct header *header, const struct data_part *records)
{
	GUARD(record_reader__exit) struct record_reader reader;
	struct record record;

	record_reader__init(&reader, header->data);
	record_reader__seek(&reader, records);
	while (record_reader__next(&reader, &record))
		if (record.type >= RECORD_HEADER_ATTR)
			TRY(take_record(header, &reader, &record));

	header->data->tail_is_lost |= reader.stop == READER_CUT_OFF;
	return record_reader__error(&reader, "its records");
}
