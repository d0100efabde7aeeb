// SPDX-License-Identifier: GPL-2.0-only
#include "annotate/listing.h"

#include "symbol/disassembly.h"

struct line_key {
	const char *file;
	u64 place; /* the line, or the address where the file is unknown */
};

/* Periods are summed as integers and divided last, so that lines of equal cost compare equal. */
struct line_sum {
	struct line_row row;
	u64 *periods;
};

DEFINE_MAP(line_sums, struct line_key, struct line_sum);

void function__total(const struct function *function, const struct event_set *events,
		     struct hist_count *totals)
{
	for (const struct hit *hit = function->hits; hit < function->hits + function->hit_count;
	     hit++)
		if (events->columns[hit->event] < events->count)
			hist_count__add(&totals[events->columns[hit->event]], hit->count);
}

static const char *with_target_named(struct dso *dso, const char *text, u64 target,
				     struct arena *arena)
{
	const struct symbol *symbol =
		target ? dso__function_at(dso, target) ?: dso__variable_at(dso, target) : NULL;

	if (!symbol)
		return arena__strdup(arena, text);
	if (target == symbol->start)
		return arena__printf(arena, "%s <%s>", text, dso__symbol_name(dso, symbol));
	return arena__printf(arena, "%s <%s+0x%" PRIx64 ">", text, dso__symbol_name(dso, symbol),
			     target - symbol->start);
}

static struct error *disassemble(const struct function *function, struct disassembly *disassembly)
{
	struct machine_code code = { 0 };
	struct error *error = dso__read_code(function->dso, function->symbol, &code)
				      ?: error__wrap(disassembly__add(disassembly, &code), "%s",
						     function->dso->identity.path);

	strbuf__exit(&code.bytes);
	return error;
}

static void add_instructions(struct listing *listing, struct dso *dso,
			     const struct disassembly *disassembly, struct sources *sources,
			     struct arena *arena)
{
	struct source_line previous = { 0 };

	listing->instruction_count = disassembly->instructions.count;
	listing->instructions =
		arena__new(arena, struct instruction_row, listing->instruction_count);
	for (size_t i = 0; i < listing->instruction_count; i++) {
		const struct instruction *instruction = &disassembly->instructions.items[i];
		struct source_line line = dso__line_at(dso, instruction->address);
		bool is_new = line.file != previous.file || line.line != previous.line;

		listing->instructions[i] = (struct instruction_row){
			.address = instruction->address,
			.text = with_target_named(dso, disassembly__text(disassembly, i),
						  instruction->target, arena),
			.file = line.file,
			.line = line.file ? line.line : UINT64_MAX,
			.source = sources && is_new ? sources__text(sources, line) : NULL,
		};
		previous = line;
	}
}

/* A sample in the middle of an instruction, as after a jump over a prefix, counts for it. */
static struct instruction_row *instruction_at(const struct listing *listing, u64 address)
{
	struct instruction_row *rows = listing->instructions;

	return &rows[PARTITION_POINT(i, listing->instruction_count, rows[i].address <= address) -
		     1];
}

static struct line_sum *line_of(struct line_sums *sums, const struct instruction_row *instruction,
				size_t event_count, struct arena *arena)
{
	struct line_key key = { instruction->file,
				instruction->file ? instruction->line : instruction->address };
	struct line_sum *sum = line_sums__at(sums, key);

	if (!sum->periods) {
		sum->periods = arena__new(arena, u64, event_count);
		sum->row = (struct line_row){
			.file = instruction->file,
			.line = instruction->line,
			.address = instruction->address,
			.samples = arena__new(arena, u64, event_count),
			.percent = arena__new(arena, double, event_count),
			.event_count = event_count,
		};
	}
	return sum;
}

static double percent_of(u64 part, u64 whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

static int compare_lines(const void *left, const void *right)
{
	const struct line_row *a = left, *b = right;

	for (size_t i = 0; i < a->event_count; i++)
		if (a->percent[i] != b->percent[i])
			return COMPARE(b->percent[i], a->percent[i]);
	return COMPARE(a->address, b->address);
}

static void add_lines(struct listing *listing, const struct line_sums *sums,
		      const struct hist_count *totals, struct arena *arena)
{
	listing->lines = arena__new(arena, struct line_row, map__count(sums));
	map__for_each(entry, sums) {
		const struct line_sum *sum = &entry->value;

		for (size_t i = 0; i < sum->row.event_count; i++)
			sum->row.percent[i] = percent_of(sum->periods[i], totals[i].period);
		listing->lines[listing->line_count++] = sum->row;
	}
	qsort(listing->lines, listing->line_count, sizeof(*listing->lines), compare_lines);
}

static void share_out(struct listing *listing, const struct function *function,
		      const struct event_set *events, struct arena *arena)
{
	GUARD(line_sums__exit) struct line_sums sums = { 0 };
	struct hist_count *totals = arena__new(arena, struct hist_count, events->count);

	function__total(function, events, totals);
	for (size_t i = 0; i < listing->instruction_count; i++) {
		listing->instructions[i].samples = arena__new(arena, u64, events->count);
		listing->instructions[i].percent = arena__new(arena, double, events->count);
	}
	for (const struct hit *hit = function->hits; hit < function->hits + function->hit_count;
	     hit++) {
		u32 column = events->columns[hit->event];

		if (column >= events->count)
			continue;

		struct instruction_row *instruction = instruction_at(listing, hit->address);
		struct line_sum *sum = line_of(&sums, instruction, events->count, arena);

		instruction->samples[column] += hit->count.samples;
		instruction->percent[column] +=
			percent_of(hit->count.period, totals[column].period);
		sum->row.samples[column] += hit->count.samples;
		sum->periods[column] += hit->count.period;
	}
	add_lines(listing, &sums, totals, arena);
}

struct error *listing__make(struct listing *listing, const struct function *function,
			    const struct event_set *events, struct sources *sources,
			    struct arena *arena)
{
	AUTO_DISASSEMBLY disassembly = { 0 };

	*listing = (struct listing){ 0 };
	TRY(disassemble(function, &disassembly));
	add_instructions(listing, function->dso, &disassembly, sources, arena);
	share_out(listing, function, events, arena);
	return NULL;
}
