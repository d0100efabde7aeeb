// SPDX-License-Identifier: GPL-2.0-only
/*
 * Lays out one section of a view for the terminal browser. A *block* says which cells are shown, in
 * what order and how wide.
 */
#pragma once

#include "ui/cell.h"

/* A column as it is shown: one with series becomes a field for each. */
struct field {
	const struct column *column;
	size_t series;
	const char *heading;
	int width; /* as last fitted */
	int widest, narrowest;
	bool is_constant; /* or empty: then it is the first to give way */
	bool is_hidden;	  /* as last fitted */
};

struct block {
	const struct section *section;
	struct field *fields;
	size_t field_count;
	const struct field *sorted_by; /* NULL for the section's own order */
	bool is_reversed;
	bool hides_source;
	const char *filter; /* only rows with this text are shown; or NULL */
	int gap;	    /* between fields, as last fitted */
};

/* Its widths come from a sample of the rows. @parent, if any, is the block that it opens under. */
struct block *block__new(const struct section *section, const struct block *parent,
			 struct arena *arena);

struct cell block__cell(const struct block *block, const struct field *field, size_t row);

/* Hides constant fields, and then narrows the others, until the last one fits within @columns. */
void block__fit(struct block *block, int columns);

/* Whether @pattern, in any case, is in the text that @row shows. */
bool block__row_matches(const struct block *block, size_t row, const char *pattern);

/* The numbers of the rows, as the block is sorted. The caller frees them. */
size_t *block__order(const struct block *block);

/* Appends a short, escaped label that identifies @row. */
void block__add_label(const struct block *block, size_t row, struct strbuf *out);

/* Replaces what @out holds by the cell's escaped text, which it returns. */
const char *cell__show(struct cell cell, struct strbuf *out);
