// SPDX-License-Identifier: GPL-2.0-only
#include "record/held_files.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/file.h"
#include "data/side_band.h"

enum {
	HELD_LIMIT = 512,      /* each takes a descriptor */
	HELD_HERE_LIMIT = 256, /* leaves room for those that can be had in no other way */
};

void held_files__exit(struct held_files *files)
{
	vector__for_each(held, &files->held) {
		free(held->path);
		elf_file__close(&held->file);
	}
	vector__exit(&files->held);
	build_id_set__exit(&files->settled);
}

static bool opens(struct elf_file *file, const char *path, const struct build_id *id)
{
	error__free(elf_file__open(file, path, id));
	return file->elf;
}

/* An open file would keep the recorded command from unmounting any other file system. */
static bool is_on_lasting_mount(const struct elf_file *file)
{
	static const char *const folders[] = { "/", ".", "/tmp" };
	struct stat own, other;

	if (fstat(file->fd, &own))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		if (!stat(folders[i], &other) && own.st_dev == other.st_dev)
			return true;
	}
	return false;
}

static bool may_hold_here(const struct held_files *files, const struct elf_file *file)
{
	struct rlimit most;

	return files->held.count < HELD_HERE_LIMIT && !getrlimit(RLIMIT_NOFILE, &most) &&
	       (rlim_t)file->fd < most.rlim_cur / 2 && is_on_lasting_mount(file);
}

void held_files__note(struct held_files *files, const struct record *record)
{
	struct mmap_record mapping;

	if (record->type != PERF_RECORD_MMAP2 || !mmap_record__decode(&mapping, record) ||
	    !(mapping.protection & PROT_EXEC) || !mapping.build_id.size ||
	    files->held.count == HELD_LIMIT ||
	    build_id_set__find(&files->settled, mapping.build_id))
		return;

	AUTO_FREE char *inside = xasprintf("/proc/%u/root%s", mapping.pid, mapping.path);
	struct elf_file file;
	bool is_here = opens(&file, mapping.path, &mapping.build_id);

	if (!is_here && !opens(&file, inside, &mapping.build_id))
		return;
	if (is_here && !may_hold_here(files, &file))
		elf_file__close(&file);
	else
		vector__push(&files->held, (struct held_file){ xstrdup(mapping.path), file });
	*build_id_set__at(&files->settled, mapping.build_id) = true;
}

void held_files__add(struct held_files *files, const char *path, const char *mapped_path)
{
	struct elf_file file;

	if (opens(&file, path, &(struct build_id){ 0 }))
		vector__push(&files->held, (struct held_file){ xstrdup(mapped_path), file });
}

void held_files__store(const struct held_files *files, struct cache_tally *tally)
{
	vector__for_each(held, &files->held) {
		AUTO_FREE char *cached = build_cache__find(&held->file.build_id, "elf");
		AUTO_ELF_FILE here = { 0 };
		struct stat status;

		if (!fstat(held->file.fd, &status) && file__size(cached) < (u64)status.st_size &&
		    !opens(&here, held->path, &held->file.build_id))
			error__free(build_cache__store(held->path, &held->file.build_id, "elf",
						       held->file.fd, tally));
	}
}
