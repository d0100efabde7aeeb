// SPDX-License-Identifier: GPL-2.0-only
/* The source of a plain profile: the CPU's cycles, or a timer where those can't be counted. */
#pragma once

#include "record/source.h"

/* It adds nothing if the user has named events. */
struct record_source cycles_source(void);
