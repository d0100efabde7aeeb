// SPDX-License-Identifier: GPL-2.0-only
#include "builtin/report/stats_text.h"

#include "base/text.h"

static void print_count(FILE *out, const char *type, u64 count)
{
	fprintf(out, "%20s events: %10" PRIu64, type, count);
}

static void print_event(FILE *out, const struct event_count *event)
{
	AUTO_STRBUF name = { 0 };

	text__add(&name, event->name);
	fprintf(out, "%s stats:\n", strbuf__text(&name));
	if (event->samples) {
		print_count(out, "SAMPLE", event->samples);
		fputc('\n', out);
	}
	if (event->lost_samples) {
		print_count(out, "LOST_SAMPLES", event->lost_samples);
		fputc('\n', out);
	}
}

struct error *stats__print(const void *context, const struct view *view UNUSED, FILE *out)
{
	const struct stats *stats = context;

	fputs("\nAggregated stats:", out);
	if (stats->has_aux_trace)
		fputs(" (excludes AUX area (e.g. instruction trace) decoded / synthesized events)",
		      out);
	fputc('\n', out);
	print_count(out, "TOTAL", stats->total);
	fputc('\n', out);

	vector__for_each(row, &stats->records) {
		print_count(out, row->type, row->count);
		fprintf(out, "  (%4.1f%%)\n", row->percent);
	}
	vector__for_each(event, &stats->events)
		if (event->samples || event->lost_samples)
			print_event(out, event);
	return NULL;
}
