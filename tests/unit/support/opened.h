// SPDX-License-Identifier: GPL-2.0-only
/* Opens a recording that a test has built with recording_builder.h. */
#pragma once

#include "hists/input.h"
#include "tests/unit/support/recording_builder.h"
#include "tests/unit/support/unit.h"

struct opened {
	struct notes notes;
	struct analysis_input input;
};

static inline void opened__exit(struct opened *opened)
{
	analysis_input__close(&opened->input);
	notes__exit(&opened->notes);
}

/* Declares @name, an input of all that was added to @recording so far. The rest is its filter. */
#define OPEN_INPUT(name, recording, thread_count, ...)                                      \
	GUARD(opened__exit) struct opened name##_owner = { .notes = NOTES_INIT };           \
	struct analysis_input *const(name) = &name##_owner.input;                           \
	assert_succeeds(analysis_input__open(                                               \
		name,                                                                       \
		&(struct input_options){ .session = { .input = recording__write(recording), \
						      .needs_gaps = true,                   \
						      .threads = (thread_count) },          \
					 .filter = { __VA_ARGS__ } },                       \
		&name##_owner.notes))

/* Declares @name, a session on all that was added to @recording so far, and @name_input. */
#define OPEN_SESSION(name, recording, thread_count)              \
	OPEN_INPUT(name##_input, recording, thread_count, NULL); \
	struct session *const(name) UNUSED = name##_input->session

static inline bool session__has_note(const struct session *session, const char *part)
{
	vector__for_each(note, &session->notes->list) {
		if (strstr(note->text, part))
			return true;
	}
	return false;
}
