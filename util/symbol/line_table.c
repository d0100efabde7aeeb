// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/line_table.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

#include "base/map.h"

struct unit_range {
	u64 start, end;
	Dwarf_Die unit;
};

/* From libdw's name of a file in one unit to its full path. */
DEFINE_MAP(full_paths, const char *, const char *);

struct line_table {
	Dwarf *dwarf, *shared_dwarf;
	struct elf_file supplement;
	VECTOR(struct unit_range) ranges;
	struct full_paths full_paths;
	struct interner paths;
};

static int compare_ranges(const void *left, const void *right)
{
	const struct unit_range *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: COMPARE(a->end, b->end);
}

static void add_ranges(struct line_table *table, Dwarf_Die *unit)
{
	Dwarf_Addr base, start, end;

	/* Code that the linker discarded is left at address 0. */
	for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;)
		if (start && start < end)
			vector__push(&table->ranges, (struct unit_range){ start, end, *unit });
}

/* Left to itself, libdw would open whatever the file names, even a FIFO, and ignore the root. */
static bool attach_supplement(struct line_table *table, const struct elf_file *file,
			      const char *root)
{
	const char *name;
	const void *bytes;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(table->dwarf, &name, &bytes);

	if (size <= 0)
		return true;

	struct build_id id = build_id__from(bytes, (size_t)size);

	if (elf_file__open_supplement(file, root, name, &id, &table->supplement))
		table->shared_dwarf = dwarf_begin_elf(table->supplement.elf, DWARF_C_READ, NULL);
	dwarf_setalt(table->dwarf, table->shared_dwarf);
	return table->shared_dwarf;
}

struct line_table *line_table__new(const struct elf_file *file, const char *root)
{
	struct line_table *table = xcalloc(1, sizeof(*table));
	Dwarf_Die unit;

	table->dwarf = file->elf ? dwarf_begin_elf(file->elf, DWARF_C_READ, NULL) : NULL;
	if (!table->dwarf || !attach_supplement(table, file, root))
		return table;
	for (Dwarf_CU *at = NULL; !dwarf_get_units(table->dwarf, at, &at, NULL, NULL, &unit, NULL);)
		if (unit.addr)
			add_ranges(table, &unit);
	vector__sort(&table->ranges, compare_ranges);
	return table;
}

void line_table__delete(struct line_table *table)
{
	if (!table)
		return;
	dwarf_end(table->dwarf);
	dwarf_end(table->shared_dwarf);
	elf_file__close(&table->supplement);
	vector__exit(&table->ranges);
	full_paths__exit(&table->full_paths);
	interner__exit(&table->paths);
	free(table);
}

static const char *full_path(struct line_table *table, Dwarf_Die *unit, const char *name)
{
	const char **path = full_paths__at(&table->full_paths, name);
	Dwarf_Attribute attribute;

	if (*path)
		return *path;

	const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	bool is_whole = name[0] == '/' || !folder || !strncmp(name, folder, strlen(folder));
	AUTO_FREE char *joined = is_whole ? NULL : xasprintf("%s/%s", folder, name);

	*path = interner__string(&table->paths, joined ?: name);
	return *path;
}

struct source_line line_table__at(struct line_table *table, u64 address)
{
	struct unit_range *ranges = table->ranges.items;
	size_t before = PARTITION_POINT(i, table->ranges.count, ranges[i].start <= address);
	int number;

	if (!before || address >= ranges[before - 1].end)
		return (struct source_line){ 0 };

	Dwarf_Die *unit = &ranges[before - 1].unit;
	Dwarf_Line *line = dwarf_getsrc_die(unit, address);
	const char *name = dwarf_linesrc(line, NULL, NULL);

	if (!name || dwarf_lineno(line, &number))
		return (struct source_line){ 0 };
	return (struct source_line){ full_path(table, unit, name), (u32)number };
}
