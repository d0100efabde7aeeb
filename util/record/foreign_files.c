// SPDX-License-Identifier: GPL-2.0-only
#include "record/foreign_files.h"

#include <sys/mman.h>

#include "symbol/build_cache.h"

enum {
	HELD_LIMIT = 256 /* each takes a descriptor */
};

struct mapping_record {
	struct perf_event_header header;
	u32 pid, tid;
	u64 start, length, page_offset;
	u8 id_size, reserved[3], id[20];
	u32 protection, flags;
	char path[];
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

void foreign_files__note(struct foreign_files *files, const struct perf_event_header *record)
{
	const struct mapping_record *mapping = (const void *)record;

	if (record->type != PERF_RECORD_MMAP2 || !(record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) ||
	    !(mapping->protection & PROT_EXEC) || !mapping->id_size ||
	    files->held.count == HELD_LIMIT)
		return;

	struct build_id id = build_id__from(mapping->id, mapping->id_size);

	if (build_id_set__find(&files->settled, id))
		return;

	AUTO_FREE char *inside = xasprintf("/proc/%u/root%s", mapping->pid, mapping->path);
	AUTO_ELF_FILE here = { 0 };
	struct elf_file there;

	if (!opens(&here, mapping->path, &id)) {
		if (!opens(&there, inside, &id))
			return;
		vector__push(&files->held, (struct foreign_file){ xstrdup(mapping->path), there });
	}
	*build_id_set__at(&files->settled, id) = true;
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
