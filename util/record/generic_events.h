// SPDX-License-Identifier: GPL-2.0-only
/*
 * Looks up the *generic* hardware, software and cache events, which have the same numbers on every
 * kernel. It also parses raw event codes.
 */
#pragma once

#include "data/format.h"
#include "record/kernel_files.h"

struct event_code {
	u32 type;
	u64 config;
};

/* Looks up a name such as "cycles", "cs", "l1d-read-miss" or "r1a8". */
bool event_code__parse(struct event_code *code, const char *name);

/* Appends the usual name of each generic event. */
void generic_events__list(name_list *names);
