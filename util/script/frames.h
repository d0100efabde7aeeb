// SPDX-License-Identifier: GPL-2.0-only
/*
 * Formats the code addresses and the stacks of samples for `script`. Each worker has its own
 * printer, which caches the text of each distinct address.
 */
#pragma once

#include "base/text_cache.h"
#include "script/places.h"

/* A sample, with what is to be printed of it. */
struct printed_sample {
	const struct sample *sample;
	const struct task *task;
	u32 fields;
};

struct frame_options {
	unsigned int max_stack; /* 0: no limit */
	bool hides_inlined;
	const char *symbols, *dsos; /* lists with commas, or NULL for any */
};

/*
 * Makes a printer for one worker, and borrows its @resolver. It holds @lock while it looks anything
 * up in a dso.
 */
struct frame_printer *frame_printer__new(struct analysis_input *input,
					 const struct frame_options *options,
					 struct resolver *resolver, pthread_mutex_t *lock,
					 size_t budget);
void frame_printer__delete(struct frame_printer *printer);

/* Appends " function+0x1f (dso)" for the sample's ip, or as much of that as its fields ask. */
void frame_printer__name_ip(struct frame_printer *printer, const struct printed_sample *printed,
			    struct strbuf *out);

/* The same for its data address. */
void frame_printer__name_data(struct frame_printer *printer, const struct printed_sample *printed,
			      struct strbuf *out);

/* Appends one end of a branch: its address, its symbol or its offset, as the fields ask. */
void frame_printer__name_branch(struct frame_printer *printer, const struct printed_sample *printed,
				u64 address, struct strbuf *out);

/* Appends a line for each frame, innermost first. */
void frame_printer__add_stack(struct frame_printer *printer, const struct printed_sample *printed,
			      struct strbuf *out);

/* Whether the sample's ip is in the symbols and dsos of the options. */
bool frame_printer__passes_filter(struct frame_printer *printer,
				  const struct printed_sample *printed);

typedef void name_visitor(void *context, u64 address, const struct place_name *name);

/* These two pass each name to @visit instead of formatting it. They cache nothing. */
void frame_printer__visit_ip(struct frame_printer *printer, const struct printed_sample *printed,
			     name_visitor *visit, void *context);
void frame_printer__visit_stack(struct frame_printer *printer, const struct printed_sample *printed,
				name_visitor *visit, void *context);
