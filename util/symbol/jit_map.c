// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/jit_map.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

enum {
	SIZE_LIMIT = 1 << 30
};

typedef VECTOR(struct symbol) entry_list;

/* The addresses from one end of an entry up to the next end of any. */
struct stretch {
	u64 start;
	size_t next_free; /* its own position, until an entry takes it */
	const struct symbol *entry;
};

typedef VECTOR(struct stretch) stretch_list;

static struct error *read_map(const char *path, u32 owner, struct strbuf *text)
{
	AUTO_CLOSE int fd = -1;
	struct stat named, opened;

	if (lstat(path, &named))
		return error__new(
			"%s: %s; have the runtime write it, as with node --perf-basic-prof", path,
			strerror(errno));
	if (!S_ISREG(named.st_mode))
		return error__new("%s: is not a regular file; put the map itself there", path);
	TRY(file__open_regular(path, &fd));
	if (fstat(fd, &opened) || opened.st_ino != named.st_ino || opened.st_dev != named.st_dev)
		return error__new("%s: was replaced as it was opened; try again", path);
	if (opened.st_uid && opened.st_uid != geteuid() && opened.st_uid != owner)
		return error__new(
			"%s: belongs neither to you, to root nor to the recording's owner; chown it if you trust it",
			path);
	if (opened.st_size > SIZE_LIMIT)
		return error__new("%s: is larger than %d MiB, and is not read", path,
				  SIZE_LIMIT >> 20);

	size_t size = (size_t)opened.st_size;
	ssize_t got = file__read_at(fd, strbuf__extend(text, size), size, 0);

	strbuf__truncate(text, (size_t)MAX(got, 0));
	return got < 0 ? error__system(errno, "%s", path) : NULL;
}

static void parse_line(entry_list *entries, const char *line, struct arena *names)
{
	char *after_start, *after_size;
	u64 start = strtoull(line, &after_start, 16), size = strtoull(after_start, &after_size, 16);
	const char *name = after_size + strspn(after_size, " \t");
	size_t length = strcspn(name, "\r");

	if (name > after_size && length && start + size > start)
		vector__push(entries, (struct symbol){ .start = start,
						       .end = start + size,
						       .raw_name = arena__copy(names, name, length),
						       .kind = SYMBOL_FUNCTION });
}

static int compare_stretches(const void *a, const void *b)
{
	return COMPARE(((const struct stretch *)a)->start, ((const struct stretch *)b)->start);
}

/* Shortens the way as it goes, so that code which is compiled again and again costs little. */
static size_t first_free(struct stretch *stretches, size_t at)
{
	while (stretches[at].next_free != at)
		at = stretches[at].next_free = stretches[stretches[at].next_free].next_free;
	return at;
}

static void take_free(stretch_list *stretches, const struct symbol *entry)
{
	struct stretch *items = stretches->items;
	size_t at = PARTITION_POINT(i, stretches->count, items[i].start < entry->start);

	while (items[at = first_free(items, at)].start < entry->end) {
		items[at].entry = entry;
		items[at].next_free = at + 1;
	}
}

static void add_visible(struct symbol_table *table, const entry_list *entries)
{
	AUTO_FREE stretch_list stretches = { 0 };

	vector__for_each(entry, entries) {
		vector__push(&stretches, (struct stretch){ .start = entry->start });
		vector__push(&stretches, (struct stretch){ .start = entry->end });
	}
	vector__sort(&stretches, compare_stretches);
	for (size_t i = 0; i < stretches.count; i++)
		stretches.items[i].next_free = i;
	for (size_t i = entries->count; i--;)
		take_free(&stretches, &entries->items[i]);

	for (size_t first = 0, i = 1; i < stretches.count; i++) {
		const struct stretch *from = &stretches.items[first], *to = &stretches.items[i];

		if (to->entry == from->entry)
			continue;
		if (from->entry && from->start < to->start)
			symbol_table__add(table, (struct symbol){ .start = from->start,
								  .end = to->start,
								  .raw_name = from->entry->raw_name,
								  .kind = SYMBOL_FUNCTION });
		first = i;
	}
}

struct error *jit_map__load(struct symbol_table *table, const char *path, u32 owner)
{
	AUTO_STRBUF text = { 0 };
	AUTO_FREE entry_list entries = { 0 };

	TRY(read_map(path, owner, &text));
	for (char *rest = text.bytes, *line; (line = strsep(&rest, "\n"));)
		parse_line(&entries, line, &table->names);
	add_visible(table, &entries);
	symbol_table__seal(table);
	return entries.count ? NULL : error__new("%s: has no lines of 'START SIZE NAME'", path);
}
