// SPDX-License-Identifier: GPL-2.0-only
/* The screen: a title bar, the lines of the top page that are in sight, and a status line. */
#include <curses.h>
#include <limits.h>
#include <string.h>

#include "base/long_names.h"
#include "base/text.h"
#include "ui/browser/browser.h"
#include "ui/browser/code.h"

enum {
	BARS = 2,
	GAP = 2,
	INDENT = 2,
	MARK_WIDTH = 2,
	ARROW_WIDTH = 4,
	NARROWEST_NAME = 10,
	LINE_BYTES = 64,
	WORD_BYTES = 8,
};

static const double warm_percent = 0.5, hot_percent = 5;

struct painter {
	struct page *page;
	int gap;
	size_t index;  /* of the line being drawn */
	size_t target; /* of the cursor's jump, or NO_LINE */
	struct pen pen;
	struct strbuf text, fitted, name;
};

size_t browser__height(void)
{
	return (size_t)MAX(LINES - BARS, 1);
}

static enum style heat_style(double percent)
{
	return percent >= hot_percent	 ? STYLE_HOT
	       : percent >= warm_percent ? STYLE_WARM
					 : STYLE_PLAIN;
}

static void put_glyph(struct painter *painter, enum glyph glyph)
{
	pen__write(&painter->pen, STYLE_HEADING, terminal__glyph(painter->pen.terminal, glyph));
}

static const char *escaped(struct painter *painter, const char *text)
{
	return cell__show((struct cell){ .type = CELL_TEXT, .text = text }, &painter->text);
}

/* The arrow of the cursor's jump, and then which way this line's own jump goes. */
static void draw_arrow(struct painter *painter, const struct line *line)
{
	size_t from = painter->page->cursor, to = painter->target, index = painter->index;
	const struct section *section = line->block->section;
	int x = painter->pen.x;

	if (line->kind == LINE_HEADINGS) {
		pen__skip_to(&painter->pen, x + ARROW_WIDTH);
		return;
	}
	if (to != NO_LINE && (index == from || index == to)) {
		put_glyph(painter, index == MIN(from, to) ? GLYPH_TOP_CORNER : GLYPH_BOTTOM_CORNER);
		put_glyph(painter, index == to ? GLYPH_ARROWHEAD : GLYPH_HORIZONTAL);
	} else if (to != NO_LINE && index > MIN(from, to) && index < MAX(from, to)) {
		put_glyph(painter, GLYPH_VERTICAL);
	}
	pen__skip_to(&painter->pen, x + 2);

	struct cell target = section__cell(section, "target", line->row);

	if (line->kind == LINE_ROW && !target.absent)
		put_glyph(painter,
			  target.number > section__cell(section, "address", line->row).number
				  ? GLYPH_DOWN
				  : GLYPH_UP);
	pen__skip_to(&painter->pen, x + ARROW_WIDTH);
}

/* Once the page is scrolled, nothing is cut: that is the way to see a long cell. */
static void put_field(struct painter *painter, const struct field *field, enum style style,
		      const char *text, bool may_cut)
{
	struct pen *pen = &painter->pen;
	int width = (int)text__width(text), end = pen->x + field->width;

	if (field->column->width >= 0)
		pen__skip_to(pen, end - width);
	if (may_cut && width > field->width && !painter->page->scroll) {
		/* The number of a series is what tells its heading from the next. */
		bool is_numbered = column__has_series(field->column) &&
				   strcmp(field->heading, field->column->heading) != 0;
		const char *ending = is_numbered ? strrchr(text, ' ') + 1 : "";

		strbuf__truncate(&painter->fitted, 0);
		text__add_fitted(&painter->fitted, text, 1 + (int)strlen(ending) - field->width);
		strbuf__printf(&painter->fitted, "%s%s",
			       terminal__glyph(pen->terminal, GLYPH_ELLIPSIS), ending);
		text = strbuf__text(&painter->fitted);
		painter->page->overflows = true;
	}
	pen__write(pen, style, text);
	pen__skip_to(pen, MAX(end, pen->x) + painter->gap);
}

static bool is_last_shown(const struct block *block, const struct field *field)
{
	while (++field < block->fields + block->field_count) {
		if (!field->is_hidden)
			return false;
	}
	return true;
}

/* Returns @text, shortened to @width unless the page is scrolled. It lasts until the next call. */
static const char *shortened(struct painter *painter, const char *text, int width)
{
	strbuf__truncate(&painter->name, 0);
	name__add_shortened(&painter->name, text,
			    painter->page->scroll ? 0 : (size_t)MAX(width, NARROWEST_NAME));
	painter->page->overflows |= painter->name.length != strlen(text);
	return strbuf__text(&painter->name);
}

static void draw_cell(struct painter *painter, const struct line *line, const struct field *field)
{
	const struct block *block = line->block;
	struct cell cell = block__cell(block, field, line->row);
	bool is_listing = section__is_listing(block->section);
	bool is_last = is_last_shown(block, field);
	enum style style = STYLE_PLAIN;

	if (cell.absent || (is_listing && cell.type != CELL_TEXT && cell.type != CELL_PERCENT))
		style = STYLE_FAINT;
	else if (cell.type == CELL_PERCENT)
		style = heat_style(cell.percent);
	else if (is_listing)
		style = heat_style(section__heat(block->section, line->row));

	bool is_blank = is_listing && (cell.absent || (cell.type == CELL_PERCENT && !cell.percent));

	const char *text = is_blank ? "" : cell__show(cell, &painter->text);

	if (!strcmp(field->column->name, "text") &&
	    !section__cell(block->section, "cause_of", line->row).absent) {
		strbuf__puts(&painter->text, "  <- likely cause");
		text = painter->text.bytes;
		is_last = true;
	}
	if (column__has_names(field->column) &&
	    (field->column->role == ROLE_NAME || strchr(text, ':')))
		text = shortened(painter, text, is_last ? COLS - painter->pen.x : field->width);
	put_field(painter, field, style, text, cell.type == CELL_TEXT && !is_last);
}

static void draw_source(struct painter *painter, const struct line *line)
{
	const struct section *section = line->block->section;
	const char *source = section__cell(section, "source", line->row).text;
	struct cell file = section__cell(section, "file", line->row);

	if (!file.absent) {
		AUTO_FREE char *place = xasprintf("%s:%" PRIu64 "  ", basename(file.text),
						  section__cell(section, "line", line->row).number);

		pen__write(&painter->pen, STYLE_FAINT, escaped(painter, place));
	}
	pen__write(&painter->pen, STYLE_SOURCE, escaped(painter, source + strspn(source, " \t")));
}

static void draw_origin(struct painter *painter, const struct line *line)
{
	const struct section *section = line->block->section;
	struct cell function = section__cell(section, "function", line->row);
	struct cell file = section__cell(section, "file", line->row);
	AUTO_FREE char *origin =
		file.absent
			? xstrdup("No line information; build with -g, or install the debug package")
			: xasprintf("%s in %s", function.absent ? "?" : function.text,
				    basename(file.text));

	pen__write(&painter->pen, STYLE_SOURCE, escaped(painter, origin));
}

static void draw_columns(struct painter *painter, const struct line *line)
{
	const struct block *block = line->block;

	for (size_t i = 0; i < block->field_count; i++) {
		const struct field *field = &block->fields[i];
		bool is_code =
			block->section->shape == SHAPE_CODE && !strcmp(field->column->name, "text");

		if (field->is_hidden)
			continue;
		if (is_code)
			draw_arrow(painter, line);
		if (line->kind == LINE_HEADINGS) {
			put_field(painter, field,
				  field == block->sorted_by ? STYLE_SORTED : STYLE_HEADING,
				  escaped(painter, field->heading), true);
		} else if (line->kind == LINE_ROW) {
			draw_cell(painter, line, field);
		} else if (is_code) {
			draw_source(painter, line);
			return;
		} else {
			put_field(painter, field, STYLE_PLAIN, "", false);
		}
	}
}

static void draw_title(struct painter *painter, const struct line *line)
{
	pen__write(&painter->pen, STYLE_HEADING, escaped(painter, line->block->section->title));
	if (line->block->section->is_alternative)
		pen__write(&painter->pen, STYLE_FAINT, "  (c switches)");
}

static void draw_series(struct painter *painter, const struct line *line)
{
	const struct section *section = line->block->section;

	strbuf__truncate(&painter->text, 0);
	for (size_t i = 0; i < section->series_count; i++) {
		strbuf__printf(&painter->text, "%s%zu: ", i ? "   " : "", i + 1);
		text__add(&painter->text, section->series[i]);
	}
	pen__write(&painter->pen, STYLE_FAINT, strbuf__text(&painter->text));
}

static bool touches(const struct section *section, size_t row, u64 byte)
{
	struct cell offset = section__cell(section, "offset", row),
		    size = section__cell(section, "size", row);

	return !offset.absent && byte - offset.number < (size.absent ? 1 : MAX(size.number, 1));
}

/* Each byte that is used is a '#', or a '@' if by the cursor's row. */
static void draw_strip(struct painter *painter, const struct line *line)
{
	const struct section *section = line->block->section;
	const struct line *chosen = page__row(painter->page);

	for (u64 byte = 0; byte < LINE_BYTES; byte++) {
		bool is_used = false;

		for (size_t row = 0; row < section->row_count && !is_used; row++)
			is_used = touches(section, row, byte);
		if (byte % WORD_BYTES == 0)
			pen__write(&painter->pen, STYLE_FAINT, "|");
		if (chosen && chosen->block == line->block && touches(section, chosen->row, byte))
			pen__write(&painter->pen, STYLE_HOT, "@");
		else
			pen__write(&painter->pen, is_used ? STYLE_WARM : STYLE_FAINT,
				   is_used ? "#" : ".");
	}
	pen__write(&painter->pen, STYLE_FAINT, "|");
}

static void draw_field(struct painter *painter, const struct line *line)
{
	const struct block *block = line->block;
	const struct field *field = &block->fields[line->row];
	int value_x = 0;

	for (size_t i = 0; i < block->field_count; i++)
		value_x = MAX(value_x, painter->pen.x + (int)text__width(block->fields[i].heading));
	pen__write(&painter->pen, STYLE_FAINT, escaped(painter, field->heading));
	pen__skip_to(&painter->pen, value_x + GAP);
	pen__write(&painter->pen, STYLE_PLAIN,
		   cell__show(block__cell(block, field, 0), &painter->text));
}

static void draw_line(struct painter *painter, int y, const struct line *line)
{
	static void (*const draw[])(struct painter *, const struct line *) = {
		[LINE_TITLE] = draw_title,    [LINE_SERIES] = draw_series,
		[LINE_STRIP] = draw_strip,    [LINE_HEADINGS] = draw_columns,
		[LINE_SOURCE] = draw_columns, [LINE_ROW] = draw_columns,
		[LINE_FIELD] = draw_field,    [LINE_ORIGIN] = draw_origin,
	};
	static const char *const marks[] = {
		[FOLD_UNKNOWN] = "+", [FOLD_LEAF] = "", [FOLD_CLOSED] = "+", [FOLD_OPEN] = "-"
	};
	struct page *page = painter->page;
	struct pen *pen = &painter->pen;
	int left = (int)line->depth * INDENT - page->scroll;

	if (!line->depth)
		block__fit(line->block, page->scroll ? INT_MAX : COLS - MARK_WIDTH);
	painter->gap = line->block->gap;
	*pen = (struct pen){ .terminal = pen->terminal,
			     .y = y,
			     .x = -page->scroll,
			     .forced =
				     painter->index == page->cursor ? STYLE_CURSOR : STYLE_PLAIN };
	pen__skip_to(pen, left);
	if (line->kind == LINE_ROW)
		pen__write(pen, STYLE_FAINT, marks[line->fold]);
	pen__skip_to(pen, left + MARK_WIDTH);
	if (draw[line->kind])
		draw[line->kind](painter, line);
	pen__skip_to(pen, COLS);
	page->overflows |= pen->overflowed;
}

/* The first line on the screen gives way to its table's headings, if they have scrolled off. */
static struct line top_line(const struct page *page)
{
	const struct line *line = &page->lines.items[page->top], *root = line;

	while (root->depth)
		root--;
	if (page->top == page->cursor || root->kind < LINE_SOURCE ||
	    root->block->section->kind != SECTION_TABLE)
		return *line;
	return (struct line){ .block = root->block, .kind = LINE_HEADINGS };
}

static void follow_cursor(struct page *page, size_t height)
{
	size_t above = page->cursor - !!page->cursor;

	while (above && page->lines.items[above].kind != LINE_BLANK &&
	       page->lines.items[above].kind < LINE_ROW)
		above--;
	page->top = MIN(page->top, above);
	page->top = MIN(page->top, page->lines.count - MIN(page->lines.count, height));
	if (page->cursor >= page->top + height)
		page->top = page->cursor - height + 1;
}

/* A title that is too long loses its start, as the end says where one is. */
static void draw_title_bar(const struct browser *browser)
{
	const char *title = strbuf__text(&browser->page->title);
	int spare = COLS - 2 - (int)text__width(title);
	struct pen pen = { .terminal = &browser->terminal,
			   .x = MIN(0, spare),
			   .forced = STYLE_BAR };

	pen__write(&pen, STYLE_BAR, " ");
	pen__write(&pen, STYLE_BAR, title);
	pen__skip_to(&pen, COLS);
	pen.x = 0;
	if (spare < 0)
		pen__write(&pen, STYLE_BAR, terminal__glyph(pen.terminal, GLYPH_ELLIPSIS));
}

static void add_hints(const struct browser *browser, struct strbuf *out)
{
	const struct line *line = page__row(browser->page);

	if (line__is_instruction(line)) {
		strbuf__puts(out, "Tab next hot  Enter follow  s source  ");
	} else if (line) {
		strbuf__puts(out, line->fold == FOLD_LEAF   ? ""
				  : line->fold == FOLD_OPEN ? "Enter close  "
							    : "Enter open  ");
		if (line->block->section->code && browser->view->annotate)
			strbuf__puts(out, "a annotate  ");
		strbuf__puts(out, line->block->filter ? "f filtered  " : "s sort  ");
	}
	strbuf__printf(out, "/ search  ? help  q %s",
		       browser->page == browser->home ? "quit" : "back");
}

static void draw_status(const struct browser *browser)
{
	const struct page *page = browser->page;
	bool is_error = browser->message.length && browser->message_is_error;
	struct pen pen = { .terminal = &browser->terminal,
			   .y = LINES - 1,
			   .forced = is_error ? STYLE_ERROR : STYLE_BAR };
	AUTO_STRBUF text = { 0 };
	AUTO_FREE char *place =
		xasprintf("%s%zu%% ", page->overflows ? "more >  " : "",
			  100 * MIN(page->top + browser__height(), page->lines.count) /
				  MAX(page->lines.count, 1));
	int place_x = COLS - (int)strlen(place);

	strbuf__puts(&text, " ");
	if (browser->message.length)
		text__add(&text, browser->message.bytes);
	else
		add_hints(browser, &text);
	if (browser->message.length && browser->message_is_notice)
		pen.x = MIN(0, COLS - 1 - (int)text__width(text.bytes));
	pen__write(&pen, STYLE_BAR, text.bytes);
	if (pen.x < place_x && page->lines.count) {
		pen__skip_to(&pen, place_x);
		pen__write(&pen, STYLE_BAR, place);
	}
	pen__skip_to(&pen, COLS);
}

void browser__draw(struct browser *browser)
{
	struct page *page = browser->page;
	struct painter painter = {
		.page = page,
		.target = page__jump_target(page),
		.pen = { .terminal = &browser->terminal, .y = 1, .x = MARK_WIDTH }
	};
	size_t height = browser__height();

	erase();
	page->overflows = false;
	follow_cursor(page, height);
	if (!page->lines.count)
		pen__write(&painter.pen, STYLE_FAINT, "There is nothing to show.");
	for (size_t i = 0; i < height && page->top + i < page->lines.count; i++) {
		painter.index = page->top + i;
		line__probe(&page->lines.items[painter.index]);

		struct line line = i ? page->lines.items[painter.index] : top_line(page);

		draw_line(&painter, (int)i + 1, &line);
	}
	draw_title_bar(browser);
	draw_status(browser);
	strbuf__exit(&painter.text);
	strbuf__exit(&painter.fitted);
	strbuf__exit(&painter.name);
}
