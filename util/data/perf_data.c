// SPDX-License-Identifier: GPL-2.0-only
#include "data/perf_data.h"

#include <dirent.h>
#include <errno.h>
#include <event-parse.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/str.h"
#include "data/blocks.h"
#include "data/evlist.h"
#include "data/header.h"

/* The recording takes over the source's descriptor. */
static void add_part(struct perf_data *data, struct source *source, u64 start, u64 end)
{
	vector__push(&data->parts, (struct data_part){ source->fd, start, end, NULL });
	source->fd = -1;
}

static struct error *read_header(struct header *header, struct source *source)
{
	struct perf_data *data = header->data;
	struct data_part records;

	TRY(header__read(header, source, &records));
	add_part(data, source, records.start, records.end);
	if (data->is_pipe || data->tail_is_lost || header->is_from_simpleperf)
		TRY(header__gather(header, &records));
	if (!data->evlist.evsels.count)
		return error__new("describes no events; record it again");

	TRY(evlist__locate_ids(&data->evlist));
	if (!data->evlist.id_offset && data->evlist.evsels.count > 1)
		notes__warn(header->notes,
			    "%s: its samples don't name their events; all count for the first",
			    data->path);
	header__apply(header);
	return NULL;
}

static struct error *add_thread_file(struct perf_data *data, const char *name, bool force)
{
	AUTO_FREE char *path = xasprintf("%s/%s", data->path, name);
	AUTO_SOURCE source;

	TRY(source__open_bare(&source, path, force));
	add_part(data, &source, 0, source.size);
	return NULL;
}

/* "data.0", "data.1" and so on. */
static int is_thread_file(const struct dirent *entry)
{
	const char *number = str__after(entry->d_name, "data.");

	return number && *number && !number[strspn(number, "0123456789")];
}

static struct error *add_thread_files(struct perf_data *data, bool force)
{
	AUTO_FREE struct dirent **entries = NULL;
	int count = scandir(data->path, &entries, is_thread_file, versionsort);
	struct error *error = count < 0 ? error__system(errno, "%s", data->path) : NULL;

	for (int i = 0; i < count; i++) {
		error = error ?: add_thread_file(data, entries[i]->d_name, force);
		free(entries[i]);
	}
	return error;
}

static bool is_directory(const char *path)
{
	struct stat status;

	return strcmp(path, "-") != 0 && !stat(path, &status) && S_ISDIR(status.st_mode);
}

static struct error *open_directory_header(struct source *source, const char *folder, bool force,
					   struct notes *notes)
{
	AUTO_FREE char *path = xasprintf("%s/data", folder);
	struct stat status;

	if (stat(path, &status) ? errno == ENOENT : !S_ISREG(status.st_mode))
		return error__new(
			"%s: is a directory, and not one of 'perf record --threads'; name a recording with -i",
			folder);
	TRY(source__open(source, path, force, notes));
	source->name = folder;
	return NULL;
}

static struct error *load(struct perf_data *data, const char *path, bool force, struct notes *notes)
{
	GUARD(header__exit) struct header header = { .data = data, .notes = notes };
	AUTO_SOURCE source = { .fd = -1 };
	bool has_thread_files = is_directory(path);

	TRY(has_thread_files ? open_directory_header(&source, path, force, notes)
			     : source__open(&source, path, force, notes));
	data->path = xstrdup(source.name);
	data->owner = source.owner;
	data->modified = source.modified;
	data->tail_is_lost = source.is_cut_off;
	TRY(error__wrap(read_header(&header, &source), "%s", data->path));

	if (has_thread_files)
		TRY(add_thread_files(data, force));
	else if (header.is_of_directory)
		notes__warn(
			notes,
			"%s: is only the head of a recording; name its directory to read the rest",
			data->path);

	u64 stored_size = has_thread_files ? UINT64_MAX : source.stored_size;

	if (header.is_compressed)
		vector__for_each(part, &data->parts)
			TRY(error__wrap(data_part__find_blocks(part, data, stored_size, notes),
					"%s", data->path));
	return NULL;
}

struct error *perf_data__open(const char *path, bool force, struct notes *notes,
			      struct perf_data **data)
{
	*data = xcalloc(1, sizeof(**data));

	struct error *error = load(*data, path, force, notes);

	if (error)
		perf_data__close(MOVE(*data));
	return error;
}

void perf_data__close(struct perf_data *data)
{
	if (!data)
		return;
	vector__for_each(part, &data->parts) {
		file__close(&part->fd);
		block_table__delete(part->blocks);
	}
	vector__exit(&data->parts);
	evlist__exit(&data->evlist);
	env__exit(&data->env);
	tep_free(data->tracing);
	free(data->path);
	free(data);
}
