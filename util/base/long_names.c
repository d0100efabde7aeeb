// SPDX-License-Identifier: GPL-2.0-only
#include "base/long_names.h"

#include <ctype.h>

#include "base/str.h"
#include "base/text.h"

#define ELLIPSIS "..."
#define JOINT " in "

enum {
	ALL = 1000,
	LEAST_ROOM = 24, /* rather than have less, a line wraps */
};

/* What a shortened name keeps. */
struct name_form {
	unsigned int depth;	 /* of the brackets whose contents it shows */
	unsigned int components; /* of the path, from its end */
	bool has_empty_brackets;
};

static const struct name_form forms[] = {
	{ ALL, ALL, true }, { 2, ALL, true }, { 1, ALL, true }, { 1, 2, true },
	{ 0, ALL, true },   { 0, 2, true },   { 0, 2, false },	{ 0, 1, false },
};

size_t name__token_length(const char *at)
{
	static const char *const tokens[] = {
		"(anonymous namespace)",
		"(inlined)",
		"operator()",
		"operator<=>",
		"operator<<",
		"operator>>",
		"operator<",
		"operator>",
		"operator->",
		"->",
	};

	for (size_t i = 0; i < ARRAY_SIZE(tokens); i++)
		if (*at == *tokens[i] && str__starts_with(at, tokens[i]))
			return strlen(tokens[i]);
	return 1;
}

/* Removes the identifier that @out ends in, which has turned out to be a scope. */
static bool drop_scope(struct strbuf *out)
{
	size_t length = out->length;

	while (length && (isalnum((u8)out->bytes[length - 1]) || out->bytes[length - 1] == '_'))
		length--;

	bool has_dropped = length < out->length;

	strbuf__truncate(out, length);
	return has_dropped;
}

/* A lambda or a closure means nothing without the function that it is in. */
static bool is_anonymous(const char *component)
{
	return *component == '{' || *component == '$' || str__starts_with(component, "operator()");
}

/* The length of a qualifier, or of a compiler's mark, that starts at @at; or 0. */
static size_t suffix_length(const char *at)
{
	if (str__starts_with(at, " [clone "))
		return strcspn(at, "]") + !!strchr(at, ']');
	return str__starts_with(at, " const") ? strlen(" const") : 0;
}

typedef VECTOR(size_t) offset_vector;

/* Appends @name with its brackets reduced, and lists where the components of its path start. */
static void add_reduced(struct strbuf *out, const char *name, struct name_form form,
			offset_vector *starts)
{
	/* Rust's "<T as Trait>::f" has its subject in brackets. */
	unsigned int depth = 0, shown = MAX(form.depth, *name == '<');

	vector__push(starts, out->length);
	for (size_t length; *name; name += length) {
		length = name__token_length(name);
		if (length == 1 && (*name == '<' || *name == '(')) {
			if (depth < shown || (depth == shown && form.has_empty_brackets))
				strbuf__add(out, name, 1);
			else if (!depth && out->length && out->bytes[out->length - 1] == ' ')
				strbuf__truncate(out, out->length - 1);
			if (depth++ == shown && form.has_empty_brackets && name[1] != ')')
				strbuf__puts(out, ELLIPSIS);
		} else if (length == 1 && depth && (*name == '>' || *name == ')')) {
			if (--depth < shown || (depth == shown && form.has_empty_brackets))
				strbuf__add(out, name, 1);
			shown = depth ? shown : form.depth;
		} else if (depth <= shown && str__starts_with(name, "::")) {
			length = 2;
			if (!depth || !drop_scope(out))
				strbuf__puts(out, "::");
			if (!depth && !is_anonymous(name + length))
				vector__push(starts, out->length);
		} else if (!depth && !form.has_empty_brackets && suffix_length(name)) {
			length = suffix_length(name);
		} else if (depth <= shown) {
			strbuf__add(out, name, length);
		}
	}
}

static void add_path_form(struct strbuf *out, const char *name, struct name_form form)
{
	AUTO_FREE offset_vector starts = { 0 };
	AUTO_STRBUF reduced = { 0 };

	add_reduced(&reduced, name, form, &starts);
	const char *kept = strbuf__text(&reduced) +
			   starts.items[starts.count - MIN(starts.count, form.components)];

	strbuf__puts(out, str__after(kept, "::") ?: kept);
}

/* A lock's name may be "Queue::wait in Store::put", of which both halves tell it from others. */
static void add_form(struct strbuf *out, const char *name, struct name_form form)
{
	const char *joint = strstr(name, JOINT);

	if (joint) {
		AUTO_FREE char *first = xstrndup(name, (size_t)(joint - name));

		add_path_form(out, first, form);
		strbuf__puts(out, JOINT);
		name = joint + strlen(JOINT);
	}
	add_path_form(out, name, form);
}

static size_t character_start(const struct strbuf *text, size_t offset)
{
	while (offset < text->length && (text->bytes[offset] & 0xc0) == 0x80)
		offset++;
	return offset;
}

/* Names that share a start mostly differ at the end, so that gets more of the room. */
static void add_both_ends(struct strbuf *out, const struct strbuf *name, size_t width)
{
	size_t room = width - MIN(width, strlen(ELLIPSIS)), head = MIN(room / 3, name->length);
	size_t tail = name->length - MIN(name->length - head, room - head);

	strbuf__add(out, name->bytes, character_start(name, head));
	strbuf__add(out, ELLIPSIS, MIN(width, strlen(ELLIPSIS)));
	strbuf__puts(out, name->bytes + character_start(name, tail));
}

/*
 * Fills @form with the longest form of @name that fits, or else with the shortest. Returns whether
 * it fits.
 */
static bool find_form(struct strbuf *form, const char *name, size_t width)
{
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		strbuf__truncate(form, 0);
		add_form(form, name, forms[i]);
		if (form->length && text__width(form->bytes) <= width)
			return true;
	}
	if (!form->length)
		strbuf__puts(form, name);
	return false;
}

const char *name__abridged(const char *name, size_t width, struct arena *arena)
{
	AUTO_STRBUF form = { 0 };

	if (text__width(name) <= width || !strstr(name, "::"))
		return name;
	find_form(&form, name, width);
	return arena__strdup(arena, form.bytes);
}

void name__add_shortened(struct strbuf *out, const char *name, size_t width)
{
	if (!width || text__width(name) <= width) {
		strbuf__puts(out, name);
		return;
	}

	/* As in "[k] schedule". */
	size_t mark = strlen(name) > 4 && width > 8 && name[0] == '[' && !strncmp(name + 2, "] ", 2)
			      ? 4
			      : 0;
	AUTO_STRBUF form = { 0 };

	strbuf__add(out, name, mark);
	if (find_form(&form, name + mark, width - mark))
		strbuf__puts(out, form.bytes);
	else
		add_both_ends(out, &form, width - mark);
}

size_t line__room(const struct strbuf *text, size_t width)
{
	const char *end = memrchr(strbuf__text(text), '\n', text->length);
	size_t used = text__width(end ? end + 1 : strbuf__text(text));

	return MAX(width - MIN(width, used), LEAST_ROOM);
}

const char *name__shortened(const char *name, size_t width, struct arena *arena)
{
	AUTO_STRBUF shortened = { 0 };

	if (!width || text__width(name) <= width)
		return name;
	name__add_shortened(&shortened, name, width);
	return arena__strdup(arena, strbuf__text(&shortened));
}
