// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/file_names.h"

#include "base/str.h"
#include "base/strbuf.h"

void file_names__exit(struct file_names *names)
{
	interner__exit(&names->spellings);
	normal_by_spelling__exit(&names->normal_paths);
	interner__exit(&names->suffixes);
	vector__exit(&names->by_suffix);
}

/* Links are not followed, so the result identifies a file but may not open it. */
static void normalize(const char *path, struct strbuf *normal)
{
	size_t fixed = *path == '/'; /* the length of what no ".." can remove */

	strbuf__add(normal, "/", fixed);
	str__for_each_piece(name, path, "/") {
		bool is_up = !strcmp(name, "..");

		if (is_up && normal->length > fixed) {
			const char *slash = strrchr(normal->bytes + fixed, '/');

			strbuf__truncate(normal, slash ? (size_t)(slash - normal->bytes) : fixed);
		} else if (*name && strcmp(name, ".") != 0) {
			strbuf__add(normal, "/", normal->length > (*path == '/'));
			strbuf__puts(normal, name);
			fixed = is_up ? normal->length : fixed;
		}
	}
}

static const struct interned *intern_suffix(struct file_names *names, const char *text)
{
	const struct interned *suffix = interner__add(&names->suffixes, text, strlen(text));

	if (suffix->id == names->by_suffix.count)
		vector__push(&names->by_suffix, (struct file_suffix){ 0 });
	return suffix;
}

static const char *normal_path(struct file_names *names, const char *path)
{
	const char **known = normal_by_spelling__at(
		&names->normal_paths, interner__add(&names->spellings, path, strlen(path))->id);
	AUTO_STRBUF normal = { 0 };

	if (*known)
		return *known;
	normalize(path, &normal);

	const struct interned *whole = intern_suffix(names, strbuf__text(&normal));

	*known = whole->bytes;
	if (names->by_suffix.items[whole->id].is_whole_path)
		return *known;
	names->by_suffix.items[whole->id].is_whole_path = true;
	for (const char *at = whole->bytes; at; at = strchr(at, '/') ? strchr(at, '/') + 1 : NULL) {
		u32 id = intern_suffix(names, at)->id;

		names->by_suffix.items[id].files++;
	}
	return *known;
}

void file_names__add(struct file_names *names, const char *path)
{
	if (path)
		normal_path(names, path);
}

const char *file_names__short(struct file_names *names, const char *path)
{
	const char *whole = normal_path(names, path);

	for (const char *at = whole + strlen(whole); at > whole && !names->keeps_paths; at--) {
		const struct interned *suffix = at[-1] == '/' ? intern_suffix(names, at) : NULL;

		if (suffix && names->by_suffix.items[suffix->id].files == 1)
			return suffix->bytes;
	}
	return whole;
}

bool source_paths__agree(const char *a, const char *b)
{
	AUTO_STRBUF first = { 0 };
	AUTO_STRBUF second = { 0 };

	if (a == b || strcmp(basename(a), basename(b)) != 0)
		return a == b;
	normalize(a, &first);
	normalize(b, &second);

	const struct strbuf *longer = first.length > second.length ? &first : &second;
	const char *shorter = strbuf__text(longer == &first ? &second : &first);

	while (str__starts_with(shorter, "../"))
		shorter += strlen("../");

	const char *tail = strbuf__text(longer) + longer->length - strlen(shorter);

	return !strcmp(tail, shorter) && (tail == strbuf__text(longer) || tail[-1] == '/');
}
