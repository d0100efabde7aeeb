// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "ui/browser/page.h"

struct text_search {
	const char *pattern;
	bool fits_numbers; /* else they need not be formatted */
	struct strbuf text;
};

static bool cell_matches(struct text_search *search, struct cell cell)
{
	if (cell.absent)
		return false;
	if (cell.type == CELL_TEXT)
		return strcasestr(cell.text, search->pattern);
	return search->fits_numbers && strcasestr(cell__show(cell, &search->text), search->pattern);
}

static bool line_matches(struct text_search *search, const struct line *line)
{
	const struct block *block = line->block;

	if (line->kind == LINE_FIELD)
		return strcasestr(block->fields[line->row].heading, search->pattern) ||
		       cell_matches(search, block__cell(block, &block->fields[line->row], 0));
	if (line->kind != LINE_ROW)
		return false;
	for (size_t i = 0; i < block->field_count; i++) {
		if (cell_matches(search, block__cell(block, &block->fields[i], line->row)))
			return true;
	}
	return block->section->shape == SHAPE_CODE && !block->hides_source &&
	       cell_matches(search, section__cell(block->section, "source", line->row));
}

bool page__search(struct page *page, const char *pattern, int direction)
{
	struct text_search search = { .pattern = pattern,
				      .fits_numbers =
					      !pattern[strspn(pattern, "0123456789abcdef.%")] };
	size_t count = page->lines.count, index = page->cursor;
	bool found = false;

	for (size_t i = 0; i < count && !found; i++) {
		index = (index + count + (size_t)direction) % count;
		found = line_matches(&search, &page->lines.items[index]);
	}
	page->cursor = index;
	strbuf__exit(&search.text);
	return found;
}
