// SPDX-License-Identifier: GPL-2.0-only
#include "ui/view.h"

#include <string.h>

#include "ui/cell.h"

void view__exit(struct view *view)
{
	vector__exit(&view->sections);
	vector__exit(&view->stacks);
	arena__exit(&view->arena);
}

void view__add(struct view *view, const struct section *section)
{
	vector__push(&view->sections, *section);
}

const struct section *view__section(const struct view *view, const char *name)
{
	vector__for_each(section, &view->sections) {
		if (section->name && !strcmp(section->name, name))
			return section;
	}
	return NULL;
}

int cell__compare(struct cell a, struct cell b)
{
	if (a.absent || b.absent)
		return COMPARE(a.absent, b.absent);
	if (a.type == CELL_TEXT)
		return strcmp(a.text, b.text);
	if (a.type == CELL_PERCENT)
		return COMPARE(b.percent, a.percent);
	return COMPARE(b.number, a.number);
}

int column__compare(const struct column *column, size_t series_count, const void *a, const void *b)
{
	int order = 0;

	for (size_t i = 0; !order && i < column__span(column, series_count); i++)
		order = cell__compare(column__cell(column, a, i), column__cell(column, b, i));
	return order;
}
