// SPDX-License-Identifier: GPL-2.0-only
/* Applies the modifiers of an event, which are the letters after the colon in "cycles:upp". */
#pragma once

#include "record/event.h"

/* Whether @text has only letters that upstream takes for modifiers. */
bool modifiers__are_known(const char *text);

/* Applies all of an event's modifiers at once: its own, with those of its group. */
MUST_CHECK struct error *event__apply_modifiers(struct event *event, const char *own,
						const char *of_group, bool is_leader);
