// SPDX-License-Identifier: GPL-2.0-only
/*
 * Collects the warnings and details that a command has besides its result, such as that events were
 * lost. Any layer and any thread may add a *note*, and the dispatcher prints them all on stderr. A
 * repeated note is kept once. Notes are worded like errors, and may hold untrusted text.
 */
#pragma once

#include <pthread.h>

#include "base/interner.h"

enum note_level {
	NOTE_WARNING, /* the result is incomplete or doubtful; -q hides it */
	NOTE_DETAIL,  /* -v shows it */
};

struct note {
	enum note_level level;
	const char *text;
};

struct notes {
	VECTOR(struct note) list;
	struct interner texts;
	pthread_mutex_t lock;
};

#define NOTES_INIT ((struct notes){ .lock = PTHREAD_MUTEX_INITIALIZER })

void notes__exit(struct notes *notes);

void notes__add(struct notes *notes, enum note_level level, const char *format, ...) PRINTF(3, 4);

/* Sorts the notes from number @first on, so that their order does not depend on threads. */
void notes__sort_from(struct notes *notes, size_t first);

#define notes__warn(notes, ...) notes__add(notes, NOTE_WARNING, __VA_ARGS__)
#define notes__detail(notes, ...) notes__add(notes, NOTE_DETAIL, __VA_ARGS__)

/* The ending of a regular noun after @count. */
static inline const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}
