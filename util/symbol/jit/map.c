// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/jit/map.h"

#include "base/file.h"
#include "symbol/jit/files.h"
#include "symbol/symbol_source.h"

typedef VECTOR(struct symbol) entry_list;

/* The addresses from one end of an entry up to the next end of any. */
struct stretch {
	u64 start;
	size_t next_free; /* its own position, until an entry takes it */
	const struct symbol *entry;
};

typedef VECTOR(struct stretch) stretch_list;

/* A process that still runs in a container has its map there. */
static struct error *read_own_map(const struct dso_identity *identity,
				  const struct symbol_options *options, struct strbuf *text)
{
	AUTO_FREE char *path = xasprintf("%s%s", options->symfs ?: "", identity->path);
	struct error *error = jit_file__load(path, options->recording_owner, text);

	if (!error || !error->errnum)
		return error;

	struct jit_map_place place = jit_map_place__find(identity->pid);
	AUTO_CLOSE int folder = place.folder;
	AUTO_CLOSE int fd = -1;
	AUTO_FREE char *cause = MOVE(error->message);

	error->message =
		xasprintf("%s; have the runtime write it, as with node --perf-basic-prof", cause);
	if (folder >= 0 && !options->symfs)
		error__free(jit_map_place__open(&place, &fd));
	if (fd < 0)
		return error;
	error__free(error);
	return jit_file__read(fd, path, text);
}

/*
 * Lines that were added after the recording only fill gaps. A map that was written anew, as by
 * jcmd, replaces the copy. One with another first line is of another process that had this pid.
 */
static void merge_maps(struct strbuf *own, const struct strbuf *cached)
{
	size_t first_line = strcspn(cached->bytes, "\n");

	if (strncmp(strbuf__text(own), cached->bytes, first_line) != 0)
		strbuf__truncate(own, 0);
	else if (strncmp(strbuf__text(own), cached->bytes, MIN(own->length, cached->length)) != 0)
		return;
	strbuf__puts(own, "\n");
	strbuf__add(own, cached->bytes, cached->length);
}

static struct error *read_maps(const struct dso_identity *identity,
			       const struct symbol_source *source, struct strbuf *text)
{
	AUTO_FREE char *copy = symbol_source__cached(source, &identity->build_id, JIT_CACHE_ITEM);
	struct error *error = read_own_map(identity, &source->options, text);
	AUTO_STRBUF cached = { 0 };

	if (copy)
		error__free(jit_file__load(copy, source->options.recording_owner, &cached));
	if (!cached.length)
		return error;
	error__free(error);
	merge_maps(text, &cached);
	return NULL;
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

bool jit_map__parse(struct symbol_table *table, char *text)
{
	AUTO_FREE entry_list entries = { 0 };

	for (char *line; (line = strsep(&text, "\n"));)
		parse_line(&entries, line, &table->names);
	add_visible(table, &entries);
	symbol_table__seal(table);
	return entries.count;
}

struct error *jit_map__load(struct symbol_table *table, const struct dso_identity *identity,
			    const struct symbol_source *source)
{
	AUTO_STRBUF text = { 0 };

	TRY(read_maps(identity, source, &text));
	if (!jit_map__parse(table, text.bytes))
		return error__new("%s: has no lines of 'START SIZE NAME'", identity->path);
	return NULL;
}
