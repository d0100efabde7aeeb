// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/source_text.h"

#include <ctype.h>
#include <errno.h>

#include "base/file.h"
#include "base/str.h"

enum {
	SOURCE_SIZE_LIMIT = 64 << 20, /* DWARF can name any file */
	MOST_SEARCHES = 64,	      /* of the whole file, for names that are not on their lines */
};

/* This is libiberty's. Distributions don't install its md5.h. */
void *md5_buffer(const char *buffer, size_t size, void *digest);

/* As for a compiler, a line ends with LF, CRLF or CR. */
static void split_lines(struct source_text *text, char *at, char *end, struct arena *arena)
{
	AUTO_VECTOR(const char *) lines = { 0 };

	if (end - at >= 3 && !memcmp(at, "\xef\xbb\xbf", 3))
		at += 3;
	for (char *stop; at < end; at = stop + 1) {
		for (stop = at + strcspn(at, "\r\n"); stop < end && !*stop;)
			stop += 1 + strcspn(stop + 1, "\r\n");
		if (stop + 1 < end && stop[0] == '\r' && stop[1] == '\n')
			*stop++ = '\0';
		*stop = '\0';
		vector__push(&lines, at);
	}
	text->line_count = lines.count;
	if (lines.count)
		text->lines = arena__copy(arena, lines.items, lines.count * sizeof(*lines.items));
}

struct error *source_text__read(struct source_text *text, int fd, const char *path,
				struct arena *arena)
{
	*text = (struct source_text){ 0 };
	if (fstat(fd, &text->status) || text->status.st_size > SOURCE_SIZE_LIMIT)
		return error__new("%s: is too large for a source file", path);

	char *bytes = arena__alloc(arena, (size_t)text->status.st_size + 1, 1);
	ssize_t size = file__read_at(fd, bytes, (size_t)text->status.st_size, 0);

	if (size < 0)
		return error__system(errno, "%s", path);
	text->size = (size_t)size;
	text->bytes = arena__copy(arena, bytes, text->size);
	split_lines(text, bytes, bytes + size, arena);
	return NULL;
}

/* GNU as writes the checksum as a number, and so backwards on a little-endian machine. */
static bool has_md5(struct source_text *text, const u8 *md5)
{
	u8 reversed[MD5_SIZE];

	if (!text->knows_md5)
		md5_buffer(text->bytes, text->size, text->md5);
	text->knows_md5 = true;
	for (size_t i = 0; i < MD5_SIZE; i++)
		reversed[i] = md5[MD5_SIZE - 1 - i];
	return !memcmp(text->md5, md5, MD5_SIZE) || !memcmp(text->md5, reversed, MD5_SIZE);
}

struct identifier {
	const char *start;
	size_t length;
};

static bool is_in_identifier(char byte)
{
	return isalnum((u8)byte) || byte == '_' || byte == '$' || (u8)byte >= 0x80;
}

/* DWARF's "sort<int>" is "sort" in the source. */
static struct identifier identifier_of(const char *name)
{
	struct identifier identifier = { name, 0 };

	while (is_in_identifier(identifier.start[identifier.length]))
		identifier.length++;
	return identifier;
}

static bool starts_identifier(const char *line, size_t offset)
{
	return strnlen(line, offset + 1) > offset && is_in_identifier(line[offset]) &&
	       !(offset && is_in_identifier(line[offset - 1]));
}

static bool stands_at(const char *line, size_t offset, struct identifier name)
{
	return starts_identifier(line, offset) &&
	       !strncmp(line + offset, name.start, name.length) &&
	       !is_in_identifier(line[offset + name.length]);
}

static bool stands_on(const char *line, struct identifier name)
{
	for (const char *at = line; (at = strchr(at, *name.start)); at++) {
		if (!strncmp(at, name.start, name.length) && !is_in_identifier(at[name.length]) &&
		    (at == line || !is_in_identifier(at[-1])))
			return true;
	}
	return false;
}

/* What a macro declares has the place of the macro's name, and "A::run" has that of "A". */
static bool is_at_identifier(const char *line, u32 column)
{
	return column && starts_identifier(line, column - 1);
}

static bool has_moved(const struct source_text *text, struct identifier name, u32 column)
{
	for (size_t i = 0; column && i < text->line_count; i++) {
		if (stands_at(text->lines[i], column - 1, name))
			return true;
	}
	return false;
}

static bool has_no_identifier(const char *line)
{
	while (*line && !is_in_identifier(*line))
		line++;
	return !*line;
}

/*
 * A single name that is absent proves nothing, because compilers make some up. It takes a name that
 * is found on another line, a function on a line without words, or more absent than present.
 * Outside C and C++ only functions count, since loops and operators declare variables there.
 */
static bool contradicts(const struct source_text *text, const struct source_facts *facts, bool is_c)
{
	size_t present = 0, absent = 0, searches = 0;

	vector__for_each(declared, &facts->declarations) {
		struct identifier name = identifier_of(declared->name);

		if (!name.length || !(is_c || declared->is_function))
			continue;
		if (declared->line > text->line_count)
			return true;

		const char *line = text->lines[declared->line - 1];

		if (stands_on(line, name)) {
			present++;
		} else if (!is_at_identifier(line, declared->column)) {
			if ((declared->is_function && has_no_identifier(line)) ||
			    (searches++ < MOST_SEARCHES && has_moved(text, name, declared->column)))
				return true;
			absent += !strchr(line, '('); /* else a macro there may have made it */
		}
	}
	return absent > MAX(present, 1);
}

/* A generator's input, such as a grammar, lacks the names that the generated code declares. */
enum source_match source_text__compare(struct source_text *text, const char *name,
				       const struct source_facts *facts)
{
	static const char *const c_family[] = { "*.[chCH]", "*.cc",  "*.hh",  "*.[chit]pp",
						"*.[ch]xx", "*.tcc", "*.inl", "*.[ch]++" };
	static const char *const rust[] = { "*.rs" };
	bool is_c = STR_MATCHES_ANY(c_family, name);

	if (facts && facts->md5)
		return has_md5(text, facts->md5) ? SOURCE_MATCHES : SOURCE_DIFFERS;
	if (facts && (is_c || STR_MATCHES_ANY(rust, name)) && contradicts(text, facts, is_c))
		return SOURCE_DIFFERS;
	return SOURCE_MAY_MATCH;
}
