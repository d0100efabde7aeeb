// SPDX-License-Identifier: GPL-2.0-only
/*
 * This source records where the command allocates its blocks on the heap, as ALLOCATION_EVENT
 * (data/c2c_events.h). It preloads a tracer, which is built into perfline and needs no rights. The
 * command and the programs that it starts go untraced where they can't load that.
 */
#pragma once

#include "record/source.h"

/*
 * Appends the source if the command of @settings can be traced, and sets the environment that it
 * starts with. Otherwise -v tells why not.
 */
void source_list__add_allocations(source_list *sources, struct record_settings *settings,
				  struct notes *notes);
