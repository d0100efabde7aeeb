// SPDX-License-Identifier: GPL-2.0-only
#include "base/notes.h"

void notes__exit(struct notes *notes)
{
	vector__exit(&notes->list);
	interner__exit(&notes->texts);
}

void notes__add(struct notes *notes, enum note_level level, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	AUTO_FREE char *text = xvasprintf(format, values);
	va_end(values);

	pthread_mutex_lock(&notes->lock);
	const struct interned *kept = interner__add(&notes->texts, text, strlen(text));

	if (kept->id == notes->list.count)
		vector__push(&notes->list, (struct note){ level, kept->bytes });
	pthread_mutex_unlock(&notes->lock);
}

static int compare_notes(const void *a, const void *b)
{
	return strcmp(((const struct note *)a)->text, ((const struct note *)b)->text);
}

void notes__sort_from(struct notes *notes, size_t first)
{
	if (first < notes->list.count)
		qsort(notes->list.items + first, notes->list.count - first, sizeof(struct note),
		      compare_notes);
}
