// SPDX-License-Identifier: GPL-2.0-only
#include "record/jit_files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/random.h>

#include "base/file.h"
#include "data/side_band.h"

enum {
	MOST_DESCRIPTORS = 256
};

void jit_files__exit(struct jit_files *files)
{
	map__for_each(map, &files->maps)
		file__close(&map->value.folder);
	vector__for_each(dump, &files->dumps) {
		free(dump->path);
		file__close(&dump->fd);
	}
	map_place_by_pid__exit(&files->maps);
	vector__exit(&files->dumps);
}

static bool is_own_tmp(int folder)
{
	struct stat its, ours;

	return !fstat(folder, &its) && !stat("/tmp", &ours) && its.st_dev == ours.st_dev &&
	       its.st_ino == ours.st_ino;
}

static const struct jit_map_place *note_process(struct jit_files *files, u32 pid)
{
	bool is_new;
	struct jit_map_place *place = map_place_by_pid__claim(&files->maps, pid, &is_new);

	if (!is_new)
		return place;
	*place = jit_map_place__find(pid);
	if (is_own_tmp(place->folder) || files->descriptors == MOST_DESCRIPTORS)
		file__close(&place->folder);
	files->descriptors += place->folder >= 0;
	return place;
}

static void hold_dump(struct jit_files *files, const struct mmap_record *mapping)
{
	AUTO_FREE char *contained = xasprintf("/proc/%u/root%s", mapping->pid, mapping->path);
	u32 owner = note_process(files, mapping->pid)->owner;
	int fd = -1;

	vector__for_each(dump, &files->dumps) {
		if (!strcmp(dump->path, mapping->path))
			return;
	}
	if (files->descriptors == MOST_DESCRIPTORS)
		return;
	error__free(jit_file__open(AT_FDCWD, contained, owner, &fd));
	if (fd < 0)
		error__free(jit_file__open(AT_FDCWD, mapping->path, owner, &fd));
	if (fd < 0)
		return;
	vector__push(&files->dumps, (struct held_dump){ xstrdup(mapping->path), fd });
	files->descriptors++;
}

void jit_files__note(struct jit_files *files, const struct record *record)
{
	struct mmap_record mapping;

	if (record->type != PERF_RECORD_MMAP2 || !mmap_record__decode(&mapping, record) ||
	    !(mapping.protection & PROT_EXEC))
		return;
	if (jit_file__is_dump(mapping.path))
		hold_dump(files, &mapping);
	else if (jit_file__is_code_memory(mapping.path, mapping.build_id.size))
		note_process(files, mapping.pid);
}

static struct error *store(const char *path, int fd, struct env *env, struct cache_tally *tally)
{
	struct build_id id = { .size = BUILD_ID_MAX };

	if (getentropy(id.bytes, sizeof(id.bytes)))
		return error__system(errno, "%s: can't be given an id", path);
	TRY(build_cache__store(path, &id, JIT_CACHE_ITEM, fd, tally));
	vector__push(&env->build_ids, (struct env_build_id){ arena__strdup(&env->arena, path), id,
							     PERF_RECORD_MISC_USER });
	return NULL;
}

struct error *jit_files__store(const struct jit_files *files, struct env *env,
			       struct cache_tally *tally)
{
	AUTO_CLOSE int own_tmp = open("/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct error *error = NULL;

	vector__for_each(dump, &files->dumps)
		error = error__first(error, store(dump->path, dump->fd, env, tally));
	map__for_each(map, &files->maps) {
		struct jit_map_place place = map->value;
		AUTO_FREE char *path = jit_file__map_path(map->key);
		AUTO_CLOSE int fd = -1;

		/* Most programs that generate code write no map. */
		place.folder = place.folder < 0 ? own_tmp : place.folder;
		error__free(jit_map_place__open(&place, &fd));
		if (fd >= 0)
			error = error__first(error, store(path, fd, env, tally));
	}
	return error;
}
