// SPDX-License-Identifier: GPL-2.0-only
#include "base/interner.h"
#include "ui/html/data.h"

struct timeline_packer {
	struct address_mask *mask;
	struct interner known;
	json_t *texts;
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

static json_t *pack_lane(struct timeline_packer *packer, const struct lane *lane)
{
	json_t *spans = must_allocate(json_array()), *critical = must_allocate(json_array());

	for (size_t i = 0; i < lane->span_count; i++)
		add_span(packer, &lane->spans[i], spans);
	for (size_t i = 0; i < lane->critical_count; i++)
		json_array_append_new(critical,
				      json_pack("[oo]", html__number(lane->critical[i].start),
						html__number(lane->critical[i].end)));
	return must_allocate(json_pack("{so sI so so}", "name", html__text(lane->name), "tid",
				       (json_int_t)lane->tid, "spans", spans, "critical",
				       critical));
}

json_t *html__timeline(const struct view *view, struct address_mask *mask)
{
	if (!view->lanes.count)
		return json_null();

	struct timeline_packer packer = { mask, .texts = must_allocate(json_array()) };
	json_t *lanes = must_allocate(json_array()), *states = must_allocate(json_array());

	vector__for_each(lane, &view->lanes)
		json_array_append_new(lanes, pack_lane(&packer, lane));
	for (size_t i = 0; i < SPAN_STATES; i++)
		json_array_append_new(states, json_string(span_state_names[i]));
	interner__exit(&packer.known);
	return must_allocate(json_pack("{so so so sb}", "lanes", lanes, "states", states, "texts",
				       packer.texts, "isCoarse", view->has_coarse_lanes));
}
