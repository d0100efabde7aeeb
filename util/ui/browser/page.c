// SPDX-License-Identifier: GPL-2.0-only
#include "ui/browser/page.h"

#include <assert.h>
#include <string.h>

static bool is_shown(const struct section *section)
{
	if (section->text_only || section->data_only || !section->row_count)
		return false;
	for (size_t i = 0; i < section->column_count; i++) {
		if (section->columns[i].heading)
			return true;
	}
	return false;
}

size_t view__count_shown(const struct view *view, const struct section **last)
{
	size_t count = 0;

	vector__for_each(section, &view->sections) {
		if (is_shown(section)) {
			*last = section;
			count++;
		}
	}
	return count;
}

struct page *page__new(void)
{
	return xcalloc(1, sizeof(struct page));
}

void page__free(struct page *page)
{
	while (page->details.count)
		view__exit(page->details.items[--page->details.count]);
	vector__exit(&page->details);
	vector__exit(&page->lines);
	strbuf__exit(&page->title);
	arena__exit(&page->arena);
	free(page);
}

const struct view *page__adopt(struct page *page, struct view *detail)
{
	struct view *kept = arena__copy(&page->arena, detail, sizeof(*detail));

	*detail = (struct view){ 0 };
	vector__push(&page->details, kept);
	return kept;
}

static void add_line(line_list *list, struct block *block, enum line_kind kind, size_t row,
		     u32 depth)
{
	vector__push(list, (struct line){ block, row, depth, kind,
					  block->section->open ? FOLD_UNKNOWN : FOLD_LEAF });
}

static bool starts_origin(const struct section *section, size_t row)
{
	return section->shape == SHAPE_SOURCE && section__column(section, "file") &&
	       (!row ||
		cell__compare(section__cell(section, "file", row),
			      section__cell(section, "file", row - 1)) ||
		cell__compare(section__cell(section, "function", row),
			      section__cell(section, "function", row - 1)));
}

static void add_rows(line_list *list, struct block *block, u32 depth)
{
	const struct section *section = block->section;
	bool with_source = section->shape == SHAPE_CODE && !block->hides_source;

	if (section->kind == SECTION_RECORD) {
		for (size_t i = 0; i < block->field_count; i++)
			add_line(list, block, LINE_FIELD, i, depth);
		return;
	}

	AUTO_FREE size_t *order = block->sorted_by ? block__order(block) : NULL;

	vector__reserve(list, section->row_count);
	for (size_t i = 0; i < section->row_count; i++) {
		size_t row = order ? order[i] : i;

		if (block->filter && !block__row_matches(block, row, block->filter))
			continue;
		if (!order && starts_origin(section, row))
			add_line(list, block, LINE_ORIGIN, row, depth);
		if (with_source && !section__cell(section, "source", row).absent)
			add_line(list, block, LINE_SOURCE, row, depth);
		add_line(list, block, LINE_ROW, row, depth);
	}
}

/* A page may begin with a summary, but its tables are what one acts on. */
static size_t first_table_row(const struct page *page)
{
	vector__for_each(line, &page->lines) {
		if (line->kind == LINE_ROW && line->block->section->kind == SECTION_TABLE)
			return (size_t)(line - page->lines.items);
	}
	return 0;
}

static bool repeats_title(const struct page *page, const char *title)
{
	size_t length = strlen(title);

	return length <= page->title.length &&
	       !strcmp(strbuf__text(&page->title) + page->title.length - length, title);
}

void page__show(struct page *page, const struct view *view)
{
	assert(!page->lines.count);
	vector__for_each(section, &view->sections) {
		if (!is_shown(section))
			continue;

		struct block *block = block__new(section, NULL, &page->arena);

		if (page->lines.count)
			add_line(&page->lines, block, LINE_BLANK, 0, 0);
		if (section->title && !repeats_title(page, section->title))
			add_line(&page->lines, block, LINE_TITLE, 0, 0);
		if (section->series_count > 1)
			add_line(&page->lines, block, LINE_SERIES, 0, 0);
		if (section->shape == SHAPE_BYTES)
			add_line(&page->lines, block, LINE_STRIP, 0, 0);
		if (section->kind == SECTION_TABLE)
			add_line(&page->lines, block, LINE_HEADINGS, 0, 0);
		add_rows(&page->lines, block, 0);
	}
	page__go(page, first_table_row(page), 1);
}

struct line *page__row(const struct page *page)
{
	struct line *line = page->lines.count ? &page->lines.items[page->cursor] : NULL;

	return line && line->kind == LINE_ROW ? line : NULL;
}

static bool place_cursor(struct page *page, size_t index, int direction)
{
	for (; index < page->lines.count; index += (size_t)direction) {
		if (page->lines.items[index].kind >= LINE_ROW) {
			page->cursor = index;
			return true;
		}
	}
	return false;
}

void page__go(struct page *page, size_t index, int direction)
{
	index = MIN(index, page->lines.count - 1);
	if (!place_cursor(page, index, direction))
		place_cursor(page, index, -direction);
}

/* Replaces the lines [@first, @end). */
static void replace_lines(struct page *page, size_t first, size_t end, const struct line *fresh,
			  size_t count)
{
	line_list *list = &page->lines;

	if (count > end - first)
		vector__reserve(list, count - (end - first));
	memmove(list->items + first + count, list->items + end,
		(list->count - end) * sizeof(*fresh));
	if (count)
		memcpy(list->items + first, fresh, count * sizeof(*fresh));
	list->count = list->count - (end - first) + count;
}

static bool is_among(const struct line *line, const struct line *row)
{
	return line->depth > row->depth || (line->block == row->block && line->kind >= LINE_SOURCE);
}

/* The lines of the rows of the cursor's block, and of all under them, are [*first, *end). */
static void page__extent(const struct page *page, size_t *first, size_t *end)
{
	const struct line *items = page->lines.items, *row = &items[page->cursor];

	*first = *end = page->cursor;
	while (*first && is_among(&items[*first - 1], row))
		--*first;
	while (items[*first].block != row->block)
		++*first;
	while (*end < page->lines.count && is_among(&items[*end], row))
		++*end;
}

void page__refill(struct page *page)
{
	const struct line *row = &page->lines.items[page->cursor];
	AUTO_FREE line_list fresh = { 0 };
	size_t first, end;

	add_rows(&fresh, row->block, row->depth);

	page__extent(page, &first, &end);
	replace_lines(page, first, end, fresh.items, fresh.count);
	page__go(page, first, 1);
}

void page__unfold(struct page *page, const struct view *detail, size_t choice)
{
	struct line *row = &page->lines.items[page->cursor];
	AUTO_FREE line_list fresh = { 0 };
	size_t alternatives = 0, position = 0;

	vector__for_each(section, &detail->sections)
		alternatives += is_shown(section) && section->is_alternative;
	vector__for_each(section, &detail->sections) {
		if (!is_shown(section) ||
		    (section->is_alternative && alternatives > 1 && position++ != choice))
			continue;

		struct block *block = block__new(section, row->block, &page->arena);

		if (section->is_alternative)
			add_line(&fresh, block, LINE_TITLE, 0, row->depth + 1);
		add_rows(&fresh, block, row->depth + 1);
	}
	row->fold = FOLD_OPEN;
	replace_lines(page, page->cursor + 1, page->cursor + 1, fresh.items, fresh.count);
}

bool page__fold(struct page *page)
{
	struct line *row = page__row(page);

	if (!row || (row->fold != FOLD_OPEN && !row->depth))
		return false;
	if (row->fold != FOLD_OPEN) {
		for (u32 depth = row->depth; row->depth >= depth; row--)
			page->cursor--;
	}

	size_t end = page->cursor + 1;

	while (end < page->lines.count && page->lines.items[end].depth > row->depth)
		end++;
	row->fold = FOLD_CLOSED;
	replace_lines(page, page->cursor + 1, end, NULL, 0);
	return true;
}

void line__probe(struct line *line)
{
	const struct section *section = line->block->section, *shown;

	/* Other rows may be dear to open: a function must be disassembled. */
	if (line->kind != LINE_ROW || line->fold != FOLD_UNKNOWN ||
	    (!line->depth && section->shape != SHAPE_SOURCE))
		return;

	AUTO_VIEW detail = { 0 };
	struct error *error =
		section->open(section->context, section__row(section, line->row), &detail);

	line->fold = error || view__count_shown(&detail, &shown) ? FOLD_CLOSED : FOLD_LEAF;
	error__free(error);
}
