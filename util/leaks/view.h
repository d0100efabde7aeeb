// SPDX-License-Identifier: GPL-2.0-only
/* Puts the leaks of a recording into a view, and says what the recording could not show. */
#pragma once

#include "leaks/recorded.h"
#include "ui/view.h"

/* Adds the sections "conclusion", "classes" and "culprits", and the stacks "unmatched". */
void leak_findings__add_to_view(struct leak_findings *findings,
				const struct recorded_objects *objects, struct view *view);
