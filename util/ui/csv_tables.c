// SPDX-License-Identifier: GPL-2.0-only
/* Flattens a view, with all that its rows open into, to tables that can be joined. */
#include "base/interner.h"
#include "ui/cell.h"
#include "ui/render.h"

/* The sections that have one path, such as "symbols.instructions", and one line of names. */
struct csv_table {
	FILE *stream; /* into `bytes` */
	char *bytes;
	size_t size;
};

struct flattener {
	const char *wanted; /* a path or its last part, or NULL for all */
	const char *chosen; /* the path that this turned out to mean */
	struct interner paths, keys;
	VECTOR(u64) last_ids;		   /* by path */
	VECTOR(struct csv_table *) tables; /* by key */
};

/* A row that was opened. */
struct parent {
	const struct section *section;
	const void *row;
	const struct interned *path;
	u64 id;
};

static void flattener__exit(struct flattener *flattener)
{
	vector__for_each(table, &flattener->tables) {
		fclose((*table)->stream);
		free((*table)->bytes);
		free(*table);
	}
	vector__exit(&flattener->tables);
	vector__exit(&flattener->last_ids);
	interner__exit(&flattener->paths);
	interner__exit(&flattener->keys);
}

static void put_names(const struct section *section, const struct parent *parent, FILE *out)
{
	section__render_csv_fields(section, NULL, out);
	fprintf(out, "%s%s\n", section->open ? ",row_id" : "",
		parent ? ",parent_table,parent_row_id,parent" : "");
}

static void put_row(const struct parent *self, const struct parent *parent, FILE *out)
{
	section__render_csv_fields(self->section, self->row, out);
	if (self->section->open)
		fprintf(out, ",%" PRIu64, self->id);
	if (parent) {
		struct cell name =
			column__cell(section__naming_column(parent->section), parent->row, 0);

		fprintf(out, ",%s,%" PRIu64 ",", parent->path->bytes, parent->id);
		cell__render_csv(&name, out);
	}
	fputc('\n', out);
}

/* All levels of a tree have one path. */
static const struct interned *path_of(struct flattener *flattener, const struct section *section,
				      const struct parent *parent)
{
	if (parent && !strcmp(parent->section->name, section->name))
		return parent->path;

	AUTO_FREE char *text = parent ? xasprintf("%s.%s", parent->path->bytes, section->name)
				      : xstrdup(section->name);
	const struct interned *path = interner__add(&flattener->paths, text, strlen(text));

	if (path->id == flattener->last_ids.count)
		vector__push(&flattener->last_ids, 0);
	return path;
}

static FILE *stream_of(struct flattener *flattener, const struct section *section,
		       const struct parent *parent, const char *path)
{
	AUTO_FREE char *key = NULL;
	size_t size;
	FILE *key_stream = must_allocate(open_memstream(&key, &size));

	fprintf(key_stream, "%s\n", path);
	put_names(section, parent, key_stream);
	fclose(key_stream);

	u32 id = interner__add(&flattener->keys, key, size)->id;

	if (id == flattener->tables.count) {
		struct csv_table *table = xcalloc(1, sizeof(*table));

		table->stream = must_allocate(open_memstream(&table->bytes, &table->size));
		put_names(section, parent, table->stream);
		vector__push(&flattener->tables, table);
	}
	return flattener->tables.items[id]->stream;
}

static struct error *add_view(struct flattener *flattener, const struct view *view,
			      const struct parent *parent);

/* Whether the chosen table is at @path or may lie behind it. */
static bool leads_to(const char *path, const char *chosen)
{
	size_t length = strlen(path);

	return !strncmp(path, chosen, length) && (!chosen[length] || chosen[length] == '.');
}

static struct error *add_section(struct flattener *flattener, const struct section *section,
				 const struct parent *parent)
{
	struct parent self = { .section = section, .path = path_of(flattener, section, parent) };
	const char *path = self.path->bytes, *wanted = flattener->wanted;

	if (wanted && !flattener->chosen &&
	    (!strcmp(wanted, path) || !strcmp(wanted, section->name)))
		flattener->chosen = path;
	if (flattener->chosen && !leads_to(path, flattener->chosen))
		return NULL;

	bool is_shown = !wanted || (flattener->chosen && !strcmp(path, flattener->chosen));
	FILE *out = is_shown ? stream_of(flattener, section, parent, path) : NULL;

	for (size_t i = 0; i < section->row_count; i++) {
		AUTO_VIEW detail = { 0 };

		self.row = section__row(section, i);
		self.id = ++flattener->last_ids.items[self.path->id];
		if (out)
			put_row(&self, parent, out);
		if (section->open)
			TRY(section->open(section->context, self.row, &detail));
		TRY(add_view(flattener, &detail, &self));
	}
	return NULL;
}

static struct error *add_view(struct flattener *flattener, const struct view *view,
			      const struct parent *parent)
{
	vector__for_each(section, &view->sections) {
		if (!section->text_only)
			TRY(add_section(flattener, section, parent));
	}
	return NULL;
}

static struct error *refuse_name(const struct flattener *flattener)
{
	AUTO_STRBUF paths = { 0 };

	vector__for_each(path, &flattener->paths.by_id)
		strbuf__printf(&paths, "%s%s", paths.length ? ", " : "", (*path)->bytes);
	return error__usage("no table is called '%s'; there are %s", flattener->wanted,
			    strbuf__text(&paths));
}

struct error *view__render_csv(const struct view *view, const char *name, FILE *out)
{
	GUARD(flattener__exit) struct flattener flattener = { .wanted = name };
	const struct section *outermost = name ? view__section(view, name) : NULL;

	if (outermost && !outermost->text_only)
		flattener.chosen = name;
	TRY(add_view(&flattener, view, NULL));
	if (name && !flattener.chosen)
		return refuse_name(&flattener);

	vector__for_each(table, &flattener.tables) {
		if (fflush((*table)->stream) || ferror((*table)->stream))
			out_of_memory();
		if (table != flattener.tables.items)
			fputc('\n', out);
		fwrite((*table)->bytes, 1, (*table)->size, out);
	}
	return NULL;
}
