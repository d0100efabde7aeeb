// SPDX-License-Identifier: GPL-2.0-only
#include "record/foreign_files.h"

#include <sys/mman.h>

#include "data/side_band.h"
#include "symbol/build_cache.h"

enum {
	HELD_LIMIT = 256 /* each takes a descriptor */
};

void foreign_files__exit(struct foreign_files *files)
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

void foreign_files__note(struct foreign_files *files, void *bytes)
{
	struct record record = record__at(bytes, false);
	struct mmap_record mapping;

	if (record.type != PERF_RECORD_MMAP2 || !mmap_record__decode(&mapping, &record) ||
	    !(mapping.protection & PROT_EXEC) || !mapping.build_id.size ||
	    files->held.count == HELD_LIMIT ||
	    build_id_set__find(&files->settled, mapping.build_id))
		return;

	AUTO_FREE char *inside = xasprintf("/proc/%u/root%s", mapping.pid, mapping.path);
	AUTO_ELF_FILE here = { 0 };
	struct elf_file there;

	if (!opens(&here, mapping.path, &mapping.build_id)) {
		if (!opens(&there, inside, &mapping.build_id))
			return;
		vector__push(&files->held, (struct foreign_file){ xstrdup(mapping.path), there });
	}
	*build_id_set__at(&files->settled, mapping.build_id) = true;
}

struct error *foreign_files__store(const struct foreign_files *files)
{
	vector__for_each(held, &files->held) {
		AUTO_FREE char *cached = build_cache__find(&held->file.build_id, "elf");

		if (!cached)
			TRY(build_cache__store(held->path, &held->file.build_id, "elf",
					       held->file.fd));
	}
	return NULL;
}
