// SPDX-License-Identifier: GPL-2.0-only
#include "builtin/annotate-text.h"

#include "annotate/annotate.h"
#include "base/text.h"

/* A line or an instruction is named only if it has more than this share of some event. */
#define NOTABLE_PERCENT 0.5

enum {
	CELL_WIDTH = 8,
	TAB_WIDTH = 8,
};

struct page {
	struct strbuf text;
	const struct annotate_style *style;
	const struct section *symbols;
	const struct symbol_row *symbol;
	int cells_width, address_width;
};

static bool is_notable(const struct page *page, const double *percent)
{
	for (size_t i = 0; i < page->symbols->series_count; i++)
		if (percent[i] > NOTABLE_PERCENT)
			return true;
	return false;
}

static void add_percents(struct page *page, const double *percent)
{
	/* Most cells are zeros, and printf is slow with fractions. */
	for (size_t i = 0; i < page->symbols->series_count; i++)
		if (percent[i] > 0)
			strbuf__printf(&page->text, " %7.2f", percent[i]);
		else
			strbuf__puts(&page->text, "    0.00");
}

static void add_samples(struct page *page, const u64 *samples)
{
	for (size_t i = 0; i < page->symbols->series_count; i++)
		strbuf__printf(&page->text, " %7" PRIu64, samples[i]);
}

static void add_place(struct page *page, const char *file, u64 line, u64 address)
{
	if (file) {
		text__add(&page->text, page->style->full_paths ? file : basename(file));
		strbuf__printf(&page->text, ":%" PRIu64, line);
	} else {
		text__add(&page->text, page->symbol->dso);
		strbuf__printf(&page->text, "[%" PRIx64 "]", address);
	}
}

static void add_summary(struct page *page, const struct section *lines)
{
	struct strbuf *text = &page->text;

	strbuf__puts(text, "\nSorted summary for file ");
	text__add(text, page->symbol->path);
	strbuf__puts(text, "\n----------------------------------------------\n\n");

	size_t empty = text->length;

	for (size_t i = 0; i < lines->row_count; i++) {
		const struct line_row *row = section__row(lines, i);

		if (!is_notable(page, row->percent))
			continue;
		add_percents(page, row->percent);
		strbuf__puts(text, " ");
		add_place(page, row->file, row->line, row->address);
		strbuf__puts(text, "\n");
	}
	if (text->length == empty)
		strbuf__printf(text, " Nothing higher than %.1f%%\n", NOTABLE_PERCENT);
}

static void add_event_names(struct page *page)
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

static void add_heading(struct page *page)
{
	const struct annotate_style *style = page->style;
	const struct symbol_row *symbol = page->symbol;
	struct strbuf *text = &page->text;
	size_t start = text->length;

	strbuf__printf(text, " %-*s|\tSource code & Disassembly of ", page->cells_width,
		       style->show_samples ? "Samples" : "Percent");
	text__add(text, style->full_paths ? symbol->path : symbol->dso);
	strbuf__puts(text, " for ");
	add_event_names(page);
	strbuf__printf(text, " (%" PRIu64 " samples, percent: local period)\n", symbol->samples[0]);
	strbuf__repeat(text, '-', text->length - start + 4);
	strbuf__printf(text, "\n %*s: %-*d 0x%" PRIx64 " <", page->cells_width, "",
		       page->address_width, 0, symbol->address);
	text__add(text, symbol->name);
	strbuf__puts(text, ">:\n");
}

/* Tabs become spaces, since any other control character is shown as its code. */
static void add_source(struct page *page, const struct instruction_row *row)
{
	AUTO_STRBUF expanded = { 0 };

	for (const char *at = row->source; *at; at += *at == '\t') {
		size_t run = strcspn(at, "\t");

		strbuf__add(&expanded, at, run);
		at += run;
		if (*at)
			strbuf__repeat(&expanded, ' ', TAB_WIDTH - expanded.length % TAB_WIDTH);
	}
	strbuf__printf(&page->text, " %*s: %-*" PRIu64 " ", page->cells_width, "",
		       page->address_width, row->line);
	text__add(&page->text, strbuf__text(&expanded));
	strbuf__puts(&page->text, "\n");
}

static bool is_same_line(const struct instruction_row *a, const struct instruction_row *b)
{
	return a && a->file && a->file == b->file && a->line == b->line;
}

static void add_instructions(struct page *page, const struct section *instructions)
{
	const struct instruction_row *last_named = NULL;
	struct strbuf *text = &page->text;

	for (size_t i = 0; i < instructions->row_count; i++) {
		const struct instruction_row *row = section__row(instructions, i);

		if (row->source)
			add_source(page, row);
		if (page->style->show_samples)
			add_samples(page, row->samples);
		else
			add_percents(page, row->percent);
		strbuf__printf(text, " :   %*" PRIx64 ":        ", page->address_width,
			       row->address);
		text__add(text, row->text);
		if (page->style->print_lines && is_notable(page, row->percent) &&
		    !is_same_line(last_named, row)) {
			strbuf__puts(text, " // ");
			add_place(page, row->file, row->line, row->address);
			last_named = row;
		}
		strbuf__puts(text, "\n");
	}
}

static struct error *print_symbol(struct page *page, FILE *out)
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
	add_instructions(page, instructions);
	fwrite(page->text.bytes, 1, page->text.length, out);
	return NULL;
}

struct error *annotate_text__print(const void *context, const struct view *view, FILE *out)
{
	struct page page = { .style = context, .symbols = view__section(view, "symbols") };
	struct error *error = NULL;

	page.cells_width = (int)page.symbols->series_count * CELL_WIDTH;
	for (size_t i = 0; i < page.symbols->row_count && !error && !ferror(out); i++) {
		page.symbol = section__row(page.symbols, i);
		error = print_symbol(&page, out);
	}
	strbuf__exit(&page.text);
	return error;
}
