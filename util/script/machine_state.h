// SPDX-License-Identifier: GPL-2.0-only
/* Formats a sample's registers and its record of branches, as upstream's `script` does. */
#pragma once

#include "script/frames.h"

/* Appends those of the fields iregs, uregs, brstack, brstacksym and brstackoff that are chosen. */
void machine_state__add(struct frame_printer *frames, const struct printed_sample *printed,
			const char *architecture, struct strbuf *out);
