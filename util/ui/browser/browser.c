// SPDX-License-Identifier: GPL-2.0-only
#include "ui/browser/browser.h"

#include <curses.h>

#include "base/text.h"
#include "ui/browser/code.h"
#include "ui/outlets.h"

void browser__say(struct browser *browser, const char *format, ...)
{
	va_list values;

	strbuf__truncate(&browser->message, 0);
	browser->message_is_error = browser->message_is_notice = false;
	va_start(values, format);
	strbuf__vprintf(&browser->message, format, values);
	va_end(values);
}

/* Shows and frees @error, if there is one. */
static bool failed(struct browser *browser, struct error *error)
{
	if (!error)
		return false;
	browser__say(browser, "%s", error->message);
	browser->message_is_error = true;
	error__free(error);
	return true;
}

void browser__reveal(struct browser *browser, size_t index)
{
	struct page *page = browser->page;
	size_t height = browser__height();

	if (index == NO_LINE)
		return;
	page->cursor = index;
	if (index - page->top >= height)
		page->top = index - MIN(index, height / 2);
}

static void say_notice(struct browser *browser, const struct view *view)
{
	vector__for_each(section, &view->sections) {
		if (!section->is_notice || !section->row_count)
			continue;
		browser__say(browser, "%s", *(const char *const *)section__row(section, 0));
		browser->message_is_notice = true;
	}
}

void browser__push(struct browser *browser, struct view *detail, const char *label)
{
	struct page *page = page__new();

	say_notice(browser, detail);
	page->below = browser->page;
	strbuf__printf(&page->title, "%s > %s", strbuf__text(&page->below->title), label);
	page__show(page, page__adopt(page, detail));
	browser->page = page;

	size_t focus = page__find_focus(page);

	browser__reveal(browser, focus == NO_LINE ? page__next_hot(page, NO_LINE, 1) : focus);
}

void browser__pop(struct browser *browser)
{
	struct page *page = browser->page;

	browser->page = page->below;
	if (browser->home == page)
		browser->home = page->below;
	page__free(page);
}

static void push_for_row(struct browser *browser, const struct line *line, struct view *detail)
{
	AUTO_STRBUF label = { 0 };

	block__add_label(line->block, line->row, &label);
	browser__push(browser, detail, strbuf__text(&label));
}

static bool find_code(const struct browser *browser, const struct line *line, struct code_ref *code)
{
	const struct section *section = line->block->section;

	return browser->view->annotate && section->code &&
	       section->code(section->context, section__row(section, line->row), code);
}

void browser__annotate(struct browser *browser)
{
	const struct view *view = browser->view;
	const struct line *line = page__row(browser->page);
	AUTO_VIEW detail = { 0 };
	struct code_ref code;

	if (!line || !find_code(browser, line, &code)) {
		browser__say(browser, "This row has no code to annotate");
	} else if (!failed(browser, view->annotate(view->annotator, code, &detail))) {
		push_for_row(browser, line, &detail);
	}
}

typedef VECTOR(const char *) text_lines;

static void add_wrapped(text_lines *lines, const char *text, struct arena *arena)
{
	const size_t margin = 6, width = MAX((size_t)COLS, 2 * margin) - margin;

	do {
		size_t length = strnlen(text, width);

		while ((text[length] & 0xc0) == 0x80)
			length++;
		vector__push(lines, arena__printf(arena, "  %.*s", (int)length, text));
		text += length;
	} while (*text);
}

void browser__show_in_full(struct browser *browser)
{
	const struct line *line = page__row(browser->page);
	AUTO_FREE text_lines lines = { 0 };
	AUTO_VIEW full = { 0 };
	AUTO_STRBUF text = { 0 };

	for (size_t i = 0; line && i < line->block->section->column_count; i++) {
		const struct column *column = &line->block->section->columns[i];
		struct cell cell = section__cell(line->block->section, column->name, line->row);

		if (cell.absent || cell.type != CELL_TEXT)
			continue;
		vector__push(&lines, column->name);
		add_wrapped(&lines, cell__show(cell, &text), &full.arena);
	}
	if (!lines.count)
		return;
	view__add_prose(&full, "texts", NULL, lines.items, lines.count);
	browser__push(browser, &full, "in full");
}

void browser__open(struct browser *browser)
{
	struct page *page = browser->page;
	struct line *line = page__row(page);
	AUTO_VIEW detail = { 0 };
	struct code_ref code;

	if (!line)
		return;

	const struct section *section = line->block->section, *shown;

	if (section->open &&
	    failed(browser,
		   section->open(section->context, section__row(section, line->row), &detail)))
		return;

	size_t count = view__count_shown(&detail, &shown);

	if (!count) {
		line->fold = FOLD_LEAF;
		if (find_code(browser, line, &code))
			browser__annotate(browser);
		else
			browser__say(browser, "There is nothing behind this row");
	} else if (section->shape == SHAPE_TREE || shown->is_alternative ||
		   (count == 1 && shown->shape == SHAPE_TREE && !shown->title)) {
		page__unfold(page, page__adopt(page, &detail), browser->tree_choice);
	} else {
		push_for_row(browser, line, &detail);
	}
}

/* A choice of one is no choice. */
static bool has_sole_row(const struct view *view)
{
	const struct section *shown;

	return view__count_shown(view, &shown) == 1 && shown->row_count == 1 && shown->open;
}

void browser__start(struct browser *browser)
{
	const struct view *view = browser->view;

	while (browser->page)
		browser__pop(browser);
	browser->page = page__new();
	text__add(&browser->page->title, view->title ?: "perfline");
	if (browser->folds_libraries) {
		struct view folded = { 0 };

		view->fold(view->folder, &folded);
		view = page__adopt(browser->page, &folded);
		strbuf__puts(&browser->page->title, " (libraries folded)");
	}
	page__show(browser->page, view);
	if (has_sole_row(view))
		browser__open(browser);
	browser->home = browser->page;
}

static void browser__exit(struct browser *browser)
{
	terminal__exit(&browser->terminal);
	while (browser->page)
		browser__pop(browser);
	strbuf__exit(&browser->pattern);
	strbuf__exit(&browser->message);
}

struct error *view__browse(const struct view *view)
{
	GUARD(browser__exit) struct browser browser = { .view = view };

	TRY(terminal__open(&browser.terminal));
	browser__start(&browser);
	while (!browser.is_done) {
		browser__draw(&browser);
		browser__press(&browser, terminal__key());
	}
	return NULL;
}
