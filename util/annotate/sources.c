// SPDX-License-Identifier: GPL-2.0-only
#include "annotate/sources.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"

/* A binary can name any file as its source. */
enum {
	SOURCE_SIZE_LIMIT = 64 << 20
};

void sources__exit(struct sources *sources)
{
	source_files__exit(&sources->files);
	arena__exit(&sources->arena);
}

static struct source_file split_lines(struct arena *arena, char *text, char *end)
{
	AUTO_VECTOR(const char *) lines = { 0 };

	for (char *stop; text < end; text = stop + 1) {
		stop = memchr(text, '\n', (size_t)(end - text)) ?: end;
		*stop = '\0';
		if (stop > text && stop[-1] == '\r')
			stop[-1] = '\0';
		vector__push(&lines, text);
	}
	if (!lines.count)
		return (struct source_file){ 0 };
	return (struct source_file){
		arena__copy(arena, lines.items, lines.count * sizeof(*lines.items)), lines.count
	};
}

static struct error *read_source(struct arena *arena, const char *root, const char *name,
				 struct source_file *file)
{
	AUTO_FREE char *path = xasprintf("%s%s", root, name);
	AUTO_CLOSE int fd = -1;
	struct stat status;

	TRY(file__open_regular(path, &fd));
	if (fstat(fd, &status) || status.st_size > SOURCE_SIZE_LIMIT)
		return error__new("%s: is too large for a source file", path);

	char *text = arena__alloc(arena, (size_t)status.st_size + 1, 1);
	ssize_t size = file__read_at(fd, text, (size_t)status.st_size, 0);

	if (size < 0)
		return error__system(errno, "%s", path);
	*file = split_lines(arena, text, text + size);
	return NULL;
}

static bool try_source(struct sources *sources, const char *root, const char *name,
		       struct source_file *file)
{
	struct error *error = read_source(&sources->arena, root, name, file);

	if (!error)
		return true;
	notes__detail(sources->notes, "no source from %s", error->message);
	error__free(error);
	return false;
}

const char *sources__text(struct sources *sources, struct source_line line)
{
	if (!line.file || !line.line)
		return NULL;

	struct source_file *file = source_files__find(&sources->files, line.file);

	if (!file) {
		file = source_files__at(&sources->files, line.file);
		if (!sources->symfs || !try_source(sources, sources->symfs, line.file, file))
			try_source(sources, "", line.file, file);
	}
	return line.line <= file->line_count ? file->lines[line.line - 1] : NULL;
}
