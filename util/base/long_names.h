// SPDX-License-Identifier: GPL-2.0-only
/*
 * Shortens the long names of C++ and Rust for a screen. The least telling parts go first: the
 * scopes inside brackets, the deepest brackets, the outer scopes, and last the middle of what is
 * left. So "Json::OurReader::readArray(Json::OurReader::Token&)" becomes
 * "Json::OurReader::readArray(Token&)", then "OurReader::readArray(...)", then "readArray".
 */
#pragma once

#include "base/arena.h"
#include "base/strbuf.h"

/* Appends @name, not escaped, in at most @width columns. A @width of 0 sets no limit. */
void name__add_shortened(struct strbuf *out, const char *name, size_t width);

/* The same as a text, which is @name itself if that fits. */
const char *name__shortened(const char *name, size_t width, struct arena *arena);

/* Like that, but it drops only scopes and brackets, and so may stay wider than @width. */
const char *name__abridged(const char *name, size_t width, struct arena *arena);

/* The width for a name at the end of the last line of @text, on a screen @width wide. */
size_t line__room(const struct strbuf *text, size_t width);

/*
 * Returns the length of the piece at @at, which is 1 except for an operator's name and the like.
 * Only a piece of length 1 can be a bracket: "operator<<" opens no template.
 */
size_t name__token_length(const char *at);
