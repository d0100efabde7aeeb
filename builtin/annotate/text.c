// SPDX-License-Identifier: GPL-2.0-only
#include "builtin/annotate/text.h"

#include "base/digits.h"
#include "base/long_names.h"
#include "base/text.h"

/* A line or an instruction is named only if it has more than this share of some event. */
#define NOTABLE_PERCENT 0.5
#define HOT_PERCENT 5.0

enum {
	CELL_WIDTH = 8,
	PERIOD_WIDTH = 12,
	BYTES_WIDTH = 21,
	TAB_WIDTH = 8,
};

struct annotate_page {
	struct strbuf text;
	const struct annotate_style *style;
	const struct section *symbols;
	const struct symbol_row *symbol;
	int cells_width, address_width;
	size_t width; /* of the terminal, or 0 */
};

static bool is_notable(const struct annotate_page *page, const double *percent)
{
	for (size_t i = 0; i < page->symbols->series_count; i++)
		if (percent[i] > NOTABLE_PERCENT)
			return true;
	return false;
}

static void add_cell(struct annotate_page *page, double percent, const u64 *count, int width)
{
	bool is_colored = page->style->has_colors && percent > NOTABLE_PERCENT;

	if (is_colored)
		strbuf__puts(&page->text, percent >= HOT_PERCENT ? "\033[31m" : "\033[32m");
	strbuf__puts(&page->text, " ");
	if (count)
		digits__decimal(&page->text, *count, (size_t)width - 1, ' ');
	else
		digits__fixed(&page->text, percent > 0 ? percent : 0, strlen(" 100.00"));
	if (is_colored)
		strbuf__puts(&page->text, "\033[m");
}

static int cell_width(const struct annotate_style *style)
{
	return style->show_period ? PERIOD_WIDTH : CELL_WIDTH;
}

static const char *unit_name(const struct annotate_style *style)
{
	return style->show_period ? "Period" : style->show_samples ? "Samples" : "Percent";
}

static void add_cells(struct annotate_page *page, size_t count, const double *percent,
		      const u64 *samples, const u64 *periods)
{
	const struct annotate_style *style = page->style;
	const u64 *counts = style->show_period ? periods : style->show_samples ? samples : NULL;

	for (size_t i = 0; i < count; i++) {
		if (!samples[i] && (style->is_compact || style->source_view))
			strbuf__repeat(&page->text, ' ', (size_t)cell_width(style));
		else
			add_cell(page, percent[i], counts ? &counts[i] : NULL, cell_width(style));
	}
}

static void add_own_cost(struct annotate_page *page, const struct cost *cost)
{
	add_cells(page, page->symbols->series_count, cost->percent, cost->samples, cost->periods);
}

static void add_callees(struct annotate_page *page, const struct cost *cost)
{
	size_t count = page->symbols->series_count;

	while (count && !cost->callee_samples[count - 1])
		count--;
	if (count)
		strbuf__puts(&page->text, "  => callees:");
	add_cells(page, count, cost->callee_percent, cost->callee_samples, cost->callee_periods);
}

static void add_path(struct annotate_page *page, const char *file)
{
	const struct annotate_style *style = page->style;

	text__add(&page->text, style->full_paths ? file : namer__file(style->namer, file));
}

static void add_place(struct annotate_page *page, const char *file, u64 line, u64 address)
{
	if (file) {
		add_path(page, file);
		strbuf__printf(&page->text, ":%" PRIu64, line);
	} else {
		text__add(&page->text, page->symbol->dso);
		strbuf__printf(&page->text, "[%" PRIx64 "]", address);
	}
}

static void add_summary(struct annotate_page *page, const struct section *lines)
{
	struct strbuf *text = &page->text;

	strbuf__puts(text, "\nSorted summary for file ");
	text__add(text, page->symbol->path);
	strbuf__puts(text, "\n----------------------------------------------\n\n");

	size_t empty = text->length;

	for (size_t i = 0; i < lines->row_count; i++) {
		const struct line_row *row = section__row(lines, i);

		if (!is_notable(page, row->cost.percent))
			continue;
		for (size_t event = 0; event < page->symbols->series_count; event++)
			add_cell(page, row->cost.percent[event], NULL, CELL_WIDTH);
		strbuf__puts(text, " ");
		add_place(page, row->file, row->line, row->address);
		strbuf__puts(text, "\n");
	}
	if (text->length == empty)
		strbuf__printf(text, " Nothing higher than %.1f%%\n", NOTABLE_PERCENT);
}

static void add_event_names(struct annotate_page *page)
{
	const struct section *symbols = page->symbols;
	struct strbuf *text = &page->text;

	if (symbols->series_count > 1) {
		text__add(text, page->style->group_name ?: "anon group");
		strbuf__puts(text, " { ");
	}
	for (size_t i = 0; i < symbols->series_count; i++) {
		strbuf__puts(text, i ? ", " : "");
		text__add(text, symbols->series[i]);
	}
	strbuf__puts(text, symbols->series_count > 1 ? " }" : "");
}

static void add_heading(struct annotate_page *page)
{
	static const char *const percent_names[] = {
		[PERCENT_LOCAL_PERIOD] = "local period",
		[PERCENT_LOCAL_HITS] = "local hits",
		[PERCENT_GLOBAL_PERIOD] = "global period",
		[PERCENT_GLOBAL_HITS] = "global hits",
	};
	const struct annotate_style *style = page->style;
	const struct symbol_row *symbol = page->symbol;
	struct strbuf *text = &page->text;
	size_t start = text->length;

	strbuf__printf(text, " %-*s|\tSource code%s of ", page->cells_width, unit_name(style),
		       style->source_view ? "" : " & Disassembly");
	text__add(text, style->full_paths ? symbol->path : symbol->dso);
	strbuf__puts(text, " for ");
	add_event_names(page);
	strbuf__printf(text, " (%" PRIu64 " samples, percent: %s)\n", symbol->samples[0],
		       percent_names[style->percent_type]);
	strbuf__repeat(text, '-', text->length - start + 4);
	strbuf__printf(text, "\n %*s: %-*d 0x%" PRIx64 " <", page->cells_width, "",
		       page->address_width, 0, symbol->address);

	AUTO_STRBUF name = { 0 };

	name__add_shortened(&name, symbol->name,
			    page->width ? line__room(text, page->width - 2) : 0);
	text__add(text, strbuf__text(&name));
	strbuf__puts(text, ">:\n");
}

static bool is_same_line(const struct instruction_row *a, const struct instruction_row *b)
{
	return a && a->file && a->file == b->file && a->line == b->line;
}

/* The compact form labels only what is jumped to, and by its offset. */
static void add_address(struct annotate_page *page, const struct instruction_row *row)
{
	struct strbuf *text = &page->text;

	if (!page->style->is_compact) {
		strbuf__printf(text, " :   %*" PRIx64 ":        ", page->address_width,
			       row->address);
		return;
	}
	if (row->is_target)
		strbuf__printf(text, "  %*" PRIx64 ": ", page->address_width,
			       row->address - page->symbol->address);
	else
		strbuf__repeat(text, ' ', (size_t)page->address_width + 4);
	strbuf__puts(text, row->target == CELL_ABSENT	? "  "
			   : row->target > row->address ? "↓ "
							: "↑ ");
}

static void add_remarks(struct annotate_page *page, const struct instruction_row *row)
{
	add_callees(page, &row->cost);
	if (row->cause_of != CELL_ABSENT && page->style->is_compact)
		strbuf__puts(&page->text, "  <- likely cause");
	else if (row->cause_of != CELL_ABSENT)
		strbuf__printf(&page->text, "  <- likely cause of %" PRIx64, row->cause_of);
}

static void add_instructions(struct annotate_page *page, const struct section *instructions)
{
	const struct instruction_row *last_named = NULL;
	struct strbuf *text = &page->text;

	for (size_t i = 0; i < instructions->row_count; i++) {
		const struct instruction_row *row = section__row(instructions, i);

		if (row->source || row->lacks_source) {
			strbuf__printf(text, " %*s: %-*" PRIu64 "%s", page->cells_width, "",
				       row->source ? page->address_width : 0, row->line,
				       row->source ? " " : "");
			text__add_source(text, row->source ?: "", TAB_WIDTH);
			strbuf__puts(text, "\n");
		}
		add_own_cost(page, &row->cost);
		add_address(page, row);
		if (row->bytes)
			strbuf__printf(text, "%-*s ", BYTES_WIDTH, row->bytes);
		text__add(text, row->text);
		if (page->style->print_lines && is_notable(page, row->cost.percent) &&
		    !is_same_line(last_named, row)) {
			strbuf__puts(text, " // ");
			add_place(page, row->file, row->line, row->address);
			last_named = row;
		}
		add_remarks(page, row);
		strbuf__puts(text, "\n");
	}
}

static void add_margin(struct annotate_page *page, size_t depth)
{
	strbuf__puts(&page->text, " :");
	for (size_t i = 0; i < depth; i++)
		strbuf__puts(&page->text, "   |");
}

static void add_origin(struct annotate_page *page, const struct source_row *row, size_t depth)
{
	strbuf__repeat(&page->text, ' ', (size_t)page->cells_width);
	add_margin(page, depth);
	strbuf__puts(&page->text, " ");
	text__add(&page->text, row->function ?: "?");
	strbuf__puts(&page->text, " in ");
	add_path(page, row->file);
	strbuf__puts(&page->text, "\n");
}

static void add_source_row(struct annotate_page *page, const struct source_row *row, size_t depth)
{
	struct strbuf *text = &page->text;

	add_own_cost(page, &row->cost);
	add_margin(page, depth);
	if (row->file && row->line)
		strbuf__printf(text, " %5" PRIu64 "%s", row->line,
			       row->text && *row->text ? "  " : "");
	else
		strbuf__puts(
			text,
			row->file
				? " (code of no line)"
				: " (no line information; build with -g, or install the debug package)");
	text__add_source(text, row->text ?: "", TAB_WIDTH);
	if (row->inlines && !page->style->expands_inlined) {
		strbuf__puts(text, "  [+] ");
		text__add(text, row->inlines);
	}
	add_callees(page, &row->cost);
	strbuf__puts(text, "\n");
}

/* Of inlined functions, only the lines that have a cost. */
static struct error *add_source_rows(struct annotate_page *page, const struct section *source,
				     size_t depth)
{
	const struct source_row *previous = NULL;

	for (size_t i = 0; i < source->row_count; i++) {
		const struct source_row *row = section__row(source, i);
		AUTO_VIEW detail = { 0 };

		if (depth && !row->has_cost)
			continue;
		if (row->file && (!previous || row->file != previous->file ||
				  strcmp(row->function ?: "", previous->function ?: "") != 0))
			add_origin(page, row, depth);
		add_source_row(page, row, depth);
		previous = row;
		if (row->inlines && page->style->expands_inlined) {
			TRY(source->open(source->context, row, &detail));
			TRY(add_source_rows(page, view__section(&detail, "inlined"), depth + 1));
		}
	}
	return NULL;
}

static void add_source_notes(struct annotate_page *page, const struct section *notes)
{
	for (size_t i = 0; notes && i < notes->row_count; i++) {
		strbuf__printf(&page->text, " %*s: [", page->cells_width, "");
		text__add(&page->text, *(const char *const *)section__row(notes, i));
		strbuf__puts(&page->text, "]\n");
	}
}

static struct error *print_symbol(struct annotate_page *page, FILE *out)
{
	AUTO_VIEW detail = { 0 };

	TRY(page->symbols->open(page->symbols->context, page->symbol, &detail));

	const struct section *instructions = view__section(&detail, "instructions");
	const struct instruction_row *last =
		section__row(instructions, instructions->row_count - 1);

	page->address_width = snprintf(NULL, 0, "%" PRIx64, last->address);
	strbuf__truncate(&page->text, 0);
	if (page->style->print_lines)
		add_summary(page, view__section(&detail, "lines"));
	add_heading(page);
	add_source_notes(page, view__section(&detail, "source_notes"));
	if (page->style->source_view)
		TRY(add_source_rows(page, view__section(&detail, "source"), 0));
	else
		add_instructions(page, instructions);
	fwrite(page->text.bytes, 1, page->text.length, out);
	return NULL;
}

struct error *annotate_text__print(const void *context, const struct view *view, FILE *out)
{
	struct annotate_page page = { .style = context,
				      .symbols = view__section(view, "symbols"),
				      .width = view->text_width };
	struct error *error = NULL;

	page.cells_width = (int)page.symbols->series_count * cell_width(page.style);
	for (size_t i = 0; i < page.symbols->row_count && !error && !ferror(out); i++) {
		page.symbol = section__row(page.symbols, i);
		error = print_symbol(&page, out);
	}
	strbuf__exit(&page.text);
	return error;
}
