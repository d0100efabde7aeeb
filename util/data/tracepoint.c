// SPDX-License-Identifier: GPL-2.0-only
#include "data/tracepoint.h"

#include <event-parse.h>

#include "base/str.h"

bool tracepoint__is(const struct evsel *evsel, const char *name)
{
	const struct tep_event *format = evsel->tracepoint;
	const char *rest =
		format ? str__after(name, format->system) : str__after(evsel->name, name);

	if (evsel->attr.type != PERF_TYPE_TRACEPOINT || !rest)
		return false;
	if (format)
		return *rest == ':' && !strcmp(rest + 1, format->name);

	/* A recorded name may go on with modifiers or terms. */
	return !*rest || *rest == ':' || *rest == '/';
}

static struct error *explain_missing_format(const struct perf_data *data, const struct evsel *evsel)
{
	if (data->tail_is_lost)
		return error__new(
			"%s: its tracepoint formats were lost with its tail, as it was cut off or its recorder was killed; record it again",
			data->path);
	return error__new("%s: has no readable format for %s; record it again", data->path,
			  evsel->name);
}

static bool is_integer(const struct tep_format_field *format)
{
	return !(format->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC)) &&
	       (format->size == 1 || format->size == 2 || format->size == 4 || format->size == 8);
}

static bool is_string(const struct tep_format_field *format)
{
	if (format->flags & TEP_FIELD_IS_DYNAMIC)
		return format->size == sizeof(u32);
	return format->flags & TEP_FIELD_IS_ARRAY;
}

struct field_kind {
	const char *noun;
	bool (*matches)(const struct tep_format_field *format);
};

static struct error *find_field(const struct perf_data *data, const struct evsel *evsel,
				const char *name, struct field_kind kind,
				struct tracepoint_field *field)
{
	if (!evsel->tracepoint)
		return explain_missing_format(data, evsel);
	if (!evsel__samples(evsel, PERF_SAMPLE_RAW))
		return error__new(
			"%s: the samples of %s lack their payload; record it again with -R",
			data->path, evsel->name);

	const struct tep_format_field *format = tep_find_any_field(evsel->tracepoint, name);

	if (!format || !kind.matches(format) || (u32)format->offset > UINT16_MAX ||
	    (u32)format->size > UINT16_MAX)
		return error__new("%s: %s has no %s field '%s'", data->path, evsel->name, kind.noun,
				  name);

	*field = (struct tracepoint_field){
		.offset = (u16)format->offset,
		.size = (u16)format->size,
		.is_signed = format->flags & TEP_FIELD_IS_SIGNED,
		.is_located = format->flags & TEP_FIELD_IS_DYNAMIC,
		.is_relative = format->flags & TEP_FIELD_IS_RELATIVE,
	};
	return NULL;
}

struct error *tracepoint__integer_field(const struct perf_data *data, const struct evsel *evsel,
					const char *name, struct tracepoint_field *field)
{
	return find_field(data, evsel, name, (struct field_kind){ "integer", is_integer }, field);
}

struct error *tracepoint__string_field(const struct perf_data *data, const struct evsel *evsel,
				       const char *name, struct tracepoint_field *field)
{
	return find_field(data, evsel, name, (struct field_kind){ "string", is_string }, field);
}

const char *tracepoint_field__string(const struct tracepoint_field *field,
				     const struct sample *sample, size_t *length)
{
	struct cursor raw = sample->raw;
	size_t offset = field->offset, size = field->size;

	if (field->is_located) {
		u32 location = (u32)tracepoint_field__integer(field, sample);

		offset = (location & UINT16_MAX) + (field->is_relative ? offset + size : 0);
		size = location >> 16;
	}
	cursor__bytes(&raw, offset);

	/* An array of no size takes the rest of the payload. */
	if (!field->size)
		size = cursor__left(&raw);

	const char *text = cursor__bytes(&raw, size);

	*length = text ? strnlen(text, size) : 0;
	return *length ? text : "";
}
