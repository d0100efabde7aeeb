// SPDX-License-Identifier: GPL-2.0-only
/* A built recording, opened as a session. */
#pragma once

#include "session/session.h"
#include "tests/unit/support/recording_builder.h"
#include "tests/unit/support/unit.h"

struct opened {
	struct notes notes;
	struct session *session;
};

static inline void opened__exit(struct opened *opened)
{
	session__close(&opened->session);
	notes__exit(&opened->notes);
}

/* Declares @name, a session on all that was added to @recording so far. */
#define OPEN_SESSION(name, recording, thread_count)                                            \
	GUARD(opened__exit) struct opened name##_owner = { NOTES_INIT, NULL };                 \
	assert_succeeds(                                                                       \
		session__open(&(struct session_options){ .input = recording__write(recording), \
							 .needs_gaps = true,                   \
							 .threads = (thread_count) },          \
			      &name##_owner.notes, &name##_owner.session));                    \
	struct session *const(name) = name##_owner.session

static inline bool session__has_note(const struct session *session, const char *part)
{
	vector__for_each(note, &session->notes->list) {
		if (strstr(note->text, part))
			return true;
	}
	return false;
}
