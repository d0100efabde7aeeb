// SPDX-License-Identifier: GPL-2.0-only
#include "names/payload/payload.h"

#include "base/text.h"
#include "data/tracepoint.h"
#include "names/payload/print_probe.h"

/* The type, flags, preemption count and pid with which every payload starts. */
enum {
	COMMON_SIZE = 8
};

struct payload_format {
	bool is_printable;
	u8 ignored; /* leading bytes on which the text does not depend */
};

struct payload_printer {
	const struct payload_formats *formats;
	struct resolver *resolver;
	struct text_cache cache;
	struct strbuf key;
	const struct sample *sample;

	struct tep_event **events; /* each is parsed when first needed, into a handle of its own */
	u8 *buffer;
	struct trace_seq text;
};

void payload_formats__init(struct payload_formats *formats, const struct session *session,
			   pthread_mutex_t *lock)
{
	*formats = (struct payload_formats){ session, lock,
					     xcalloc(session->data->evlist.evsels.count,
						     sizeof(*formats->by_event)) };
}

void payload_formats__exit(struct payload_formats *formats)
{
	free(formats->by_event);
}

static bool fields_fit_buffer(const struct tep_format_field *field)
{
	while (field && (u32)field->offset <= UINT16_MAX && (u32)field->size <= UINT16_MAX)
		field = field->next;
	return !field;
}

void payload_formats__prepare(struct payload_formats *formats, const struct evsel *evsel)
{
	const struct session *session = formats->session;
	struct payload_format *format = &formats->by_event[evsel->index];

	if (!evsel->tracepoint) {
		notes__warn(session->notes,
			    "%s: has no readable format for %s, so its fields are left out",
			    session->data->path, evsel->name);
		return;
	}

	const char *print_format = strstr(evsel->format_text, "\nprint fmt:");

	format->is_printable = print_format &&
			       fields_fit_buffer(evsel->tracepoint->format.fields) &&
			       fields_fit_buffer(evsel->tracepoint->format.common_fields) &&
			       print_probe__passes(session->data, evsel);
	if (!format->is_printable)
		notes__warn(
			session->notes,
			"%s: the print format of %s can't be used, so its fields are listed plainly",
			session->data->path, evsel->name);
	else if (!strstr(print_format, "common_"))
		format->ignored = COMMON_SIZE;
}

struct payload_printer *payload_printer__new(const struct payload_formats *formats,
					     struct resolver *resolver, size_t budget)
{
	struct payload_printer *printer = xmalloc(sizeof(*printer));

	*printer = (struct payload_printer){
		.formats = formats,
		.resolver = resolver,
		.cache.budget = budget,
		.events = xcalloc(formats->session->data->evlist.evsels.count,
				  sizeof(struct tep_event *)),
		.buffer = xcalloc(PRINT_BUFFER_SIZE, 1),
	};
	trace_seq_init(&printer->text);
	return printer;
}

void payload_printer__delete(struct payload_printer *printer)
{
	for (size_t i = 0; i < printer->formats->session->data->evlist.evsels.count; i++)
		if (printer->events[i])
			tep_free(printer->events[i]->tep);
	trace_seq_destroy(&printer->text);
	text_cache__exit(&printer->cache);
	strbuf__exit(&printer->key);
	free(printer->events);
	free(printer->buffer);
	free(printer);
}

/* Serves %ps and the like: returns the name, and moves @address to the symbol's start. */
static char *name_kernel_address(void *context, unsigned long long *address, char **module)
{
	struct payload_printer *printer = context;
	struct resolver *resolver = printer->resolver;
	const struct mapping *mapping =
		resolver__mapping(resolver, resolver->kernel_space, *address, UINT64_MAX);

	*module = NULL;
	if (!mapping)
		return NULL;
	pthread_mutex_lock(printer->formats->lock);

	u64 linked = dso__address(mapping->dso, *address - mapping->start + mapping->offset);
	const struct symbol *symbol =
		dso__function_at(mapping->dso, linked) ?: dso__variable_at(mapping->dso, linked);

	pthread_mutex_unlock(printer->formats->lock);
	if (!symbol)
		return NULL;
	*address -= linked - symbol->start;
	return (char *)symbol->raw_name;
}

static struct tep_event *parse_event(struct payload_printer *printer, const struct evsel *evsel)
{
	struct tep_handle *handle = print_handle__new(printer->formats->session->data);

	if (tep_set_function_resolver(handle, name_kernel_address, printer))
		out_of_memory();
	pthread_mutex_lock(printer->formats->lock);

	/* It was parsed when it was probed, so only memory can be lacking. */
	struct tep_event *event = must_allocate(print_handle__parse(handle, evsel));

	pthread_mutex_unlock(printer->formats->lock);
	return event;
}

static bool print_formatted(struct payload_printer *printer, struct strbuf *out)
{
	const struct sample *sample = printer->sample;
	struct tep_event **event = &printer->events[sample->stamp.evsel->index];
	size_t size = cursor__left(&sample->raw);

	*event = *event ?: parse_event(printer, sample->stamp.evsel);
	memcpy(printer->buffer, sample->raw.at, size);
	bool is_printed = print_handle__print(*event, printer->buffer, size, &printer->text);

	memset(printer->buffer, 0, size);
	if (is_printed)
		text__add(out, printer->text.buffer);
	return is_printed;
}

static bool succeeds(struct error *error)
{
	error__free(error);
	return !error;
}

static void print_value(const struct perf_data *data, const struct sample *sample,
			const struct tep_format_field *format, struct strbuf *out)
{
	const struct evsel *evsel = sample->stamp.evsel;
	struct tracepoint_field field;

	if (succeeds(tracepoint__integer_field(data, evsel, format->name, &field))) {
		u64 value = tracepoint_field__integer(&field, sample);

		if (field.is_signed)
			strbuf__printf(out, "%" PRId64, (s64)value);
		else
			strbuf__printf(out, field.size == sizeof(u64) ? "%#" PRIx64 : "%" PRIu64,
				       value);
	} else if (format->flags & TEP_FIELD_IS_STRING &&
		   succeeds(tracepoint__string_field(data, evsel, format->name, &field))) {
		size_t length;
		const char *start = tracepoint_field__string(&field, sample, &length);
		AUTO_FREE char *text = xstrndup(start, length);

		text__add(out, text);
	} else {
		struct cursor bytes = sample->raw;

		cursor__bytes(&bytes, (u32)format->offset);
		for (bytes = cursor__slice(&bytes, (u32)format->size); cursor__left(&bytes);)
			strbuf__printf(out, "%02x", cursor__u8(&bytes));
	}
}

static void print_plainly(const struct payload_printer *printer, struct strbuf *out)
{
	const struct tep_event *event = printer->sample->stamp.evsel->tracepoint;

	for (const struct tep_format_field *field = event->format.fields; field;
	     field = field->next) {
		strbuf__puts(out, out->length ? " " : "");
		text__add(out, field->name);
		strbuf__puts(out, "=");
		print_value(printer->formats->session->data, printer->sample, field, out);
	}
}

static void make_text(void *context, const void *key UNUSED, struct strbuf *out)
{
	struct payload_printer *printer = context;

	if (!printer->formats->by_event[printer->sample->stamp.evsel->index].is_printable ||
	    !print_formatted(printer, out))
		print_plainly(printer, out);
}

void payload_printer__add(struct payload_printer *printer, const struct sample *sample,
			  struct strbuf *out)
{
	const struct evsel *evsel = sample->stamp.evsel;
	size_t size = cursor__left(&sample->raw);
	size_t ignored = printer->formats->by_event[evsel->index].ignored;

	if (!evsel->tracepoint || size < COMMON_SIZE)
		return;
	strbuf__truncate(&printer->key, 0);
	strbuf__add(&printer->key, &(u64){ evsel->index }, sizeof(u64));
	strbuf__add(&printer->key, sample->raw.at + ignored, size - ignored);
	printer->sample = sample;

	struct cached_text text = text_cache__get(&printer->cache, printer->key.bytes,
						  printer->key.length, make_text, printer);

	strbuf__add(out, text.bytes, text.length);
}

void payload_printer__add_field(const struct payload_printer *printer, const struct sample *sample,
				const char *text, const char *name, struct strbuf *out)
{
	size_t length = strlen(name);

	for (const char *at = text; (at = strstr(at, name)); at++) {
		if ((at == text || at[-1] == ' ') && at[length] == '=') {
			strbuf__add(out, at + length + 1, strcspn(at + length + 1, " "));
			return;
		}
	}
	print_value(printer->formats->session->data, sample,
		    tep_find_any_field(sample->stamp.evsel->tracepoint, name), out);
}
