// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/split_unit.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "symbol/elf/section_reader.h"

/* Where a split unit may be, in the order in which libdw looks. */
struct split_paths {
	char *beside;	/* in the folder of the binary */
	char *as_built; /* in the one that it was compiled in */
};

static const char *unit_text(Dwarf_Die *unit, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr(unit, name, &attribute));
}

static char *path_in(const char *folder, const char *name)
{
	return name[0] == '/' ? xstrdup(name) : xasprintf("%s/%s", folder, name);
}

/* NULL if the file is packed or deleted. */
static char *real_path_of(const struct elf_file *file)
{
	AUTO_FREE char *descriptor = file__descriptor_path(file->fd);

	return realpath(descriptor, NULL);
}

static char *package_path(const struct elf_file *file)
{
	AUTO_FREE char *real = real_path_of(file);

	return xasprintf("%s.dwp", real ?: file->path);
}

static struct error *split_paths__init(struct split_paths *paths, const struct elf_file *file,
				       const char *name, const char *compiled_in)
{
	AUTO_FREE char *real = real_path_of(file);

	if (!real)
		return error__new("%s: is packed or deleted, so %s is not looked for", file->path,
				  name);

	AUTO_FREE char *folder = xasprintf("%.*s", (int)(basename(real) - real - 1), real);
	AUTO_FREE char *build_folder = path_in(folder, compiled_in ?: ".");

	*paths = (struct split_paths){ path_in(folder, name), path_in(build_folder, name) };
	return NULL;
}

static void split_paths__exit(struct split_paths *paths)
{
	free(paths->beside);
	free(paths->as_built);
}

static struct error *refuse_special(const char *path)
{
	struct stat status;

	if (path && !stat(path, &status) && !S_ISREG(status.st_mode))
		return error__new("%s: is not a regular file; remove it", path);
	return NULL;
}

static struct error *load_sections(struct dwarf_sections *sections, const struct elf_file *file,
				   unsigned int threads)
{
	TRY(dwarf_sections__load(sections, file, ".dwo", threads));
	return dwarf_sections__load_units(sections, file, ".dwo");
}

struct error *split_package__load(struct split_package *package, const struct elf_file *file,
				  unsigned int threads)
{
	AUTO_FREE char *path = package_path(file);
	AUTO_ELF_FILE packed = { 0 };

	if (!file__size(path))
		return NULL;
	TRY(elf_file__open(&packed, path, &(struct build_id){ 0 }));
	TRY(load_sections(&package->sections, &packed, threads));
	return elf_file__read_sections(&packed, (const char *[]){ ".debug_cu_index" }, 1, 1,
				       &package->table);
}

void split_package__exit(struct split_package *package)
{
	dwarf_sections__exit(&package->sections);
	strbuf__exit(&package->table);
}

/* Looks for @id in the hash table that @table is at, and steps over it. Rows count from 1. */
static u32 take_row_number(struct cursor *table, u32 slot_count, u64 id)
{
	struct cursor ids = cursor__slice(table, (u64)slot_count * sizeof(u64));
	struct cursor rows = cursor__slice(table, (u64)slot_count * sizeof(u32));

	for (u64 tries = 0, slot = id; tries < slot_count && !table->overrun;
	     tries++, slot += id >> 32 | 1) {
		slot &= slot_count - 1;

		struct cursor slot_id = cursor__from(ids, slot * sizeof(u64));
		struct cursor slot_row = cursor__from(rows, slot * sizeof(u32));
		u32 row = cursor__u32(&slot_row);

		if (!row || cursor__u64(&slot_id) == id)
			return row;
	}
	return 0;
}

static enum dwarf_section section_of_column(u32 column, bool is_version_5)
{
	switch (column) {
	case DW_SECT_INFO:
		return SECTION_INFO;
	case DW_SECT_ABBREV:
		return SECTION_ABBREV;
	case DW_SECT_STR_OFFSETS:
		return SECTION_STR_OFFSETS;
	case DW_SECT_RNGLISTS:
		return is_version_5 ? SECTION_RNGLISTS : DWARF_SECTIONS;
	default:
		return DWARF_SECTIONS;
	}
}

/* A package's table has a row for each unit, which gives the unit's part of each section. */
static void take_from_package(struct dwarf_sections *sections, const struct split_package *package,
			      const struct dwarf_unit *skeleton)
{
	struct cursor table = cursor__over(strbuf__text(&package->table), package->table.length,
					   skeleton->bytes.swapped);

	cursor__u32(&table); /* its version, which follows that of the units */

	u64 row_size = (u64)cursor__u32(&table) * sizeof(u32);
	u32 row_count = cursor__u32(&table), slot_count = cursor__u32(&table);
	u32 row = take_row_number(&table, slot_count, skeleton->split_id);
	struct cursor offsets = cursor__from(table, row * row_size);
	struct cursor sizes = cursor__from(offsets, row_count * row_size);

	sections->of[SECTION_STR] = package->sections.of[SECTION_STR];
	for (struct cursor columns = cursor__slice(&table, row_size);
	     row && cursor__left(&columns);) {
		enum dwarf_section section =
			section_of_column(cursor__u32(&columns), skeleton->format.version >= 5);
		u32 offset = cursor__u32(&offsets), size = cursor__u32(&sizes);

		if (section != DWARF_SECTIONS) {
			struct cursor rest = cursor__from(package->sections.of[section], offset);

			sections->of[section] = cursor__slice(&rest, size);
		}
	}
	dwarf_sections__find_units(sections);
}

static bool find_unit(struct split_unit *split, const struct dwarf_unit *skeleton)
{
	vector__for_each(offset, &split->sections.unit_offsets) {
		split->unit =
			unit_cache__open(&split->cache, &split->sections,
					 cursor__from(split->sections.of[SECTION_INFO], *offset));
		if (split->unit && split->unit->split_id == skeleton->split_id) {
			dwarf_unit__join(split->unit, skeleton);
			return true;
		}
	}
	split_unit__exit(split);
	return false;
}

static bool load_from(struct split_unit *split, const char *path, const struct dwarf_unit *skeleton)
{
	AUTO_ELF_FILE file = { 0 };

	error__free(elf_file__open(&file, path, &(struct build_id){ 0 })
			    ?: load_sections(&split->sections, &file, 1));
	return find_unit(split, skeleton);
}

struct error *split_unit__load(struct split_unit *split, const struct elf_file *file,
			       const struct split_package *package,
			       const struct dwarf_unit *skeleton)
{
	const char *name = dwarf_unit__string(
		skeleton, dwarf_entry__value(&skeleton->root, ATTRIBUTE_DWO_NAME));
	GUARD(split_paths__exit) struct split_paths paths = { 0 };

	take_from_package(&split->sections, package, skeleton);
	if (find_unit(split, skeleton))
		return NULL;
	TRY(split_paths__init(&paths, file, name ?: "", skeleton->folder));
	if (load_from(split, paths.beside, skeleton) || load_from(split, paths.as_built, skeleton))
		return NULL;
	TRY(refuse_special(paths.as_built));
	return error__new(
		"%s: is missing or of another build; restore it, or build without -gsplit-dwarf",
		paths.as_built);
}

void split_unit__exit(struct split_unit *split)
{
	unit_cache__exit(&split->cache);
	dwarf_sections__exit(&split->sections);
	*split = (struct split_unit){ 0 };
}

/* Only libdw can join the two, and it opens what it finds, so each place is looked at first. */
struct error *split_unit__open(const struct elf_file *file, Dwarf_Die *unit)
{
	const char *name = unit_text(unit, DW_AT_dwo_name) ?: unit_text(unit, DW_AT_GNU_dwo_name);

	if (!name)
		return NULL;

	GUARD(split_paths__exit) struct split_paths paths = { 0 };
	AUTO_FREE char *package = package_path(file);
	Dwarf_Die split = { 0 };
	const char *link;
	const void *id;

	TRY(split_paths__init(&paths, file, name, unit_text(unit, DW_AT_comp_dir)));
	TRY(refuse_special(package));
	TRY(refuse_special(paths.beside));
	TRY(refuse_special(paths.as_built));

	bool is_found =
		!dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) && split.addr;

	if (!is_found && file__size(package) && strverscmp(dwfl_version(NULL), "0.191") < 0)
		return error__new(
			"%s: libdw reads types from such a package only from version 0.191, and this is %s; keep the .dwo files, or upgrade libdw",
			package, dwfl_version(NULL));

	/* No tool gives it a supplement, which would be one more file for libdw to open. */
	if (!is_found || dwelf_dwarf_gnu_debugaltlink(dwarf_cu_getdwarf(split.cu), &link, &id))
		return error__new(
			"%s: is missing, of another build, or in a form that libdw can't read; restore it, or build without -gsplit-dwarf",
			paths.as_built);
	*unit = split;
	return NULL;
}
