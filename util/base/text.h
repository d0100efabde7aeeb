// SPDX-License-Identifier: GPL-2.0-only
/*
 * Escapes untrusted text, such as a name from a recording, so that it is safe to print. Control
 * characters, characters that reorder a line, and bytes that are not UTF-8 become "\xNN".
 * Everything else is kept.
 */
#pragma once

#include "base/strbuf.h"

/* Appends @text, escaped. */
void text__add(struct strbuf *out, const char *text);

/* The same, padded with spaces to @width columns: on the left, or on the right if negative. */
void text__add_padded(struct strbuf *out, const char *text, int width);

/* The same, but cut where it would pass that width. */
void text__add_fitted(struct strbuf *out, const char *text, int width);

/* The same for a line of source, whose tabs become spaces and whose form feeds are dropped. */
void text__add_source(struct strbuf *out, const char *text, size_t tab_width);

/* The columns that text__add() would fill on a terminal. */
size_t text__width(const char *text);
