// SPDX-License-Identifier: GPL-2.0-only
#include "ui/view.h"

#include <math.h>
#include <string.h>

const char *const span_state_names[SPAN_STATES] = {
	[SPAN_RUNNING] = "running",
	[SPAN_RUNNABLE] = "waiting for a CPU",
	[SPAN_LOCK] = "waiting for a lock",
	[SPAN_BARRIER] = "at a barrier",
	[SPAN_IO] = "waiting for I/O",
	[SPAN_OTHER_WAIT] = "other waiting",
	[SPAN_UNSEEN] = "asleep, but not seen where",
};

struct amount amount__sampled(u64 value, u64 samples, bool is_time)
{
	return (struct amount){ value, samples ? (double)value / sqrt((double)samples) : 0,
				is_time };
}

/* NOLINTNEXTLINE(misc-no-recursion): a part has parts only where a comparison is folded. */
void view__exit(struct view *view)
{
	vector__for_each(part, &view->parts)
		view__exit(*part);
	vector__exit(&view->parts);
	vector__exit(&view->facts);
	vector__exit(&view->lanes);
	vector__exit(&view->sections);
	vector__exit(&view->stacks);
	arena__exit(&view->arena);
}

void view__add(struct view *view, const struct section *section)
{
	vector__push(&view->sections, *section);
}

struct view *view__add_part(struct view *view)
{
	vector__push(&view->parts, arena__new(&view->arena, struct view, 1));
	return *vector__last(&view->parts);
}

const struct section *view__section(const struct view *view, const char *name)
{
	vector__for_each(section, &view->sections) {
		if (section->name && !strcmp(section->name, name))
			return section;
	}
	return NULL;
}

const struct column *section__column(const struct section *section, const char *name)
{
	for (size_t i = 0; i < section->column_count; i++) {
		if (!strcmp(section->columns[i].name, name))
			return &section->columns[i];
	}
	return NULL;
}

const struct column *section__naming_column(const struct section *section)
{
	const struct column *key = NULL;

	for (size_t i = 0; i < section->column_count; i++) {
		if (section->columns[i].role == ROLE_NAME)
			return &section->columns[i];
		if (section->columns[i].role == ROLE_KEY && !key)
			key = &section->columns[i];
	}
	return key ?: section->columns;
}

void view__add_prose(struct view *view, const char *name, const char *title,
		     const char *const *lines, size_t count)
{
	static const struct column text[] = { { "text", "text", CELL_TEXT, ROLE_LABEL, 0, -1,
						"a line of text" } };

	view__add(view, &(struct section){
				.kind = SECTION_LIST,
				.name = name,
				.title = title,
				.text_only = !name,
				SECTION_COLUMNS(text),
				SECTION_ROWS((const char **)arena__copy(&view->arena, lines,
									count * sizeof(*lines)),
					     count),
			});
}
