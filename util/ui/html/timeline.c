// SPDX-License-Identifier: GPL-2.0-only
#include "base/interner.h"
#include "ui/html/data.h"

enum {
	MOST_SPANS = 120000,
	FEWEST_SPANS = 100, /* that a lane may have, however many lanes there are */
};

struct timeline_packer {
	struct address_mask *mask;
	struct interner known;
	json_t *texts;
	bool is_coarse;
};

static u32 place_of(struct timeline_packer *packer, const char *text)
{
	u32 place = interner__add(&packer->known, text, strlen(text))->id;

	if (place == json_array_size(packer->texts))
		json_array_append_new(packer->texts, html__masked(packer->mask, text));
	return place;
}

static void add_span(struct timeline_packer *packer, const struct span *span, json_t *spans)
{
	AUTO_STRBUF subject = { 0 };

	if (span->subject)
		strbuf__puts(&subject, span->subject);
	if (span->function)
		strbuf__printf(&subject, " in %s", span->function);

	const u64 numbers[] = { span->start, span->end, span->state,
				place_of(packer, strbuf__text(&subject)),
				place_of(packer, span->holder ?: "") };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		json_array_append_new(spans, html__number(numbers[i]));
}

/* Joins spans from @first on into one about @width long, and returns the position after them. */
static size_t join_spans(const struct lane *lane, size_t first, u64 width, struct span *joined)
{
	const struct span *spans = lane->spans, *longest[SPAN_STATES] = { 0 };
	u64 totals[SPAN_STATES] = { 0 };
	enum span_state chief = spans[first].state;
	size_t end = first;

	do {
		const struct span *span = &spans[end++];
		const struct span **best = &longest[span->state];

		totals[span->state] += span->end - span->start;
		if (!*best || span->end - span->start > (*best)->end - (*best)->start)
			*best = span;
		if (totals[span->state] > totals[chief])
			chief = span->state;
	} while (end < lane->span_count && spans[end - 1].end - spans[first].start < width &&
		 spans[end].end - spans[end].start < width);
	*joined = *longest[chief];
	joined->start = spans[first].start;
	joined->end = spans[end - 1].end;
	return end;
}

static json_t *pack_lane(struct timeline_packer *packer, const struct lane *lane, size_t most)
{
	json_t *spans = must_allocate(json_array());
	u64 width = 0;

	if (lane->span_count > most) {
		width = (lane->spans[lane->span_count - 1].end - lane->spans->start) / (most / 2);
		packer->is_coarse = true;
	}
	for (size_t next = 0; next < lane->span_count;) {
		struct span joined;

		next = join_spans(lane, next, width, &joined);
		add_span(packer, &joined, spans);
	}
	return must_allocate(json_pack("{so sI so}", "name", html__text(lane->name), "tid",
				       (json_int_t)lane->tid, "spans", spans));
}

json_t *html__timeline(const struct view *view, struct address_mask *mask)
{
	if (!view->lanes.count)
		return json_null();

	struct timeline_packer packer = { mask, .texts = must_allocate(json_array()) };
	json_t *lanes = must_allocate(json_array()), *states = must_allocate(json_array());
	size_t total = 0;

	vector__for_each(lane, &view->lanes)
		total += lane->span_count;
	vector__for_each(lane, &view->lanes)
		json_array_append_new(lanes, pack_lane(&packer, lane,
						       total <= MOST_SPANS
							       ? SIZE_MAX
							       : MAX(MOST_SPANS / view->lanes.count,
								     FEWEST_SPANS)));
	for (size_t i = 0; i < SPAN_STATES; i++)
		json_array_append_new(states, json_string(span_state_names[i]));
	interner__exit(&packer.known);
	return must_allocate(json_pack("{so so so sb}", "lanes", lanes, "states", states, "texts",
				       packer.texts, "isCoarse", packer.is_coarse));
}
