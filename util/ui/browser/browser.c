// SPDX-License-Identifier: GPL-2.0-only
#include "ui/browser/browser.h"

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
	browser__reveal(browser, page__next_hot(page, NO_LINE, 1));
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

/* A reference to a function's first instruction means the function, which opens at its hottest. */
static void go_to_code(struct browser *browser, u64 address)
{
	const struct page *page = browser->page;
	size_t index = page__find_instruction(page, address);

	if (index != NO_LINE &&
	    (page->lines.items[index].row || !line__is_instruction(page__row(page))))
		browser__reveal(browser, index);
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
		go_to_code(browser, code.address);
	}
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
	} else if (section->shape == SHAPE_TREE ||
		   (count == 1 && shown->shape == SHAPE_TREE && !shown->title)) {
		page__unfold(page, page__adopt(page, &detail));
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
	GUARD(browser__exit) struct browser browser = { .view = view, .page = page__new() };

	TRY(terminal__open(&browser.terminal));
	text__add(&browser.page->title, view->title ?: "perfline");
	page__show(browser.page, view);
	if (has_sole_row(view))
		browser__open(&browser);
	browser.home = browser.page;
	while (!browser.is_done) {
		browser__draw(&browser);
		browser__press(&browser, terminal__key());
	}
	return NULL;
}
