// SPDX-License-Identifier: GPL-2.0-only
/*
 * This source records a plain profile. It samples CPU cycles, or a timer where those are missing.
 */
#pragma once

#include "record/source.h"

/* It adds nothing if the user has named events. */
struct record_source cycles_source(void);
