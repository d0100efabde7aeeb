// SPDX-License-Identifier: GPL-2.0-only
/* Reads the symbols of a kernel and its modules from /proc/kallsyms, or from a copy of it. */
#pragma once

#include "symbol/elf/symbol_table.h"

struct kallsyms_module {
	const char *name; /* "[ext4]" */
	u64 text;	  /* its lowest function */
};

/* All zeros knows no symbols. */
struct kallsyms {
	struct symbol_table symbols;
	VECTOR(struct kallsyms_module) modules;
	u64 image_end; /* the highest address that is in no module */
};

/* The file may be gzipped, and its lines may end in CRLF. */
MUST_CHECK struct error *kallsyms__load(struct kallsyms *kallsyms, const char *path);
void kallsyms__exit(struct kallsyms *kallsyms);

/* NULL if there is no such module. '-' and '_' are the same in a name. */
const struct kallsyms_module *kallsyms__module(const struct kallsyms *kallsyms, const char *name);
