// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names for the frames and tasks of a stack_hists. Each frame is named once, and only as far as
 * the options need. All results are interned, so equal things are equal pointers.
 */
#pragma once

#include "hists/stacks.h"
#include "report/options.h"

/* A function; or an address in none; or, in a graph by lines, one line of a function. */
struct function {
	const char *name; /* as a call graph shows it */
	struct dso *dso;
	const struct symbol *symbol; /* NULL if it is inlined or unknown */
};

/* The text of each sort key that is in use and known here; NULL for the others. */
struct labels {
	const char *texts[SORT_KEY_COUNT];
	struct function function; /* zeros unless the symbol is a sort key */
};

struct named_frame {
	const struct function *function;
	const struct labels *labels;
};

/* What one frame of the machine's stack stands for: inlined functions, and last their host. */
struct named_frames {
	const struct named_frame *items;
	size_t count;
	const struct labels
		*as_ip; /* of a sample that fell there: the host, at the innermost line */
};

struct namer {
	const struct machine *machine;
	const struct report_options *options;
	bool needs_symbols, needs_lines, needs_inlined;
	struct interner texts, records;
	struct arena arena;
};

void namer__init(struct namer *namer, const struct machine *machine,
		 const struct report_options *options);
void namer__exit(struct namer *namer);

/* If lines are needed, every frame must come here before any is named: see file_names.h. */
void namer__add_files(struct namer *namer, struct frame_place place);

struct named_frames namer__frame(struct namer *namer, struct frame_place place);
const struct labels *namer__task(struct namer *namer, const struct task *task, u32 cpu);

/* A full order, which does not depend on where things lie in memory. */
int function__compare(const struct function *a, const struct function *b);
