// SPDX-License-Identifier: GPL-2.0-only
/*
 * Draws on the screen and reads the keyboard, with curses. Only one terminal may be open at a time.
 * Its settings are restored however the program ends or is stopped.
 */
#pragma once

#include <stdio.h>

#include "base/error.h"

enum style {
	STYLE_PLAIN,
	STYLE_FAINT,
	STYLE_HEADING,
	STYLE_SORTED,
	STYLE_SOURCE,
	STYLE_WARM,
	STYLE_HOT,
	STYLE_BAR,
	STYLE_CURSOR,
	STYLE_ERROR,
	STYLE_COUNT,
};

/* Each fills one column. */
enum glyph {
	GLYPH_UP,
	GLYPH_DOWN,
	GLYPH_TOP_CORNER,
	GLYPH_BOTTOM_CORNER,
	GLYPH_VERTICAL,
	GLYPH_HORIZONTAL,
	GLYPH_ARROWHEAD,
	GLYPH_ELLIPSIS,
};

enum {
	KEY_ESCAPE = 27,
	KEY_HANGUP = -1, /* there will be no more keys */
};

struct terminal {
	struct screen *screen;
	FILE *keyboard;
	bool is_utf8, has_colours;
};

/* Where the next text goes. What falls left or right of the screen is dropped. */
struct pen {
	const struct terminal *terminal;
	int y, x;
	enum style forced; /* unless plain, it overrides every other */
	bool overflowed;   /* text was dropped on the right */
};

MUST_CHECK struct error *terminal__open(struct terminal *terminal);
void terminal__exit(struct terminal *terminal);

/* Shows what was drawn, and waits for a byte or one of curses' KEY_*. An unknown key is 0. */
int terminal__key(void);

const char *terminal__glyph(const struct terminal *terminal, enum glyph glyph);

/* @text is escaped already. */
void pen__write(struct pen *pen, enum style style, const char *text);
void pen__skip_to(struct pen *pen, int x);
