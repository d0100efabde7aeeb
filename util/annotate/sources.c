// SPDX-License-Identifier: GPL-2.0-only
#include "annotate/sources.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/str.h"
#include "symbol/binary.h"
#include "symbol/elf/build_cache.h"
#include "symbol/source_cache.h"

void sources__exit(struct sources *sources)
{
	source_files__exit(&sources->files);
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

/* As for a compiler, a line ends with LF, CRLF or CR. */
static struct source_file split_lines(struct arena *arena, char *text, char *end)
{
	AUTO_VECTOR(const char *) lines = { 0 };

	if (str__starts_with(text, "\xef\xbb\xbf"))
		text += 3;
	for (char *stop; text < end; text = stop + 1) {
		for (stop = text; stop < end && *stop != '\n' && *stop != '\r';)
			stop++;
		if (stop + 1 < end && stop[0] == '\r' && stop[1] == '\n')
			*stop++ = '\0';
		*stop = '\0';
		vector__push(&lines, text);
	}
	if (!lines.count)
		return (struct source_file){ 0 };
	return (struct source_file){
		.lines = arena__copy(arena, lines.items, lines.count * sizeof(*lines.items)),
		.line_count = lines.count,
	};
}

static struct error *read_source(struct sources *sources, const char *path,
				 struct source_file *file, struct stat *status)
{
	AUTO_CLOSE int fd = -1;

	TRY(file__open_regular(path, &fd));
	if (fstat(fd, status) || status->st_size > SOURCE_SIZE_LIMIT)
		return error__new("%s: is too large for a source file", path);

	char *text = arena__alloc(&sources->arena, (size_t)status->st_size + 1, 1);
	ssize_t size = file__read_at(fd, text, (size_t)status->st_size, 0);

	if (size < 0)
		return error__system(errno, "%s", path);
	*file = split_lines(&sources->arena, text, text + size);
	return NULL;
}

/*
 * Where the binary itself was replaced, so that its copy in the cache is read, a file may also have
 * been swapped for an older one. That shows in the time of its inode.
 */
static struct error *read_original(struct sources *sources, struct dso *dso, const char *path,
				   struct source_file *file)
{
	const struct binary *binary = dso__binary(dso);
	AUTO_FREE char *cached = build_cache__find(&binary->build_id, "elf");
	bool is_copy = cached && !strcmp(cached, binary->path);
	struct stat status;

	TRY(read_source(sources, path, file, &status));
	if (!file_time__is_after(status.st_mtim, binary->status.st_mtim) &&
	    !(is_copy && file_time__is_after(status.st_ctim, binary->status.st_ctim)))
		return NULL;
	*file = (struct source_file){ 0 };
	return error__new("%s: has changed since %s was built", path, dso->name);
}

/* The user vouches for this folder, whose files may well have been copied after the build. */
static struct error *read_below(struct sources *sources, struct dso *dso, const char *root,
				const char *name, struct source_file *file)
{
	AUTO_FREE char *path = xasprintf("%s%s%s", root, *name != '/' ? "/" : "", name);
	struct stat status;

	TRY(read_source(sources, path, file, &status));
	if (status.st_mtime - SAME_MOMENT_SECONDS > dso__binary(dso)->status.st_mtime) {
		file->problem = arena__printf(
			&sources->arena,
			"%s: is newer than %s, so its lines may not be those that were compiled",
			path, dso->name);
		notes__warn(sources->notes, "%s", file->problem);
	}
	return NULL;
}

static const char *without_folders(const char *path, unsigned int count)
{
	while (count-- && *path && strchr(path + 1, '/'))
		path = strchr(path + 1, '/');
	return path;
}

/* The cache, where the user said, and where the compiler did. A failure names the second. */
static struct error *find_source(struct sources *sources, struct dso *dso, const char *name,
				 struct source_file *file)
{
	const struct source_options *options = &sources->options;
	const char *root = options->prefix ?: options->symfs;
	AUTO_FREE char *cached =
		options->symfs ? NULL : source_cache__find(&dso__binary(dso)->build_id, name);
	struct stat status;

	if (cached)
		return read_source(sources, cached, file, &status);
	if (!root)
		return read_original(sources, dso, name, file);

	struct error *error =
		read_below(sources, dso, root, without_folders(name, options->strip), file);
	struct error *second = error ? read_original(sources, dso, name, file) : NULL;

	if (second)
		return error__first(error, second);
	error__free(error);
	return NULL;
}

static struct source_file *load(struct sources *sources, struct dso *dso, const char *name)
{
	struct source_file *file = source_files__at(&sources->files, name);
	struct error *error = find_source(sources, dso, name, file);

	if (error)
		file->problem =
			arena__printf(&sources->arena, "No source text from %s", error->message);
	if (error && sources->failures++)
		notes__detail(sources->notes, "no source from %s", error->message);
	else if (error)
		sources->first_failure = arena__strdup(&sources->arena, error->message);
	error__free(error);
	return file;
}

const char *sources__text(struct sources *sources, struct dso *dso, struct source_line line)
{
	if (!line.file || !line.line)
		return NULL;

	struct source_file *file =
		source_files__find(&sources->files, line.file) ?: load(sources, dso, line.file);

	if (line.line > file->line_count)
		return NULL;
	return file->lines[line.line - 1] = as_utf8(file->lines[line.line - 1], &sources->arena);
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
