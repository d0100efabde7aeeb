// SPDX-License-Identifier: GPL-2.0-only
/* What each key does. The help page is made from the same table. */
#include <curses.h>

#include "ui/browser/browser.h"
#include "ui/browser/code.h"

#define CONTROL(letter) ((letter)&0x1f)

enum {
	SCROLL_STEP = 16,

	DELETE = 127,
};

static void move_by(struct page *page, size_t distance, int direction)
{
	page__go(page,
		 direction > 0 ? page->cursor + distance
			       : page->cursor - MIN(page->cursor, distance),
		 direction);
}

static void step(struct browser *browser, int direction)
{
	move_by(browser->page, 1, direction);
}

static void turn_page(struct browser *browser, int direction)
{
	struct page *page = browser->page;
	size_t distance = MAX(browser__height() - 1, 1);

	page->top = direction > 0 ? page->top + distance : page->top - MIN(page->top, distance);
	move_by(page, distance, direction);
}

static void go_to_end(struct browser *browser, int direction)
{
	move_by(browser->page, browser->page->lines.count, direction);
}

static void next_section(struct browser *browser, int direction)
{
	struct page *page = browser->page;
	size_t count = page->lines.count, index = page->cursor;

	/* Backwards, the first start that is met is that of the cursor's own section. */
	for (int starts = direction > 0 ? 1 : 2; count && starts;) {
		index = (index + count + (size_t)direction) % count;
		starts -= !index || page->lines.items[index].kind == LINE_BLANK;
	}
	page->top = index;
	page__go(page, index, 1);
}

static void next_of_note(struct browser *browser, int direction)
{
	struct page *page = browser->page;
	size_t hot = line__is_instruction(page__row(page))
			     ? page__next_hot(page, page->cursor, direction)
			     : NO_LINE;

	if (hot == NO_LINE)
		next_section(browser, direction);
	else
		browser__reveal(browser, hot);
}

static void enter(struct browser *browser, int direction UNUSED)
{
	const struct line *line = page__row(browser->page);
	size_t target = page__jump_target(browser->page);

	if (target != NO_LINE)
		browser__reveal(browser, target);
	else if (line && line->fold == FOLD_OPEN)
		page__fold(browser->page);
	else
		browser__open(browser);
}

static void annotate(struct browser *browser, int direction UNUSED)
{
	browser__annotate(browser);
}

static void sideways(struct browser *browser, int direction)
{
	struct page *page = browser->page;

	if (direction > 0)
		page->scroll += page->overflows ? SCROLL_STEP : 0;
	else if (page->scroll)
		page->scroll -= SCROLL_STEP;
	else if (!page__fold(page) && page->below)
		browser__pop(browser);
}

static void quit(struct browser *browser, int direction UNUSED)
{
	browser->is_done = true;
}

static void go_back(struct browser *browser, int direction UNUSED)
{
	if (browser->page == browser->home)
		browser->is_done = true;
	else
		browser__pop(browser);
}

/* Steps through the fields, and the section's own order between the last and the first. */
static void sort(struct browser *browser, int direction)
{
	const struct line *line = page__row(browser->page);

	if (!line || line__is_instruction(line)) {
		browser__say(browser, "These lines keep their order");
		return;
	}

	struct block *block = line->block;
	size_t choices = block->field_count + 1;
	size_t choice = block->sorted_by ? (size_t)(block->sorted_by - block->fields) + 1 : 0;

	choice = (choice + choices + (size_t)direction) % choices;
	block->sorted_by = choice ? &block->fields[choice - 1] : NULL;
	block->is_reversed = !direction && !block->is_reversed;
	page__refill(browser->page);
	if (block->sorted_by)
		browser__say(browser, "Sorted by %s%s", block->sorted_by->heading,
			     block->is_reversed ? ", in reverse" : "");
	else
		browser__say(browser, "In the report's own order; < and > choose a column");
}

static void reverse(struct browser *browser, int direction UNUSED)
{
	sort(browser, 0);
}

static void source_or_sort(struct browser *browser, int direction)
{
	struct page *page = browser->page;
	const struct line *line = page__row(page);

	if (!line__is_instruction(line)) {
		sort(browser, direction);
		return;
	}

	u64 address = section__cell(line->block->section, "address", line->row).number;
	size_t y = page->cursor - page->top;

	line->block->hides_source = !line->block->hides_source;
	page__refill(page);
	page__go(page, page__find_instruction(page, address), 1);
	page->top = page->cursor - MIN(page->cursor, y);
}

static void search_again(struct browser *browser, int direction)
{
	if (!browser->pattern.length)
		browser__say(browser, "Nothing to search for; press /");
	else if (page__search(browser->page, browser->pattern.bytes, direction))
		browser__reveal(browser, browser->page->cursor);
	else
		browser__say(browser, "Not found: %s", browser->pattern.bytes);
}

static void erase_character(struct strbuf *text)
{
	size_t length = text->length;

	while (length && (text->bytes[--length] & 0xc0) == 0x80)
		continue;
	strbuf__truncate(text, length);
}

/* Returns false if the user thinks better of it. */
static bool prompt(struct browser *browser, const char *question, struct strbuf *text)
{
	for (;;) {
		browser__say(browser, "%s: %s_", question, strbuf__text(text));
		browser__draw(browser);
		strbuf__truncate(&browser->message, 0);

		int key = terminal__key();

		if (key == '\n' || key == KEY_ESCAPE || key == KEY_HANGUP)
			return key == '\n';
		if (key == KEY_BACKSPACE || key == DELETE || key == '\b')
			erase_character(text);
		else if (key >= ' ' && key <= UINT8_MAX)
			strbuf__repeat(text, (char)key, 1);
	}
}

static void search(struct browser *browser, int direction)
{
	AUTO_STRBUF typed = { 0 };

	if (!prompt(browser, "Search", &typed))
		return;
	if (typed.length) {
		strbuf__truncate(&browser->pattern, 0);
		strbuf__puts(&browser->pattern, typed.bytes);
	}
	search_again(browser, direction);
}

static void close_to_top_row(struct page *page)
{
	while (page__fold(page))
		continue;
}

static void filter_rows(struct browser *browser, int direction UNUSED)
{
	struct page *page = browser->page;
	AUTO_STRBUF typed = { 0 };
	size_t matches = 0;

	if (!page__row(page) || !prompt(browser, "Show only rows with", &typed))
		return;
	close_to_top_row(page);

	struct block *block = page__row(page)->block;

	for (size_t row = 0; row < block->section->row_count; row++)
		matches += block__row_matches(block, row, strbuf__text(&typed));
	if (typed.length && !matches) {
		browser__say(browser, "No row has %s", typed.bytes);
		return;
	}
	block->filter = typed.length ? arena__strdup(&page->arena, typed.bytes) : NULL;
	page__refill(page);
	if (typed.length)
		browser__say(browser, "%zu of %zu rows have %s; f and Enter shows all", matches,
			     block->section->row_count, typed.bytes);
}

static void switch_tree(struct browser *browser, int direction UNUSED)
{
	struct page *page = browser->page;

	if (!page__row(page))
		return;

	/* The row that has the trees is the one above their title. */
	size_t title = page->cursor + (page__row(page)->fold == FOLD_OPEN);

	while (title && page->lines.items[title].depth &&
	       page->lines.items[title].kind != LINE_TITLE)
		title--;
	if (!page->lines.items[title].block->section->is_alternative) {
		browser__say(browser, "Open a function's row first, to see its callers or callees");
		return;
	}
	page->cursor = title - 1;
	page__fold(page);
	browser->tree_choice = !browser->tree_choice;
	browser__open(browser);
}

static void fold_libraries(struct browser *browser, int direction UNUSED)
{
	if (!browser->view->fold) {
		browser__say(
			browser,
			"Libraries fold in a report with stacks; a comparison has that as a table");
		return;
	}
	browser->folds_libraries = !browser->folds_libraries;
	browser__start(browser);
}

static void show_in_full(struct browser *browser, int direction UNUSED)
{
	browser__show_in_full(browser);
}

static void repaint(struct browser *browser UNUSED, int direction UNUSED)
{
	clearok(curscr, true);
}

static void help(struct browser *browser, int direction);

/* clang-format off */
static const struct binding {
	const char *names, *help;
	void (*act)(struct browser *browser, int direction);
	int forwards[3], backwards[3];
} bindings[] = {
	{ "Up Down k j", "move by a row", step, { KEY_DOWN, 'j' }, { KEY_UP, 'k' } },
	{ "PgUp PgDn Space", "move by a screen", turn_page, { KEY_NPAGE, ' ' }, { KEY_PPAGE } },
	{ "Home End g G", "go to the first or last row", go_to_end, { KEY_END, 'G' }, { KEY_HOME, 'g' } },
	{ "Left Right", "scroll; at the edge, Left closes a row or goes back", sideways, { KEY_RIGHT }, { KEY_LEFT } },
	{ "Enter", "open or close the row, or follow the jump", enter, { '\n' }, { 0 } },
	{ "a", "annotate the row's code", annotate, { 'a' }, { 0 } },
	{ "v", "show the row's names in full", show_in_full, { 'v' }, { 0 } },
	{ "c", "switch an open row between its callees and its callers", switch_tree, { 'c' }, { 0 } },
	{ "l", "fold library and start-up code into its callers, or unfold it", fold_libraries, { 'l' }, { 0 } },
	{ "f", "show only the rows that have a text", filter_rows, { 'f' }, { 0 } },
	{ "Tab Shift-Tab", "go to the next hottest instruction, or else section", next_of_note, { '\t' }, { KEY_BTAB } },
	{ "[ ]", "go to the previous or next section", next_section, { ']' }, { '[' } },
	{ "/", "search", search, { '/' }, { 0 } },
	{ "n N", "search on, forwards or backwards", search_again, { 'n' }, { 'N' } },
	{ "s", "in code, show or hide the source; elsewhere, as >", source_or_sort, { 's' }, { 0 } },
	{ "< >", "sort by the previous or next column", sort, { '>' }, { '<' } },
	{ "r", "reverse the sort", reverse, { 'r' }, { 0 } },
	{ "Ctrl-L", "repaint the screen", repaint, { CONTROL('L') }, { 0 } },
	{ "h ? F1", "show this help", help, { 'h', '?', KEY_F(1) }, { 0 } },
	{ "q Esc", "go back, or quit from the first page", go_back, { 'q', KEY_ESCAPE }, { 0 } },
	{ "Q", "quit", quit, { 'Q', KEY_HANGUP }, { 0 } },
};

static const struct column binding_columns[] = {
	{ "keys", "Key", CELL_TEXT, ROLE_LABEL, offsetof(struct binding, names), -1, "what to press" },
	{ "help", "Action", CELL_TEXT, ROLE_LABEL, offsetof(struct binding, help), -1, "what it does" },
};

static const struct column legend_columns[] = {
	{ "heading", "Column", CELL_TEXT, ROLE_LABEL, offsetof(struct column, heading), -1, "its heading" },
	{ "help", "Meaning", CELL_TEXT, ROLE_LABEL, offsetof(struct column, help), -1, "what it holds" },
};
/* clang-format on */

static void add_legend(const struct section *section, struct view *view)
{
	struct column *shown = arena__new(&view->arena, struct column, section->column_count);
	size_t count = 0;

	for (size_t i = 0; i < section->column_count; i++) {
		if (section->columns[i].heading)
			shown[count++] = section->columns[i];
	}
	view__add(view, &(struct section){ .name = "columns",
					   SECTION_COLUMNS(legend_columns),
					   SECTION_ROWS(shown, count) });
}

static void help(struct browser *browser, int direction UNUSED)
{
	const struct page *page = browser->page;
	AUTO_VIEW view = { 0 };

	if (page->lines.count)
		add_legend(page->lines.items[page->cursor].block->section, &view);
	view__add(&view, &(struct section){ .name = "keys",
					    SECTION_COLUMNS(binding_columns),
					    SECTION_ROWS(bindings, ARRAY_SIZE(bindings)) });
	browser__push(browser, &view, "help");
}

void browser__press(struct browser *browser, int key)
{
	if (!key || key == KEY_RESIZE)
		return;
	strbuf__truncate(&browser->message, 0);
	for (const struct binding *binding = bindings; binding < bindings + ARRAY_SIZE(bindings);
	     binding++) {
		for (size_t i = 0; i < ARRAY_SIZE(binding->forwards); i++) {
			if (key == binding->forwards[i] || key == binding->backwards[i])
				binding->act(browser, key == binding->forwards[i] ? 1 : -1);
		}
	}
}
