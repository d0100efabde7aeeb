// SPDX-License-Identifier: GPL-2.0-only
/* Implements the terminal browser. It keeps a stack of pages, and shows the top one. */
#pragma once

#include "ui/browser/page.h"
#include "ui/browser/terminal.h"

struct browser {
	const struct view *view;
	struct terminal terminal;
	struct page *page;
	const struct page *home; /* where browsing began, if that is still on the stack */
	struct strbuf pattern;	 /* last searched for */
	struct strbuf message;	 /* in the status line until the next key; not yet escaped */
	bool message_is_error;
	bool message_is_notice; /* if it is too long, it loses its start, which has a path */
	size_t tree_choice;	/* which of a row's alternative trees it opens into: 0 or 1 */
	bool folds_libraries;
	bool is_done;
};

void browser__say(struct browser *browser, const char *format, ...) PRINTF(2, 3);

/* Pushes a page that shows and owns @detail. The caller must have escaped @label. */
void browser__push(struct browser *browser, struct view *detail, const char *label);
void browser__pop(struct browser *browser);

/* These act on the cursor's row. */
void browser__open(struct browser *browser);
void browser__annotate(struct browser *browser);
void browser__show_in_full(struct browser *browser);

/* Replaces all pages by the first one of the view, with libraries folded or not. */
void browser__start(struct browser *browser);

/* Moves the cursor to line @index, and that to the middle of the screen unless it is in sight. */
void browser__reveal(struct browser *browser, size_t index);

void browser__press(struct browser *browser, int key);
void browser__draw(struct browser *browser);

/* The number of a page's lines that fit on the screen; at least one. */
size_t browser__height(void);
