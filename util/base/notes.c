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
