// SPDX-License-Identifier: GPL-2.0-only
/*
 * Defines the state that the dsos of one recording share: the options that say where files are, and
 * the kernel's symbols, which are loaded once. Code outside symbol/ uses it only through dso.h.
 */
#pragma once

#include "symbol/dso.h"
#include "symbol/kallsyms.h"

/* One kallsyms file. If it has no symbols, `problem` says why. */
struct kernel_symbols {
	bool is_loaded;
	struct kallsyms kallsyms;
	struct error *problem;
};

struct symbol_source {
	struct symbol_options options;
	char *os_release;
	struct notes *notes;
	struct build_id kernel_id; /* as recorded, or unknown */
	bool has_anchor;	   /* so that the symbols of another boot can be moved into place */

	pthread_mutex_t lock;	      /* held while the kernel's symbols are loaded */
	struct kernel_symbols direct; /* from --kallsyms, or else the running kernel */
	struct kernel_symbols cached;

	bool is_prefetching;
	pthread_t prefetcher;
};

void symbol_source__prefetch(struct symbol_source *source);

/* The path of an item of the build-id cache, to be freed; NULL if it is absent or out of bounds. */
char *symbol_source__cached(const struct symbol_source *source, const struct build_id *id,
			    const char *item);

bool symbol_source__kernel_is_running(const struct symbol_source *source);

/* Any thread may call these. The first is for the kernel proper. */
struct kernel_symbols *symbol_source__kernel(struct symbol_source *source);
struct kernel_symbols *symbol_source__module(struct symbol_source *source, const char *name,
					     const struct build_id *id);

/* Where to look for code that the kernel made as it ran, such as BPF programs. */
struct kernel_symbols *symbol_source__generated(struct symbol_source *source);
