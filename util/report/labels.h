// SPDX-License-Identifier: GPL-2.0-only
/*
 * Gives frames and threads the texts of a report's sort keys, and the names of its call graphs.
 * Each frame is labelled once, and only as far as the options need. All results are interned, so
 * equal things are the same pointer.
 */
#pragma once

#include "names/namer.h"
#include "names/sources.h"
#include "report/sample_keys.h"
#include "ui/view.h"

/* A node of a call graph: a function, or an address in none, or one line of a function. */
struct graph_function {
	const char *name;	 /* as a call graph shows it */
	const char *export_name; /* the same, but an unnamed address has its binary */
	struct dso *dso;
	const struct symbol *symbol; /* NULL if it is inlined or unknown */
};

/* The text of each sort key that is in use and known here; NULL for the others. */
struct labels {
	const char *texts[SORT_KEY_COUNT];
	struct graph_function function;	 /* zeros unless the symbol is a sort key */
	const char *line_text;		 /* if the options ask for it, and it can be read */
	const char *const *field_values; /* of a tracepoint's fields that are sort keys, or NULL */
};

struct named_frame {
	const struct graph_function *function;
	const struct labels *labels;
	size_t kind; /* an enum frame_kind, in a word that leaves no padding; if it is needed */
};

/* The functions that one machine frame stands for: the inlined ones, and last their caller. */
struct named_frames {
	const struct named_frame *items;
	size_t count;
	const struct labels *as_ip; /* of a sample that fell there: the host, innermost line */
};

DEFINE_MAP(text_by_name, const char *, const char *);

struct labeller {
	struct namer *namer;
	const struct report_options *options;
	bool needs_symbols, needs_lines, needs_inlined;
	struct text_by_name inlined; /* the label of each inlined function, by its name in DWARF */
	struct sources sources;
	struct interner records;
	struct arena arena;
};

void labeller__init(struct labeller *labeller, struct namer *namer,
		    const struct report_options *options, struct notes *notes);
void labeller__exit(struct labeller *labeller);

/* If lines are needed, every frame must come here before any is labelled: see names/namer.h. */
void labeller__add_files(struct labeller *labeller, const struct frame *frame);

struct named_frames labeller__frame(struct labeller *labeller, const struct frame *frame);

/* What a sample's thread and its class say, apart from any code. */
struct sample_context {
	const struct task *task;
	const struct evsel *evsel;
	const struct sample_class *class;
	const char *parent; /* the function on its stack that -p matches, or NULL */
};

const struct labels *labeller__context(struct labeller *labeller, const struct sample_keys *keys,
				       const struct sample_context *context);

/* A full order, which does not depend on where things lie in memory. */
int graph_function__compare(const struct graph_function *a, const struct graph_function *b);
