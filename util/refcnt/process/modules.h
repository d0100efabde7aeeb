// SPDX-License-Identifier: GPL-2.0-only
/* Loads the binaries of this process, each when an address first falls in it. */
#pragma once

#include "refcnt/backtrace.h"

DEFINE_MAP(binary_by_module, const void *, struct binary *);

struct modules {
	struct binary_by_module binaries;
	struct interner paths;
	struct notes notes; /* of DWARF that can't be read */
};

#define AUTO_MODULES(name) GUARD(modules__exit) struct modules name = { .notes = NOTES_INIT }

struct code_locator modules__locator(struct modules *modules);

/* Prints the notes first, as what could not be read is known only once a report is done. */
void modules__exit(struct modules *modules);
