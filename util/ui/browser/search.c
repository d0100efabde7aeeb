// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "ui/browser/page.h"

static bool cell_matches(struct cell cell, const char *pattern)
{
	AUTO_STRBUF text = { 0 };

	if (cell.absent)
		return false;
	if (cell.type == CELL_TEXT)
		return strcasestr(cell.text, pattern);

	/* Most patterns can't be in a number, which then need not be formatted. */
	return !pattern[strspn(pattern, "0123456789abcdef.%")] &&
	       strcasestr(cell__show(cell, &text), pattern);
}

bool block__row_matches(const struct block *block, size_t row, const char *pattern)
{
	for (size_t i = 0; i < block->field_count; i++) {
		if (cell_matches(block__cell(block, &block->fields[i], row), pattern))
			return true;
	}
	return block->section->shape == SHAPE_CODE && !block->hides_source &&
	       cell_matches(section__cell(block->section, "source", row), pattern);
}

static bool line_matches(const struct line *line, const char *pattern)
{
	const struct block *block = line->block;

	if (line->kind == LINE_FIELD)
		return strcasestr(block->fields[line->row].heading, pattern) ||
		       cell_matches(block__cell(block, &block->fields[line->row], 0), pattern);
	return line->kind == LINE_ROW && block__row_matches(block, line->row, pattern);
}

bool page__search(struct page *page, const char *pattern, int direction)
{
	size_t count = page->lines.count, index = page->cursor;
	bool found = false;

	for (size_t i = 0; i < count && !found; i++) {
		index = (index + count + (size_t)direction) % count;
		found = line_matches(&page->lines.items[index], pattern);
	}
	page->cursor = index;
	return found;
}
