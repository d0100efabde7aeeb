// SPDX-License-Identifier: GPL-2.0-only
/*
 * Converts a view to the JSON that the HTML page's script draws. Large views are cut down, so that
 * a web browser opens the page quickly.
 */
#pragma once

#include <jansson.h>

#include "base/text.h"
#include "ui/html/address_mask.h"
#include "ui/view.h"

/*
 * Sets "sections", and the "layouts" and annotated "functions" that they refer to by index. It sets
 * "folded" sections if the view has them, and "shortNames", which pairs long names with short ones.
 */
MUST_CHECK struct error *html__add_tables(json_t *page, const struct view *view,
					  struct address_mask *mask);

/*
 * The merged stacks. Each of its "frames" is [parent, name, weight, samples], after its parent, and
 * then with a baseline that one's part of the weight, and whether the change is significant. Each
 * of its "names" is [name, kind], followed by ever shorter forms of it.
 */
json_t *html__flame(const struct stacks *stacks, struct address_mask *mask);

/*
 * The view's lanes, or null. Each has its "spans" as five numbers apiece: start and end in
 * nanoseconds, the state, and the positions in "texts" of what it waited for and of the holder.
 * Where there are too many, a lane keeps the chief state of each short stretch of time.
 */
json_t *html__timeline(const struct view *view, struct address_mask *mask);

/* As the terminal would show it, so that it is UTF-8 and can't reorder a line. NULL is null. */
static inline json_t *html__text(const char *text)
{
	AUTO_STRBUF escaped = { 0 };

	if (!text)
		return json_null();
	text__add(&escaped, text);
	return must_allocate(json_string(strbuf__text(&escaped)));
}

/* The same, for text that may have a kernel address in it. */
static inline json_t *html__masked(struct address_mask *mask, const char *text)
{
	AUTO_STRBUF masked = { 0 };

	if (!text)
		return json_null();
	address_mask__add(mask, &masked, text);
	return html__text(strbuf__text(&masked));
}

/* Jansson's integers are signed, and a script's numbers are doubles anyway. */
static inline json_t *html__number(u64 number)
{
	return must_allocate(number > INT64_MAX ? json_real((double)number)
						: json_integer((json_int_t)number));
}
