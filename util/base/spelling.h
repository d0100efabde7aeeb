// SPDX-License-Identifier: GPL-2.0-only
/* Tells whether two words are nearly the same, so that an error can suggest the right one. */
#pragma once

#include "base/types.h"

/* Whether adding, dropping, changing or swapping letters @typos times can turn @a into @b. */
bool spelling__is_within(const char *a, const char *b, int typos);
