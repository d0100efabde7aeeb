// SPDX-License-Identifier: GPL-2.0-only
/* Tells, from the stack that made it, what GLib means to do with an object. */
#pragma once

#include "session/machine.h"
#include "stack/table.h"

enum {
	GOBJECT_SIZE = 24
};

/* GLib makes the descriptions of properties as it makes objects, but they are not GObjects. */
bool gobject__is_property(const struct machine *machine, const struct stack *made_at);

/* Whether a library keeps the object, which has so many @references, until the program ends. */
bool gobject__is_default(const struct machine *machine, const struct stack *made_at,
			 s64 references);

/* Whether it was made while another object was being set up. */
bool gobject__is_part(const struct machine *machine, const struct stack *made_at);
