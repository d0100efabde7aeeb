// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/chains.h"

#include "base/strbuf.h"
#include "session/source_stack.h"

const struct interned *c2c_chain__capture(struct interner *stacks, struct resolver *resolver,
					  struct stack_walker *walker, const struct sample *sample)
{
	struct sample_stack stack = stack_walker__walk(
		walker, resolver__task(resolver, &sample->stamp), sample, DEEPEST_SAMPLE_STACK);
	AUTO_FREE struct location *frames = xcalloc(stack.count, sizeof(*frames));

	memcpy(frames, stack.frames, stack.count * sizeof(*frames));
	/* All frames but the first will be taken for return addresses. */
	if (stack.kernel_count && stack.kernel_count < stack.count)
		frames[stack.kernel_count].offset++;
	return interner__add(stacks, frames, stack.count * sizeof(*frames));
}

struct chain_row {
	double percent;
	u64 samples;
	const char *frames;
};

static const struct column chain_columns[] = {
	{ "percent", "Share", CELL_PERCENT, offsetof(struct chain_row, percent), 7,
	  "of the site's samples" },
	{ "samples", "Samples", CELL_COUNT, offsetof(struct chain_row, samples), 7,
	  "that came this way" },
	{ "frames", "Call chain", CELL_TEXT, offsetof(struct chain_row, frames), -10,
	  "innermost first" },
};

void c2c_chains__add_files(const c2c_chain_list *chains, const struct machine *machine)
{
	AUTO_FREE source_stack stack = { 0 };

	vector__for_each(chain, chains) {
		stack.count = 0;
		source_stack__expand(&stack, machine, (const struct location *)chain->frames->bytes,
				     chain->frames->size / sizeof(struct location));
	}
}

static void describe(const struct interned *frames, const struct machine *machine, bool with_source,
		     struct strbuf *out)
{
	AUTO_FREE source_stack stack = { 0 };

	source_stack__expand(&stack, machine, (const struct location *)frames->bytes,
			     frames->size / sizeof(struct location));
	vector__for_each(frame, &stack) {
		strbuf__puts(out, out->length ? " <- " : "");
		if (frame->function)
			strbuf__puts(out, frame->function);
		else
			strbuf__printf(out, "%s[%" PRIx64 "]", frame->dso->name, frame->address);
		if (with_source && frame->source.file)
			strbuf__printf(out, " (%s:%u)",
				       machine__short_path(machine, frame->source.file),
				       frame->source.line);
	}
}

static int compare_rows(const void *a, const void *b)
{
	const struct chain_row *left = a, *right = b;

	return ORDER_BY(COMPARE(right->samples, left->samples),
			strcmp(left->frames, right->frames));
}

void c2c_chains__view(const c2c_chain_list *chains, const struct machine *machine, bool with_source,
		      struct view *view)
{
	struct chain_row *rows = arena__new(&view->arena, struct chain_row, chains->count);
	GUARD(interner__exit) struct interner texts = { 0 };
	u64 samples = 0;

	vector__for_each(chain, chains) {
		AUTO_STRBUF text = { 0 };

		describe(chain->frames, machine, with_source, &text);

		struct chain_row *row =
			&rows[interner__add(&texts, strbuf__text(&text), text.length)->id];

		row->frames = row->frames ?: arena__strdup(&view->arena, strbuf__text(&text));
		row->samples += chain->samples;
		samples += chain->samples;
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
