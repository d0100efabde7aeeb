// SPDX-License-Identifier: GPL-2.0-only
#include "names/sources.h"

#include "base/file.h"
#include "symbol/binary.h"
#include "symbol/elf/build_cache.h"
#include "symbol/source_cache.h"

void sources__exit(struct sources *sources)
{
	source_files__exit(&sources->files);
	compared_facts__exit(&sources->compared);
	arena__exit(&sources->arena);
}

/* A checkout or an installation writes a binary and its source at about the same time. */
enum {
	SAME_MOMENT_SECONDS = 2
};

static bool is_utf8(const u8 *text)
{
	while (*text) {
		int following = *text < 0x80 ? 0
				: *text < 0xc2 || *text > 0xf4
					? -1
					: 1 + (*text >= 0xe0) + (*text >= 0xf0);

		for (text++; following > 0 && (*text & 0xc0) == 0x80; following--)
			text++;
		if (following)
			return false;
	}
	return true;
}

/* What is not UTF-8 is taken for Latin-1. */
static const char *as_utf8(const char *text, struct arena *arena)
{
	if (is_utf8((const u8 *)text))
		return text;

	u8 *converted = arena__new(arena, u8, 2 * strlen(text) + 1), *out = converted;

	for (const u8 *at = (const u8 *)text; *at; at++) {
		if (*at >= 0x80)
			*out++ = 0xc0 | *at >> 6;
		*out++ = *at >= 0x80 ? *at & 0xbf : *at;
	}
	return (const char *)converted;
}

/* A file that a binary was built from. */
struct wanted_source {
	struct dso *dso;
	const char *name;		  /* as DWARF spells it */
	const struct source_facts *facts; /* or NULL */
};

static struct error *read_source(struct sources *sources, const char *path,
				 struct source_text *text)
{
	AUTO_CLOSE int fd = -1;

	TRY(file__open_regular(path, &fd));
	return source_text__read(text, fd, path, &sources->arena);
}

static enum source_match compare(struct source_text *text, const struct wanted_source *wanted)
{
	return source_text__compare(text, wanted->name, wanted->facts);
}

/* The copy may be from a recorder that judged by times alone. */
static bool read_cached(struct sources *sources, const struct wanted_source *wanted,
			struct source_file *file)
{
	AUTO_FREE char *path =
		source_cache__find(&dso__binary(wanted->dso)->build_id, wanted->name);
	struct source_text text = { 0 };

	if (path)
		error__free(read_source(sources, path, &text));
	if (!text.line_count || compare(&text, wanted) == SOURCE_DIFFERS)
		return false;
	file->text = text;
	return true;
}

/*
 * Where the binary itself was replaced, so that its copy in the cache is read, a file may also have
 * been swapped for an older one. That shows in the time of its inode.
 */
static bool is_newer(const struct stat *source, const struct binary *binary)
{
	AUTO_FREE char *cached = build_cache__find(&binary->build_id, "elf");
	bool is_copy = cached && !strcmp(cached, binary->path);

	return file_time__is_after(source->st_mtim, binary->status.st_mtim) ||
	       (is_copy && file_time__is_after(source->st_ctim, binary->status.st_ctim));
}

static struct error *read_original(struct sources *sources, const struct wanted_source *wanted,
				   struct source_file *file)
{
	struct source_text text;

	TRY(read_source(sources, wanted->name, &text));

	enum source_match match = compare(&text, wanted);

	if (match == SOURCE_DIFFERS ||
	    (match == SOURCE_MAY_MATCH && is_newer(&text.status, dso__binary(wanted->dso))))
		return error__new("%s: has changed since %s was built", wanted->name,
				  wanted->dso->name);
	file->text = text;
	return NULL;
}

/* The user vouches for this folder, whose files may well have been copied after the build. */
static struct error *read_below(struct sources *sources, const struct wanted_source *wanted,
				const char *root, const char *name, struct source_file *file)
{
	AUTO_FREE char *path = xasprintf("%s%s%s", root, *name != '/' ? "/" : "", name);
	const char *binary = wanted->dso->name;

	TRY(read_source(sources, path, &file->text));

	enum source_match match = compare(&file->text, wanted);

	if (match == SOURCE_DIFFERS)
		file->problem = arena__printf(
			&sources->arena,
			"%s: has changed since %s was built, so its lines are not those that were compiled",
			path, binary);
	else if (match == SOURCE_MAY_MATCH && file->text.status.st_mtime - SAME_MOMENT_SECONDS >
						      dso__binary(wanted->dso)->status.st_mtime)
		file->problem = arena__printf(
			&sources->arena,
			"%s: is newer than %s, so its lines may not be those that were compiled",
			path, binary);
	if (file->problem)
		notes__warn(sources->notes, "%s", file->problem);
	return NULL;
}

static const char *without_folders(const char *path, unsigned int count)
{
	while (count-- && *path && strchr(path + 1, '/'))
		path = strchr(path + 1, '/');
	return path;
}

/* The cache, where the user said, and where the compiler did. A failure names the second. */
static struct error *find_source(struct sources *sources, const struct wanted_source *wanted,
				 struct source_file *file)
{
	const struct source_options *options = &sources->options;
	const char *root = options->prefix ?: options->symfs;

	if (!options->symfs && read_cached(sources, wanted, file))
		return NULL;
	if (!root)
		return read_original(sources, wanted, file);

	struct error *error = read_below(sources, wanted, root,
					 without_folders(wanted->name, options->strip), file);
	struct error *second = error ? read_original(sources, wanted, file) : NULL;

	if (second)
		return error__first(error, second);
	error__free(error);
	return NULL;
}

static void load(struct sources *sources, const struct wanted_source *wanted,
		 struct source_file *file)
{
	*file = (struct source_file){ 0 };

	struct error *error = find_source(sources, wanted, file);

	if (error)
		file->problem =
			arena__printf(&sources->arena, "No source text from %s", error->message);
	if (error && sources->failures++)
		notes__detail(sources->notes, "no source from %s", error->message);
	else if (error)
		sources->first_failure = arena__strdup(&sources->arena, error->message);
	error__free(error);
}

/* Each unit knows only the part of a header that it uses, so a later one may find it changed. */
static struct source_text *text_for(struct sources *sources, struct dso *dso, u64 function,
				    const char *name)
{
	bool is_new, has_new_facts;
	struct source_file *file = source_files__claim(&sources->files, name, &is_new);

	if (!is_new && (file->problem || file->compared_at == function))
		return &file->text;

	const struct wanted_source wanted = {
		dso, name,
		debug_info__source_facts(binary__debug_info(dso__binary(dso)), function, name)
	};

	compared_facts__claim(&sources->compared, wanted.facts, &has_new_facts);
	if (is_new || (has_new_facts && compare(&file->text, &wanted) == SOURCE_DIFFERS))
		load(sources, &wanted, file);
	file->compared_at = function;
	return &file->text;
}

const char *sources__text(struct sources *sources, struct dso *dso, u64 function,
			  struct source_line line)
{
	if (!line.file || !line.line)
		return NULL;

	struct source_text *text = text_for(sources, dso, function, line.file);

	if (line.line > text->line_count)
		return NULL;
	return text->lines[line.line - 1] = as_utf8(text->lines[line.line - 1], &sources->arena);
}

const char *sources__problem(const struct sources *sources, const char *file)
{
	const struct source_file *known = source_files__find(&sources->files, file);

	return known ? known->problem : NULL;
}

void sources__note_missing(const struct sources *sources)
{
	AUTO_STRBUF others = { 0 };

	if (sources->failures > 1)
		strbuf__printf(&others, " (nor from %zu more, which -v lists)",
			       sources->failures - 1);
	if (sources->failures)
		notes__warn(
			sources->notes,
			"no source from %s%s; say where the sources are with --prefix FOLDER and --prefix-strip N",
			sources->first_failure, strbuf__text(&others));
}
