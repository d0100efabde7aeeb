// SPDX-License-Identifier: GPL-2.0-only
/* The inside of a symbol source, for dso.c: the options, and the kernel's symbols, loaded once. */
#pragma once

#include "symbol/kallsyms.h"

struct symbol_source {
	struct symbol_options options;
	char *os_release;
	struct notes *notes;
	struct build_id kernel_id; /* as recorded, or unknown */

	pthread_mutex_t lock; /* held while the kernel's symbols are loaded */
	bool is_loaded;
	struct kallsyms kallsyms;
	struct error *problem;

	bool is_prefetching;
	pthread_t prefetcher;
};

void symbol_source__prefetch(struct symbol_source *source);

/* Any thread may call it. If there are no symbols, `problem` then says why. */
struct kallsyms *symbol_source__kallsyms(struct symbol_source *source);
