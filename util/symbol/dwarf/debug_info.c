// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/debug_info.h"

#include <stdatomic.h>

#include "base/parallel.h"
#include "symbol/dwarf/index_cache.h"
#include "symbol/dwarf/indexing.h"
#include "symbol/dwarf/supplement.h"
#include "symbol/dwarf/unit_facts.h"
#include "symbol/elf/relocatable.h"

enum {
	UNITS_PER_THREAD = 16,
	LEAST_CACHED_BYTES = 1 << 20, /* of units; fewer are indexed within a few milliseconds */
};

struct loaded_unit {
	struct code_unit code;
	struct facts_by_path facts;
	bool has_lines, has_facts, was_listed, was_entered;
};

DEFINE_MAP(unit_by_offset, u64, struct loaded_unit *);

struct debug_info {
	const struct elf_file *file;
	struct elf_file supplement;
	struct debug_options options;
	struct index_file index;
	bool is_from_cache;
	struct unit_by_offset units;
	struct interner paths;
	struct dwarf_entries entries;
};

/* Turns @error into a warning. Returns whether there was none. */
static bool tolerate(const struct debug_info *info, const char *lack, struct error *error)
{
	if (error && info->options.notes)
		notes__warn(info->options.notes, "%s: %s", lack, error->message);
	error__free(error);
	return !error;
}

/* A file that was expanded into memory has no links, and no time that would stay the same. */
static bool uses_cache(const struct debug_info *info)
{
	return info->options.uses_cache && info->file->build_id.size && info->file->status.st_nlink;
}

static void make_index(struct debug_info *info)
{
	struct indexing indexing = { .file = info->file,
				     .supplement = &info->supplement,
				     .threads = info->options.threads,
				     .progress = info->options.progress };

	index_file__close(&info->index);
	info->is_from_cache = false;
	if (!tolerate(info, "no source lines", indexing__run(&indexing, &info->index)) ||
	    !uses_cache(info) || indexing.unit_bytes < LEAST_CACHED_BYTES ||
	    indexing.lacks_split_unit || elf_file__is_overwritten(info->file))
		return;

	/* Without the cache, the next report is only slower. */
	struct error *error = index_cache__store(&info->file->build_id, info->index.fd);

	if (error && info->options.notes)
		notes__detail(info->options.notes, "%s: its index is not kept: %s",
			      info->file->path, error->message);
	error__free(error);
}

struct debug_info *debug_info__new(const struct elf_file *file, const char *root,
				   const struct debug_options *options)
{
	struct debug_info *info = xmalloc(sizeof(*info));

	*info = (struct debug_info){ .file = file, .options = *options, .index = INDEX_FILE_INIT };
	if (!file->elf || !elf_file__has_dwarf(file) ||
	    !tolerate(info, "no source lines", supplement__open(&info->supplement, file, root)))
		return info;
	if (file->header.e_type == ET_REL)
		relocatable__link_dwarf(file);

	int cached = uses_cache(info) ? index_cache__open(&file->build_id) : -1;

	info->is_from_cache = cached >= 0 && index_file__open(&info->index, cached, file);
	if (!info->is_from_cache)
		make_index(info);
	return info;
}

void debug_info__delete(struct debug_info *info)
{
	if (!info)
		return;
	map__for_each(unit, &info->units) {
		code_unit__exit(&unit->value->code);
		unit_facts__exit(&unit->value->facts);
		free(unit->value);
	}
	unit_by_offset__exit(&info->units);
	dwarf_entries__close(&info->entries);
	elf_file__close(&info->supplement);
	index_file__close(&info->index);
	interner__exit(&info->paths);
	free(info);
}

/* Returns whether a damaged index was replaced, so that reading it again may work. */
static bool repair_index(struct debug_info *info)
{
	if (!info->is_from_cache)
		return false;
	make_index(info);
	return true;
}

static struct loaded_unit *add_unit(struct debug_info *info, const struct unit_index *index)
{
	struct loaded_unit *unit = xcalloc(1, sizeof(*unit));

	unit->code =
		(struct code_unit){ .owner = info, .index = *index, .all_paths = &info->paths };
	return *unit_by_offset__at(&info->units, index->summary.offset) = unit;
}

struct wanted_unit {
	const struct unit_range *range;
	struct unit_index index;
	bool was_read;
};

DEFINE_MAP(wanted_units, u64, struct wanted_unit);

struct prefetch {
	const struct index_file *file;
	struct wanted_units units;
	atomic_size_t next;
};

static struct error *read_wanted(void *context, unsigned int worker UNUSED)
{
	struct prefetch *prefetch = context;

	for (size_t i; (i = atomic_fetch_add(&prefetch->next, 1)) < map__count(&prefetch->units);) {
		struct wanted_unit *unit = &prefetch->units.entries.items[i].value;

		unit->was_read = index_file__read_index(prefetch->file, unit->range, &unit->index);
	}
	return NULL;
}

void debug_info__prefetch(struct debug_info *info, const u64 *addresses, size_t count)
{
	struct prefetch prefetch = { .file = &info->index };

	for (size_t i = 0; i < count; i++) {
		const struct unit_range *range = index_file__find(&info->index, addresses[i]);

		if (range && !unit_by_offset__find(&info->units, range->unit))
			wanted_units__at(&prefetch.units, range->unit)->range = range;
	}
	error__free(
		parallel__run((unsigned int)MIN(info->options.threads ?: 1,
						map__count(&prefetch.units) / UNITS_PER_THREAD + 1),
			      read_wanted, &prefetch));
	map__for_each(unit, &prefetch.units) {
		if (unit->value.was_read)
			add_unit(info, &unit->value.index);
	}
	wanted_units__exit(&prefetch.units);
}

/* NULL if no unit has code there. */
static struct loaded_unit *unit_at(struct debug_info *info, u64 address)
{
	const struct unit_range *range = index_file__find(&info->index, address);
	struct loaded_unit **known = range ? unit_by_offset__find(&info->units, range->unit) : NULL;
	struct unit_index index = { 0 };

	if (!range || known)
		return known ? *known : NULL;
	if (!index_file__read_index(&info->index, range, &index))
		return repair_index(info) ? unit_at(info, address) : NULL;
	return add_unit(info, &index);
}

static void load_lines(struct debug_info *info, u64 address, line_table *lines)
{
	const struct unit_range *range = index_file__find(&info->index, address);
	AUTO_STRBUF program = { 0 };

	if (range && index_file__read_frame(&info->index, range->line_program, &program))
		line_table__load(lines, cursor__over(program.bytes, program.length,
						     elf_file__is_swapped(info->file)));
	else if (repair_index(info))
		load_lines(info, address, lines);
}

struct source_line debug_info__line_at(struct debug_info *info, u64 address)
{
	struct loaded_unit *unit = unit_at(info, address);

	if (!unit)
		return (struct source_line){ 0 };
	if (!unit->has_lines)
		load_lines(info, address, &unit->code.lines);
	unit->has_lines = true;
	return code_unit__line_at(&unit->code, address);
}

bool debug_info__add_files_at(struct debug_info *info, u64 address, struct interner *paths)
{
	struct loaded_unit *unit = unit_at(info, address);

	if (!unit || unit->was_listed)
		return false;
	unit->was_listed = true;
	for (u32 file = 0; file < unit->code.index.summary.file_count; file++) {
		const char *path = code_unit__path(&unit->code, file);

		if (path)
			interner__string(paths, path);
	}
	return true;
}

const struct source_facts *debug_info__source_facts(struct debug_info *info, u64 address,
						    const char *path)
{
	struct loaded_unit *unit = unit_at(info, address);

	if (!unit)
		return NULL;
	if (!unit->has_facts)
		unit_facts__load(&unit->facts, &unit->code);
	unit->has_facts = true;
	return facts_by_path__find(&unit->facts, interner__string(&info->paths, path));
}

struct code_scope debug_info__function_at(struct debug_info *info, u64 address)
{
	struct loaded_unit *unit = unit_at(info, address);

	if (!unit)
		return (struct code_scope){ 0 };

	const struct unit_index *index = &unit->code.index;
	u32 scope = unit_index__function_at(index, address);

	if (!unit->was_entered && index->summary.problem)
		tolerate(info, "no inlined functions",
			 error__new("%s", unit_index__text(index, index->summary.problem)));
	unit->was_entered = true;
	return (struct code_scope){ scope == INDEX_NONE ? NULL : &unit->code, scope };
}

static bool has_inlined(struct code_unit *unit, const char *name)
{
	for (u32 i = 0; i < unit->index.scopes.count; i++) {
		const char *own =
			code_function__name(code_scope__function((struct code_scope){ unit, i }));

		if (unit->index.scopes.items[i].is_inlined && own && !strcmp(own, name))
			return true;
	}
	return false;
}

enum inlining debug_info__inlining_of(struct debug_info *info, const char *name)
{
	for (size_t i = 0; i < info->index.ranges.count; i++)
		unit_at(info, info->index.ranges.items[i].range.start);
	map__for_each(unit, &info->units) {
		if (has_inlined(&unit->value->code, name))
			return INLINED;
	}
	return map__count(&info->units) ? NEVER_INLINED : INLINING_UNKNOWN;
}

struct dwarf_entries *debug_info__entries(struct debug_info *info)
{
	if (!info->entries.file && info->index.ranges.count)
		tolerate(info, "no types or variables",
			 dwarf_entries__open(&info->entries, info->file, &info->supplement,
					     info->options.threads));
	return info->entries.own.dwarf ? &info->entries : NULL;
}

Dwarf_Die code_scope__entry(struct code_scope scope)
{
	const struct dwarf_entries *entries =
		scope.unit ? debug_info__entries(scope.unit->owner) : NULL;

	if (!entries)
		return (Dwarf_Die){ 0 };

	const struct unit_index *index = &scope.unit->index;

	return dwarf_entries__find(entries, index->summary.offset,
				   index->scopes.items[scope.number].entry);
}
