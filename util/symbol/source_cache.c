// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/source_cache.h"

#include <zlib.h>

#include "base/file.h"
#include "base/parallel.h"
#include "base/str.h"
#include "symbol/binary.h"
#include "symbol/source_text.h"

/* The hash is part of the cache's format, so it is one that never changes. */
static char *item_of(const char *source)
{
	return xasprintf("source.%08lx.%.200s",
			 crc32(0, (const Bytef *)source, (uInt)strlen(source)), basename(source));
}

char *source_cache__find(const struct build_id *id, const char *source)
{
	AUTO_FREE char *item = item_of(source);

	return build_cache__find(id, item);
}

static struct error *map_item(struct elf_file *file, const struct build_id *id, const char *item)
{
	AUTO_FREE char *path = build_cache__find(id, item);

	return path ? elf_file__map(file, path, id) : NULL;
}

/* The same build may have been linked again since it was cached, after its files were touched. */
static struct timespec link_time(const struct source_search *search, const struct elf_file *cached)
{
	AUTO_ELF_FILE original = { 0 };

	error__free(elf_file__open(&original, search->binary, &search->id));
	return original.elf ? original.status.st_mtim : cached->status.st_mtim;
}

/* The sampled compilation units of a binary. */
struct sampled_units {
	struct debug_info *info;
	VECTOR(u64) addresses; /* one in each unit */
	struct interner paths; /* of all their source files */
	struct timespec linked;
};

static void sampled_units__init(struct sampled_units *units, const struct source_search *search,
				const struct elf_file *binary, const struct elf_file *debug)
{
	const struct debug_options options = { .threads = parallel__cpus(), .uses_cache = true };
	AUTO_FREE segment_list segments = { 0 };

	*units = (struct sampled_units){
		.info = debug_info__new(debug->elf ? debug : binary, "", &options),
		.linked = link_time(search, binary),
	};
	segment_list__load(&segments, binary);
	for (size_t i = 0; i < search->offset_count; i++) {
		u64 address = segment_list__address(&segments, search->offsets[i]);

		if (debug_info__add_files_at(units->info, address, &units->paths))
			vector__push(&units->addresses, address);
	}
}

static void sampled_units__exit(struct sampled_units *units)
{
	debug_info__delete(units->info);
	vector__exit(&units->addresses);
	interner__exit(&units->paths);
}

/*
 * A file may have been swapped for an older one, which only the time of its inode shows. That time
 * also moves for harmless reasons, so it counts only against a file that would replace a copy.
 */
static bool was_compiled(const struct sampled_units *units, const char *source, int fd,
			 bool replaces_copy)
{
	GUARD(arena__exit) struct arena arena = { 0 };
	enum source_match match = SOURCE_MAY_MATCH;
	struct source_text text;

	error__free(source_text__read(&text, fd, source, &arena));
	if (!text.line_count)
		return false;
	vector__for_each(address, &units->addresses) {
		enum source_match answer = source_text__compare(
			&text, source, debug_info__source_facts(units->info, *address, source));

		match = MAX(match, answer);
	}
	if (match != SOURCE_MAY_MATCH)
		return match == SOURCE_MATCHES;
	return !file_time__is_after(text.status.st_mtim, units->linked) &&
	       !(replaces_copy && file_time__is_after(text.status.st_ctim, units->linked));
}

/* A copy keeps the time of its original. */
static bool is_copy_of(const char *cached, const char *source)
{
	struct stat copy, original;

	return !stat(cached, &copy) && !stat(source, &original) &&
	       copy.st_size == original.st_size &&
	       !memcmp(&copy.st_mtim, &original.st_mtim, sizeof(copy.st_mtim));
}

/* Most failures only mean that the binary was built elsewhere, and reports explain those. */
static struct error *store_source(const struct source_search *search,
				  const struct sampled_units *units, const char *source)
{
	AUTO_FREE char *item = item_of(source);
	AUTO_FREE char *cached = build_cache__find(&search->id, item);
	AUTO_CLOSE int fd = -1;

	if (!cached || !is_copy_of(cached, source))
		error__free(file__open_regular(source, &fd));
	if (fd < 0 || !was_compiled(units, source, fd, cached))
		return NULL;
	return build_cache__store(search->binary, &search->id, item, fd, search->tally);
}

struct error *source_cache__store(const struct source_search *search)
{
	AUTO_ELF_FILE binary = { 0 };
	AUTO_ELF_FILE debug = { 0 };

	TRY(map_item(&binary, &search->id, "elf"));
	if (!binary.elf)
		return NULL;
	if (!elf_file__has_dwarf(&binary))
		TRY(map_item(&debug, &search->id, "debug"));

	GUARD(sampled_units__exit) struct sampled_units units;

	sampled_units__init(&units, search, &binary, &debug);
	vector__for_each(path, &units.paths.by_id) {
		if (path__is_users_own((*path)->bytes))
			TRY(store_source(search, &units, (*path)->bytes));
	}
	return NULL;
}
