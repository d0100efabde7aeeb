// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decides whether a recording's stacks show what the calls of the annotated functions cost. Where
 * they don't, a comparison must not say that nothing changed in those calls.
 */
#pragma once

#include "annotate/profile.h"

/* Returns why that cost may be hidden, and what to do, or NULL. Call profile__choose() first. */
const char *profile__hidden_callees(const struct profile *profile, struct analysis_input *input);
