// SPDX-License-Identifier: GPL-2.0-only
#include "ui/render.h"

enum {
	NS_PER_MICROSECOND = 1000
};

static void put_time(const char *key, u64 ns, FILE *out)
{
	fprintf(out, ", \"%s\": %" PRIu64 ".%03" PRIu64, key, ns / NS_PER_MICROSECOND,
		ns % NS_PER_MICROSECOND);
}

static void put_arguments(const struct span *span, FILE *out)
{
	const char *const pairs[][2] = {
		{ "waits for", span->subject },
		{ "in", span->function },
		{ span->state == SPAN_LOCK ? "holder" : "waker", span->holder },
	};
	const char *separator = "";

	fputs(", \"args\": {", out);
	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		if (!pairs[i][1])
			continue;
		fprintf(out, "%s\"%s\": ", separator, pairs[i][0]);
		text__render_json(pairs[i][1], out);
		separator = ", ";
	}
	fputs("}", out);
}

static void put_span(const struct lane *lane, const struct span *span, FILE *out)
{
	const char *state = span_state_names[span->state];

	fprintf(out, ",\n{\"ph\": \"X\", \"pid\": %u, \"tid\": %u, \"cat\": \"%s\", \"name\": ",
		lane->pid, lane->tid, state);
	text__render_json(span->state == SPAN_LOCK && span->subject ? span->subject : state, out);
	put_time("ts", span->start, out);
	put_time("dur", span->end - span->start, out);
	if (span->state > SPAN_RUNNABLE)
		put_arguments(span, out);
	fputs("}", out);
}

static void put_name(const struct lane *lane, const char *kind, const char *name, FILE *out)
{
	fprintf(out,
		"\n{\"ph\": \"M\", \"pid\": %u, \"tid\": %u, \"name\": \"%s\", \"args\": {\"name\": ",
		lane->pid, lane->tid, kind);
	text__render_json(name, out);
	fputs("}}", out);
}

void view__render_trace(const struct view *view, FILE *out)
{
	fputs("{\"displayTimeUnit\": \"ns\", \"traceEvents\": [", out);
	vector__for_each(lane, &view->lanes) {
		fputs(lane == view->lanes.items ? "" : ",", out);
		put_name(lane, "thread_name", lane->name, out);
		if (lane->pid == lane->tid) {
			fputs(",", out);
			put_name(lane, "process_name", lane->process, out);
		}
		for (size_t i = 0; i < lane->span_count && !ferror(out); i++)
			put_span(lane, &lane->spans[i], out);
	}
	fputs("\n]}\n", out);
}
