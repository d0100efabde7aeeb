// SPDX-License-Identifier: GPL-2.0-only
/*
 * Gives an address the names and the text that `script` prints for it. These functions use the
 * input's namer, so they serve one thread at a time.
 */
#pragma once

#include "base/strbuf.h"
#include "hists/input.h"

enum place_kind {
	PLACE_CODE,
	PLACE_CODE_WITH_INLINED,
	PLACE_DATA,
};

/* It has no padding, so it can be a key. */
struct place {
	struct location location;
	u32 fields; /* only what these need is looked up */
	u32 kind;
};

/* Its texts last as long as the session. */
struct place_name {
	const char *symbol; /* NULL if unknown */
	u64 symbol_offset;
	const char *dso;
	struct source_line source;
	bool is_inlined;
};

typedef VECTOR(struct place_name) place_names;

/* Appends the inlined functions, innermost first, and then always the symbol. */
void place__name(const struct place *place, struct analysis_input *input, place_names *names);

/* Appends upstream's text for each of those, with a NUL between them. */
void place__add_text(const struct place *place, struct analysis_input *input, struct strbuf *out);

/* Whether it is in one of @symbols and one of @dsos: lists with commas, or NULL for any. */
bool place__is_among(const struct place *place, struct analysis_input *input, const char *symbols,
		     const char *dsos);
