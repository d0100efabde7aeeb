// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *page* of the terminal browser shows a view as a list of lines, with a cursor. A line only
 * refers to what it shows. Its text is made when it comes on the screen.
 */
#pragma once

#include "ui/browser/block.h"

/* The cursor can stop only on the kinds from LINE_ROW on. */
enum line_kind {
	LINE_BLANK,
	LINE_TITLE,
	LINE_SERIES, /* says what the numbers in the headings stand for */
	LINE_STRIP,  /* the bytes of a cache line */
	LINE_HEADINGS,
	LINE_SOURCE, /* of the instruction that follows */
	LINE_ORIGIN, /* the function and the file of the source lines that follow */
	LINE_ROW,
	LINE_FIELD, /* of a record; `row` counts the fields */
};

enum fold {
	FOLD_UNKNOWN,
	FOLD_LEAF,
	FOLD_CLOSED,
	FOLD_OPEN,
};

struct line {
	struct block *block;
	size_t row;
	u32 depth; /* the rows that it lies under */
	u8 kind;   /* enum line_kind */
	u8 fold;   /* enum fold */
};

typedef VECTOR(struct line) line_list;

struct page {
	struct page *below; /* in the stack */
	struct strbuf title;
	line_list lines;
	size_t cursor, top;
	int scroll;	/* columns off the left edge */
	bool overflows; /* the right edge, as last drawn */
	VECTOR(struct view *) details;
	struct arena arena;
};

/* Returns the number of sections that the browser shows, and sets @last to the last of them. */
size_t view__count_shown(const struct view *view, const struct section **last);

struct page *page__new(void);
void page__free(struct page *page);

/* Moves @detail into the page, which frees it. */
const struct view *page__adopt(struct page *page, struct view *detail);

/* Fills an empty page. @view outlives it. */
void page__show(struct page *page, const struct view *view);

/* The cursor's line if it is a row, else NULL. */
struct line *page__row(const struct page *page);

/* Goes to @index, or the nearest line that takes the cursor, looking first in @direction. */
void page__go(struct page *page, size_t index, int direction);

/* Rebuilds the lines of the cursor's block after a change, and moves the cursor to the first. */
void page__refill(struct page *page);

/* Puts the rows of @detail under the cursor's row. Of its alternatives, it takes number @choice. */
void page__unfold(struct page *page, const struct view *detail, size_t choice);

/* Closes the cursor's row, or else the row that it lies under. Returns false if there is none. */
bool page__fold(struct page *page);

/* Finds out whether a line of a tree or of source can be unfolded. */
void line__probe(struct line *line);

/* Goes to the next line that has @pattern, in any case, wrapping around. False if none has. */
bool page__search(struct page *page, const char *pattern, int direction);
