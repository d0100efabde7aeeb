// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/chains.h"

#include "base/strbuf.h"

struct chain_row {
	double percent;
	u64 samples;
	const char *frames;
};

static const struct column chain_columns[] = {
	{ "percent", "Share", CELL_PERCENT, ROLE_MEASURE, offsetof(struct chain_row, percent), 7,
	  "of the site's samples" },
	{ "samples", "Samples", CELL_COUNT, ROLE_MEASURE, offsetof(struct chain_row, samples), 7,
	  "that came this way" },
	{ "frames", "Call chain", CELL_TEXT, ROLE_NAME, offsetof(struct chain_row, frames), -10,
	  "innermost first" },
};

static void describe(const struct stack *stack, struct namer *namer, bool with_source,
		     struct strbuf *out)
{
	AUTO_FREE source_stack frames = { 0 };

	namer__expand_stack(namer, stack, &frames);
	vector__for_each(frame, &frames) {
		strbuf__puts(out, out->length ? " <- " : "");
		strbuf__puts(out, with_source ? namer__function_and_line(namer, frame)
					      : namer__function(namer, frame));
	}
}

static int compare_rows(const void *a, const void *b)
{
	const struct chain_row *left = a, *right = b;

	return ORDER_BY(COMPARE(right->samples, left->samples),
			strcmp(left->frames, right->frames));
}

void c2c_site__view_chains(const struct c2c_site *site, struct namer *namer, bool with_source,
			   struct view *view)
{
	struct chain_row *rows = arena__new(&view->arena, struct chain_row, site->chains.count);
	GUARD(interner__exit) struct interner texts = { 0 };
	u64 samples = 0;

	vector__for_each(chain, &site->chains) {
		AUTO_STRBUF text = { 0 };

		describe((*chain)->key.stack, namer, with_source, &text);

		struct chain_row *row =
			&rows[interner__add(&texts, strbuf__text(&text), text.length)->id];

		row->frames = row->frames ?: arena__strdup(&view->arena, strbuf__text(&text));
		row->samples += (*chain)->value.samples;
		samples += (*chain)->value.samples;
	}
	for (size_t i = 0; i < texts.by_id.count; i++)
		rows[i].percent = percent_of(rows[i].samples, samples);
	qsort(rows, texts.by_id.count, sizeof(*rows), compare_rows);
	view__add(view, &(struct section){
				.name = "call_chains",
				SECTION_COLUMNS(chain_columns),
				SECTION_ROWS(rows, texts.by_id.count),
			});
}
