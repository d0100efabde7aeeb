// SPDX-License-Identifier: GPL-2.0-only
#include "data/source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/gzip.h"
#include "data/perf_data.h"

enum {
	MAGIC_SIZE = 8,
	SPOOL_STEP = 128 << 10,
};

/* The compressors whose files we know but don't expand. Each takes -dc. */
static const struct {
	const char *magic;
	const char *program;
} compressors[] = {
	{ "\xfd\x37\x7a\x58\x5a", "xz" },
	{ "\x28\xb5\x2f\xfd", "zstd" },
	{ "BZh", "bzip2" },
	{ "\x04\x22\x4d\x18", "lz4" },
};

/* The format in both byte orders, and its first version. */
static bool is_recording(const u8 *magic, ssize_t size)
{
	return size >= MAGIC_SIZE &&
	       (!memcmp(magic, "PERFILE2", MAGIC_SIZE) || !memcmp(magic, "2ELIFREP", MAGIC_SIZE) ||
		!memcmp(magic, "PERFFILE", MAGIC_SIZE));
}

/* The program that packed a file, or NULL. */
static const char *compressor_of(const u8 *start, size_t size)
{
	for (size_t i = 0; i < ARRAY_SIZE(compressors); i++) {
		const char *magic = compressors[i].magic;

		if (size >= strlen(magic) && !memcmp(start, magic, strlen(magic)))
			return compressors[i].program;
	}
	return NULL;
}

bool perf_data__may_start_with(const u8 *start, size_t size)
{
	return is_recording(start, (ssize_t)size) || compressor_of(start, size);
}

static struct error *refuse_foreign(const char *name, const u8 *start, size_t size)
{
	const char *program = compressor_of(start, size);

	if (!size)
		return error__new(
			"%s: is empty; make a recording with 'perfline record -- COMMAND'", name);
	if (program)
		return error__new(
			"%s: is compressed with %s; pipe it through '%s -dc' and read it with '-i -'",
			name, program, program);
	return error__new("%s: is not a perf.data file; make one with 'perfline record -- COMMAND'",
			  name);
}

/* What was read before a gzip stream went wrong is kept, as with any file that was cut off. */
static struct error *judge_end(struct source *source, int status, struct notes *notes)
{
	if (status == Z_ERRNO)
		return error__system(errno, "%s", source->name);
	if (status == Z_DATA_ERROR && !source->size)
		return error__new("%s: its gzip stream is damaged; copy it again", source->name);
	if (status == Z_DATA_ERROR)
		notes__warn(notes,
			    "%s: its gzip stream is damaged, so records may be wrong or missing",
			    source->name);
	source->is_cut_off = status != Z_OK;
	return NULL;
}

/* Replaces the source's descriptor with a spool. zlib passes on what is not gzip unchanged. */
static struct error *spool(struct source *source, struct notes *notes)
{
	AUTO_GZIP_READER stream = gzip_reader__open(source->fd);
	AUTO_FREE u8 *buffer = xmalloc(SPOOL_STEP);

	source->fd = -1;
	source->size = 0;
	gzbuffer(stream.file, SPOOL_STEP / 2);

	/* The magic comes first, so that an endless foreign stream is not spooled. */
	size_t got = gzip_reader__read(&stream, buffer, MAGIC_SIZE);

	if (!is_recording(buffer, (ssize_t)got)) {
		TRY(judge_end(source, stream.status, notes));
		return refuse_foreign(source->name, buffer, got);
	}
	TRY(file__open_temporary(&source->fd));
	for (; got; got = gzip_reader__read(&stream, buffer, SPOOL_STEP)) {
		if (!file__write_all(source->fd, buffer, got))
			return error__system(errno,
					     "%s: can't be copied to a temporary file (set TMPDIR)",
					     source->name);
		source->size += (u64)got;
	}
	return judge_end(source, stream.status, notes);
}

/* A recording names the files that a report opens, so another user's is not taken on trust. */
static struct error *examine(struct source *source, bool force)
{
	struct stat status;

	if (fstat(source->fd, &status))
		return error__system(errno, "%s", source->name);
	if (!force && status.st_uid && status.st_uid != geteuid())
		return error__new(
			"%s: belongs neither to you nor to root; use -f to read it anyway",
			source->name);
	source->owner = status.st_uid;
	source->modified = S_ISREG(status.st_mode) ? status.st_mtim : (struct timespec){ 0 };
	source->size = S_ISREG(status.st_mode) ? (u64)status.st_size : 0;
	source->stored_size = source->size ?: UINT64_MAX;
	return NULL;
}

static bool can_be_read_in_place(const struct source *source)
{
	u8 magic[MAGIC_SIZE];

	return source->size && lseek(source->fd, 0, SEEK_CUR) == 0 &&
	       is_recording(magic, file__read_at(source->fd, magic, sizeof(magic), 0));
}

struct error *source__open(struct source *source, const char *path, bool force, struct notes *notes)
{
	bool is_stdin = !strcmp(path, "-");

	*source = (struct source){
		.name = is_stdin ? "standard input" : path,
		.fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
			       : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY),
	};
	if (source->fd < 0 && errno == ENOENT)
		return error__new(
			"%s: does not exist; make it with 'perfline record -- COMMAND', or name a recording with -i",
			path);
	if (source->fd < 0)
		return error__system(errno, "%s", source->name);
	if (isatty(source->fd))
		return error__new("%s: is a terminal; pipe a recording in, or name one with -i",
				  source->name);

	TRY(examine(source, force || is_stdin));
	return can_be_read_in_place(source) ? NULL : spool(source, notes);
}

struct error *source__open_bare(struct source *source, const char *path, bool force)
{
	*source = (struct source){ .name = path, .fd = -1 };
	TRY(file__open_regular(path, &source->fd));
	return examine(source, force);
}

void source__close(struct source *source)
{
	file__close(&source->fd);
}

struct error *source__read(int fd, u64 offset, u64 size, struct strbuf *bytes)
{
	ssize_t got = file__read_at(fd, strbuf__extend(bytes, size), size, offset);

	if (got < 0)
		return error__system(errno, "can't be read");
	if ((u64)got < size)
		return error__new("shrank while it was being read; run the command again");
	return NULL;
}
