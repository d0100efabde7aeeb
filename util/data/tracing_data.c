// SPDX-License-Identifier: GPL-2.0-only
/*
 * The tracing data is a copy of files from tracefs. Only the formats of recorded events are parsed,
 * and without their print fmt, on which libtraceevent may fail, crash or hang.
 */
#include <event-parse.h>
#include <limits.h>
#include <regex.h>

#include "base/strbuf.h"
#include "data/feature.h"

/* What a kernel writes before the print fmt. libtraceevent leaks on text of another shape. */
#define ATTRIBUTE "__attribute__\\(\\([[:alnum:]_]+(\\(([[:alnum:]_]*|\"[[:alnum:]_]*\")\\))?\\)\\)"
#define DECLARATION                                  \
	"[[:alpha:]_][[:alnum:]_]*[ *]+[[:alpha:]_]" \
	"([[:alnum:]_ *]|\\[[^];\n\"']*]|" ATTRIBUTE ")*"
#define FIELD_LINES \
	"(\tfield( special)?:" DECLARATION ";\toffset:[0-9]+;\tsize:[0-9]+;(\tsigned:[0-9]+;)?\n)*"
#define FORMAT_SHAPE "^name: [[:alnum:]_]+\nID: [0-9]+\nformat:\n" FIELD_LINES "\n" FIELD_LINES "$"

struct format {
	struct tep_event *event;
	const char *text;
};

/* Has a key for each recorded tracepoint. */
DEFINE_MAP(format_by_id, u64, struct format);

struct tracing_parser {
	struct perf_data *data;
	struct cursor *section;
	struct format_by_id formats;
	regex_t shape;
};

/* libtraceevent's lexer has no token for other bytes, and its parser crashes for the lack. */
static bool is_plain(const char *text)
{
	while ((*text >= ' ' && *text <= '~') || *text == '\t' || *text == '\n')
		text++;
	return !*text;
}

static struct tep_event *parse_fields(const struct tracing_parser *parser, const char *system,
				      const char *text)
{
	const char *print_format = strstr(text, "\nprint fmt:");
	AUTO_STRBUF blanked = { 0 };
	struct tep_event *event = NULL;

	strbuf__add(&blanked, text, print_format ? (size_t)(print_format - text) : strlen(text));
	if (!is_plain(strbuf__text(&blanked)) ||
	    regexec(&parser->shape, strbuf__text(&blanked), 0, NULL, 0))
		return NULL;
	strbuf__puts(&blanked, "\nprint fmt: \"\"\n");
	if (tep_parse_format(parser->data->tracing, &event, blanked.bytes, blanked.length, system))
		return NULL;
	return event;
}

static void take_format(struct tracing_parser *parser, const char *system, struct cursor file)
{
	static const char id_label[] = "\nID: ";
	AUTO_FREE char *text = xstrndup((const char *)file.at, cursor__left(&file));
	const char *id = strstr(text, id_label);

	if (!id)
		return;

	struct format *format =
		format_by_id__find(&parser->formats, strtoull(id + strlen(id_label), NULL, 10));

	if (!format || format->text)
		return;
	format->text = arena__strdup(&parser->data->env.arena, text);
	format->event = parse_fields(parser, system, text);
}

static struct cursor take_file(struct cursor *section)
{
	return cursor__slice(section, cursor__u64(section));
}

static void take_system(struct tracing_parser *parser, const char *system)
{
	/* Every event keeps a copy of this name, which is that of a directory. */
	parser->section->overrun |= !system || strlen(system) > NAME_MAX;
	for (u32 count = cursor__u32(parser->section); count && !parser->section->overrun; count--)
		take_format(parser, system, take_file(parser->section));
}

/* The data states its own byte order, which @section takes on. */
static struct tep_handle *take_preamble(struct cursor *section)
{
	static const char magic[] = TRACING_DATA_MAGIC;
	const void *start = cursor__bytes(section, strlen(magic));

	if (!start || memcmp(start, magic, strlen(magic)) != 0)
		return NULL;
	cursor__string(section); /* the version */

	struct tep_handle *tracing = must_allocate(tep_alloc());
	bool is_big_endian = cursor__u8(section);

	section->swapped = is_big_endian != (bool)tep_is_bigendian();
	tep_set_file_bigendian(tracing, is_big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_long_size(tracing, cursor__u8(section));
	tep_set_page_size(tracing, (int)cursor__u32(section));

	/* header_page and header_event describe ftrace's own ring, which perf does not use. */
	for (int i = 0; i < 2; i++) {
		cursor__string(section);
		take_file(section);
	}
	return tracing;
}

/* These follow the formats. A recording that lacks them is whole for all other purposes. */
static void take_kernel_strings(struct perf_data *data, struct cursor rest)
{
	cursor__bytes(&rest, cursor__u32(&rest)); /* kallsyms */

	u32 size = cursor__u32(&rest);
	const void *text = cursor__bytes(&rest, size);

	if (!rest.overrun)
		data->kernel_strings = arena__copy(&data->env.arena, text, size);
}

void feature__tracing_data(struct perf_data *data, struct cursor *section)
{
	struct tracing_parser parser = { .data = data, .section = section };

	tep_set_loglevel(TEP_LOG_NONE);
	data->tracing = take_preamble(section);
	if (!data->tracing) {
		section->overrun = true;
		return;
	}

	vector__for_each(evsel, &data->evlist.evsels)
		if ((*evsel)->attr.type == PERF_TYPE_TRACEPOINT)
			format_by_id__index(&parser.formats, (*evsel)->attr.config);

	if (regcomp(&parser.shape, FORMAT_SHAPE, REG_EXTENDED | REG_NOSUB))
		out_of_memory();
	take_system(&parser, "ftrace");
	for (u32 count = cursor__u32(section); count && !section->overrun; count--)
		take_system(&parser, cursor__string(section));
	take_kernel_strings(data, *section);

	vector__for_each(evsel, &data->evlist.evsels) {
		if ((*evsel)->attr.type != PERF_TYPE_TRACEPOINT)
			continue;

		const struct format *format =
			format_by_id__at(&parser.formats, (*evsel)->attr.config);

		(*evsel)->tracepoint = format->event;
		(*evsel)->format_text = format->text;
	}
	format_by_id__exit(&parser.formats);
	regfree(&parser.shape);
}
