// SPDX-License-Identifier: GPL-2.0-only
#include "annotate/listing.h"

#include "names/operands.h"
#include "ui/view.h"

/* An instruction is hot if it has this share of its function's samples, and not by chance. */
enum {
	HOT_PERCENT = 10,
	HOT_SAMPLES = 5,
};

struct line_key {
	const char *file;
	u64 place; /* the line, or the address where the file is unknown */
};

DEFINE_MAP(line_sums, struct line_key, struct line_row);

void function__total(const struct annotated_function *function, const struct shown_events *events,
		     struct hist_count *totals)
{
	for (const struct hit *hit = function->hits; hit < function->hits + function->hit_count;
	     hit++)
		if (!hit->is_call && shown_events__column(events, hit->event) < events->count)
			hist_count__add(&totals[shown_events__column(events, hit->event)],
					hit->count);
}

struct cost listing__new_cost(const struct listing *listing, struct arena *arena)
{
	size_t count = listing->events->count;
	u64 *sums = arena__new(arena, u64, 4 * count);
	double *shares = arena__new(arena, double, 2 * count);

	return (struct cost){
		sums, sums + count, shares, sums + 2 * count, sums + 3 * count, shares + count
	};
}

static double share_of(u64 samples, u64 period, struct hist_count whole, bool by_hits)
{
	u64 part = by_hits ? samples : period, all = by_hits ? whole.samples : whole.period;

	return percent_of(MIN(part, all), all);
}

static void update_percents(const struct listing *listing, const struct cost *cost, size_t i)
{
	enum percent_type type = listing->options->percent_type;
	bool by_hits = type == PERCENT_LOCAL_HITS || type == PERCENT_GLOBAL_HITS;
	bool is_local = type == PERCENT_LOCAL_HITS || type == PERCENT_LOCAL_PERIOD;
	struct hist_count all = listing->events->totals[i];

	cost->percent[i] = share_of(cost->samples[i], cost->periods[i],
				    is_local ? listing->totals[i] : all, by_hits);
	cost->callee_percent[i] =
		share_of(cost->callee_samples[i], cost->callee_periods[i], all, by_hits);
}

void listing__add_cost(const struct listing *listing, const struct cost *sum,
		       const struct cost *part)
{
	for (size_t i = 0; i < listing->events->count; i++) {
		sum->samples[i] += part->samples[i];
		sum->periods[i] += part->periods[i];
		sum->callee_samples[i] += part->callee_samples[i];
		sum->callee_periods[i] += part->callee_periods[i];
		update_percents(listing, sum, i);
	}
}

static const char *in_hex(const struct machine_code *code, u64 from, u64 until, struct arena *arena)
{
	AUTO_STRBUF hex = { 0 };

	for (u64 at = from - code->address; at < until - code->address; at++)
		strbuf__printf(&hex, "%s%02x", hex.length ? " " : "", (u8)code->bytes.bytes[at]);
	return arena__strdup(arena, strbuf__text(&hex));
}

static void add_instructions(struct listing *listing, const struct machine_code *code,
			     const struct disassembly *disassembly, struct arena *arena)
{
	struct dso *dso = listing->function->dso;
	size_t count = disassembly->instructions.count;
	u64 end = code->address + code->bytes.length;
	struct source_line previous = { 0 };

	listing->instruction_count = count;
	listing->instructions = arena__new(arena, struct instruction_row, count);
	for (size_t i = 0; i < count; i++) {
		const struct instruction *at = &disassembly->instructions.items[i];
		struct source_line line = dso__line_at(dso, at->address);
		bool is_new = line.file != previous.file || line.line != previous.line;
		bool is_local = at->flow != FLOW_ON && at->target && at->target >= code->address &&
				at->target < end;

		listing->instructions[i] = (struct instruction_row){
			.address = at->address,
			.text = name__in_instruction(dso, listing->function->symbol, disassembly, i,
						     listing->options->name_width, arena),
			.target = is_local ? at->target : CELL_ABSENT,
			.cause_of = CELL_ABSENT,
			.file = line.file,
			.line = line.file ? line.line : CELL_ABSENT,
			.source = listing->sources && is_new
					  ? sources__text(listing->sources, dso,
							  listing->function->symbol->start, line)
					  : NULL,
			.cost = listing->no_cost,
		};
		listing->instructions[i].lacks_source =
			listing->sources && is_new && line.line && !listing->instructions[i].source;
		if (listing->options->shows_bytes)
			listing->instructions[i].bytes = in_hex(
				code, at->address, i + 1 < count ? at[1].address : end, arena);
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

static void share_out(struct listing *listing, struct arena *arena)
{
	const struct annotated_function *function = listing->function;

	for (const struct hit *hit = function->hits; hit < function->hits + function->hit_count;
	     hit++) {
		struct instruction_row *row = instruction_at(listing, hit->address);
		u32 column = shown_events__column(listing->events, hit->event);
		struct cost *cost = &row->cost;

		if (column >= listing->events->count)
			continue;
		if (!row->has_cost)
			*cost = listing__new_cost(listing, arena);
		row->has_cost = true;
		(hit->is_call ? cost->callee_samples : cost->samples)[column] += hit->count.samples;
		(hit->is_call ? cost->callee_periods : cost->periods)[column] += hit->count.period;
		update_percents(listing, cost, column);
	}
}

static bool has_samples(const struct listing *listing, const struct instruction_row *row)
{
	for (size_t i = 0; row->has_cost && i < listing->events->count; i++)
		if (row->cost.samples[i])
			return true;
	return false;
}

static int compare_lines(const void *left, const void *right)
{
	const struct line_row *a = left, *b = right;

	for (size_t i = 0; i < a->event_count; i++)
		if (a->cost.percent[i] != b->cost.percent[i])
			return COMPARE(b->cost.percent[i], a->cost.percent[i]);
	return COMPARE(a->address, b->address);
}

const char *listing__source_text(const struct listing *listing, const char *file, u32 line)
{
	return listing->sources && file ? sources__text(listing->sources, listing->function->dso,
							listing->function->symbol->start,
							(struct source_line){ file, line })
					: NULL;
}

const struct instruction_row *listing__focus(const struct listing *listing)
{
	for (size_t i = listing->instruction_count; listing->focus && i--;) {
		if (listing->instructions[i].address <= listing->focus)
			return &listing->instructions[i];
	}
	return NULL;
}

static void add_lines(struct listing *listing, struct arena *arena)
{
	GUARD(line_sums__exit) struct line_sums sums = { 0 };

	for (size_t i = 0; i < listing->instruction_count; i++) {
		const struct instruction_row *row = &listing->instructions[i];

		if (listing->lists_calls ? !row->has_cost : !has_samples(listing, row))
			continue;

		struct line_key key = { row->file, row->file ? row->line : row->address };
		struct line_row *sum = line_sums__at(&sums, key);

		if (!sum->event_count)
			*sum = (struct line_row){ row->file,
						  row->line,
						  row->address,
						  listing__new_cost(listing, arena),
						  listing->events->count,
						  listing__source_text(listing, row->file,
								       (u32)row->line) };
		listing__add_cost(listing, &sum->cost, &row->cost);
	}
	listing->lines = arena__new(arena, struct line_row, map__count(&sums));
	map__for_each(entry, &sums)
		listing->lines[listing->line_count++] = entry->value;
	qsort(listing->lines, listing->line_count, sizeof(*listing->lines), compare_lines);
}

static bool is_hot_by_skid(const struct listing *listing, const struct instruction_row *row)
{
	for (size_t i = 0; row->has_cost && i < listing->events->count; i++)
		if (listing->events->skids[i] && row->cost.samples[i] >= HOT_SAMPLES &&
		    row->cost.samples[i] * 100 >= listing->totals[i].samples * HOT_PERCENT)
			return true;
	return false;
}

/* What most likely ran just before instruction @index: at a loop's head, the jump back. Or NULL. */
static struct instruction_row *predecessor(const struct listing *listing,
					   const struct disassembly *disassembly, size_t index)
{
	struct instruction_row *rows = listing->instructions, *jump = NULL;
	bool is_fallen_into = index && disassembly->instructions.items[index - 1].flow != FLOW_AWAY;
	size_t jumps = 0;

	for (size_t i = 0; i < listing->instruction_count; i++) {
		if (rows[i].target == rows[index].address) {
			jump = &rows[i];
			jumps++;
		}
	}
	if (jumps == 1 && (jump > &rows[index] || !is_fallen_into))
		return jump;
	return is_fallen_into ? &rows[index - 1] : NULL;
}

static void mark_flow(struct listing *listing, const struct disassembly *disassembly)
{
	for (size_t i = 0; i < listing->instruction_count; i++) {
		const struct instruction_row *row = &listing->instructions[i];
		struct instruction_row *cause =
			is_hot_by_skid(listing, row) ? predecessor(listing, disassembly, i) : NULL;

		if (cause)
			cause->cause_of = row->address;
		if (row->target != CELL_ABSENT)
			instruction_at(listing, row->target)->is_target = true;
	}
}

struct error *listing__make(struct listing *listing, struct arena *arena)
{
	const struct annotated_function *function = listing->function;
	AUTO_DISASSEMBLY disassembly = { .is_intel = listing->options->is_intel };
	AUTO_MACHINE_CODE code = { 0 };

	TRY(dso__read_code(function->dso, function->symbol, &code));
	TRY(error__wrap(disassembly__add(&disassembly, &code), "%s", function->dso->identity.path));
	listing->no_cost = listing__new_cost(listing, arena);
	listing->totals = arena__new(arena, struct hist_count, listing->events->count);
	function__total(function, listing->events, listing->totals);
	add_instructions(listing, &code, &disassembly, arena);
	share_out(listing, arena);
	add_lines(listing, arena);
	mark_flow(listing, &disassembly);
	return NULL;
}
