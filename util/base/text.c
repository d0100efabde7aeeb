// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#include "base/str.h"

enum {
	ESCAPE_WIDTH = 4, /* of "\xNN" */
	UNSAFE = -1,
};

/*
 * The characters that don't fill one column, in ascending order. wcwidth() knows more of them, but
 * would make the output depend on the locale.
 */
static const struct {
	u32 first, last;
	int width;
} ranges[] = {
	{ 0x0000, 0x001f, UNSAFE },	  /* C0 controls */
	{ 0x007f, 0x009f, UNSAFE },	  /* DEL, C1 controls */
	{ 0x0300, 0x036f, 0 },		  /* combining accents */
	{ 0x061c, 0x061c, UNSAFE },	  /* Arabic letter mark */
	{ 0x1100, 0x115f, 2 },		  /* Hangul jamo */
	{ 0x200b, 0x200d, 0 },		  /* zero-width space and joiners */
	{ 0x200e, 0x200f, UNSAFE },	  /* direction marks */
	{ 0x2028, 0x202e, UNSAFE },	  /* line separators, direction overrides */
	{ 0x2066, 0x2069, UNSAFE },	  /* direction isolates */
	{ 0x20d0, 0x20ff, 0 },		  /* combining marks for symbols */
	{ 0x2e80, 0xa4cf, 2 },		  /* CJK, kana, Yi */
	{ 0xac00, 0xd7a3, 2 },		  /* Hangul */
	{ 0xd800, 0xdfff, UNSAFE },	  /* surrogates */
	{ 0xf900, 0xfaff, 2 },		  /* CJK compatibility */
	{ 0xfe00, 0xfe0f, 0 },		  /* variation selectors */
	{ 0xff01, 0xff60, 2 },		  /* full-width forms */
	{ 0x1f300, 0x1faff, 2 },	  /* emoji */
	{ 0x20000, 0x3fffd, 2 },	  /* CJK extensions */
	{ 0x110000, UINT32_MAX, UNSAFE }, /* beyond Unicode */
};

static int code_width(u32 code)
{
	size_t i = 0;

	while (code > ranges[i].last)
		i++;
	return code >= ranges[i].first ? ranges[i].width : 1;
}

/* Returns the width of the character at @text and sets its @size, or returns UNSAFE. */
static int measure_character(const u8 *text, size_t *size)
{
	static const u32 smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };

	if (*text < 0xc0 || *text >= 0xf8)
		return UNSAFE;
	*size = 2 + (*text >= 0xe0) + (*text >= 0xf0);

	u32 code = *text & (0x7fU >> *size);

	for (size_t i = 1; i < *size; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return UNSAFE;
		code = code << 6 | (text[i] & 0x3f);
	}
	return code < smallest[*size] ? UNSAFE : code_width(code);
}

static size_t plain_prefix(const char *text)
{
	size_t length = 0;

	while (text[length] >= ' ' && text[length] <= '~')
		length++;
	return length;
}

/* Takes as much of @text as fits in @limit columns, and returns its width. @out may be NULL. */
static size_t take(struct strbuf *out, const char *text, size_t limit)
{
	size_t filled = 0;

	while (*text) {
		size_t size = plain_prefix(text);
		size_t width = size = MIN(size, limit - filled);
		bool escaped = false;

		if (!size) {
			int columns = measure_character((const u8 *)text, &size);

			escaped = columns == UNSAFE;
			width = escaped ? ESCAPE_WIDTH : (size_t)columns;
			size = escaped ? 1 : size;
		}
		if (width > limit - filled)
			break;
		if (out && escaped)
			strbuf__printf(out, "\\x%02x", (u8)*text);
		else if (out)
			strbuf__add(out, text, size);
		filled += width;
		text += size;
	}
	return filled;
}

static void add_aligned(struct strbuf *out, const char *text, int width, size_t limit)
{
	size_t filled = take(NULL, text, limit);
	size_t padding = MAX((size_t)abs(width), filled) - filled;

	strbuf__repeat(out, ' ', width > 0 ? padding : 0);
	take(out, text, limit);
	strbuf__repeat(out, ' ', width < 0 ? padding : 0);
}

void text__add(struct strbuf *out, const char *text)
{
	take(out, text, SIZE_MAX);
}

void text__add_padded(struct strbuf *out, const char *text, int width)
{
	add_aligned(out, text, width, SIZE_MAX);
}

void text__add_fitted(struct strbuf *out, const char *text, int width)
{
	add_aligned(out, text, width, (size_t)abs(width));
}

void text__add_source(struct strbuf *out, const char *text, size_t tab_width)
{
	const char *end = text;
	size_t column = 0;

	str__for_each_piece(piece, text, "\t\f") {
		column += take(out, piece, SIZE_MAX);
		end += strlen(piece);
		if (*end++ == '\t') {
			strbuf__repeat(out, ' ', tab_width - column % tab_width);
			column += tab_width - column % tab_width;
		}
	}
}

size_t text__width(const char *text)
{
	return take(NULL, text, SIZE_MAX);
}
