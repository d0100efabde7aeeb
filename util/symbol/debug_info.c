// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

#include "base/map.h"
#include "base/str.h"
#include "symbol/debug_file.h"
#include "symbol/relocatable.h"
#include "symbol/split_unit.h"

/* A stretch of the code of a unit or a function. */
struct code_range {
	u64 start, end;
	Dwarf_Die die;
};

typedef VECTOR(struct code_range) code_ranges;

DEFINE_MAP(functions_by_unit, const void *, code_ranges);

/* From libdw's name of a file in one unit to its full path. */
DEFINE_MAP(full_paths, const char *, const char *);

struct debug_info {
	const struct elf_file *file;
	struct notes *notes;
	Dwarf *dwarf, *shared_dwarf;
	struct elf_file supplement;
	code_ranges units;
	struct functions_by_unit functions;
	struct full_paths full_paths;
	struct interner paths;
};

static int compare_ranges(const void *left, const void *right)
{
	const struct code_range *a = left, *b = right;

	return ORDER_BY(COMPARE(a->start, b->start), COMPARE(a->end, b->end));
}

static void add_ranges(code_ranges *ranges, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;

	/* Code that the linker discarded is left at address 0. */
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		if (start && start < end)
			vector__push(ranges, (struct code_range){ start, end, *die });
}

static Dwarf_Die *die_at(const code_ranges *ranges, u64 address)
{
	size_t before = PARTITION_POINT(i, ranges->count, ranges->items[i].start <= address);

	return before && address < ranges->items[before - 1].end ? &ranges->items[before - 1].die
								 : NULL;
}

/* Left to itself, libdw would open whatever the file names, even a FIFO, and ignore the root. */
static bool attach_supplement(struct debug_info *info, const struct elf_file *file,
			      const char *root)
{
	const char *name;
	const void *bytes;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &name, &bytes);

	if (size <= 0)
		return true;

	struct build_id id = build_id__from(bytes, (size_t)size);

	if (elf_file__open_supplement(file, root, name, &id, &info->supplement))
		info->shared_dwarf = dwarf_begin_elf(info->supplement.elf, DWARF_C_READ, NULL);
	dwarf_setalt(info->dwarf, info->shared_dwarf);
	return info->shared_dwarf;
}

static void warn(const struct debug_info *info, const char *lack, struct error *error)
{
	if (error && info->notes)
		notes__warn(info->notes, "%s: %s", lack, error->message);
	error__free(error);
}

/* libelf reads zstd from version 0.189 on, and only if it was built to. */
static struct error *expand_units(const struct elf_file *file)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file__section_named(file, ".debug_info", &header);

	if (!section || !(header.sh_flags & SHF_COMPRESSED) || elf_compress(section, 0, 0) >= 0)
		return NULL;
	return error__new(
		"%s: libelf can't expand its DWARF (%s); run 'objcopy --compress-debug-sections=zlib' on it",
		file->path, elf_errmsg(-1));
}

struct debug_info *debug_info__new(const struct elf_file *file, const char *root,
				   struct notes *notes)
{
	struct debug_info *info = xcalloc(1, sizeof(*info));
	Dwarf_Die unit;

	*info = (struct debug_info){ .file = file, .notes = notes };
	if (!file->elf)
		return info;
	warn(info, "no source lines", expand_units(file));
	if (file->header.e_type == ET_REL)
		relocatable__link_dwarf(file);
	info->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	if (!info->dwarf || !attach_supplement(info, file, root))
		return info;
	for (Dwarf_CU *at = NULL; !dwarf_get_units(info->dwarf, at, &at, NULL, NULL, &unit, NULL);)
		if (unit.addr)
			add_ranges(&info->units, &unit);
	vector__sort(&info->units, compare_ranges);
	return info;
}

void debug_info__delete(struct debug_info *info)
{
	if (!info)
		return;
	dwarf_end(info->dwarf);
	dwarf_end(info->shared_dwarf);
	elf_file__close(&info->supplement);
	vector__exit(&info->units);
	map__for_each(unit, &info->functions)
		vector__exit(&unit->value);
	functions_by_unit__exit(&info->functions);
	full_paths__exit(&info->full_paths);
	interner__exit(&info->paths);
	free(info);
}

Dwarf *debug_info__dwarf(struct debug_info *info)
{
	return info->units.count ? info->dwarf : NULL;
}

static const char *full_path(struct debug_info *info, Dwarf_Die *unit, const char *name)
{
	const char **path = full_paths__at(&info->full_paths, name);
	Dwarf_Attribute attribute;

	if (*path)
		return *path;

	const char *folder =
		dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));
	bool is_whole = name[0] == '/' || !folder || str__starts_with(name, folder);
	AUTO_FREE char *joined = is_whole ? NULL : xasprintf("%s/%s", folder, name);

	*path = interner__string(&info->paths, joined ?: name);
	return *path;
}

struct source_line debug_info__line_at(struct debug_info *info, u64 address)
{
	Dwarf_Die *unit = die_at(&info->units, address);
	Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address) : NULL;
	const char *name = dwarf_linesrc(line, NULL, NULL);
	int number;

	if (!name || dwarf_lineno(line, &number))
		return (struct source_line){ 0 };
	return (struct source_line){ full_path(info, unit, name), (u32)number };
}

struct source_line debug_info__call_line(struct debug_info *info, Dwarf_Die *inlined)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, line;
	Dwarf_Files *files;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) ||
	    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) ||
	    !dwarf_diecu(inlined, &unit, NULL, NULL) || dwarf_getsrcfiles(&unit, &files, NULL))
		return (struct source_line){ 0 };

	const char *name = dwarf_filesrc(files, file, NULL, NULL);

	return (struct source_line){ name ? full_path(info, &unit, name) : NULL, (u32)line };
}

static int add_function(Dwarf_Die *function, void *functions)
{
	add_ranges(functions, function);
	return DWARF_CB_OK;
}

static const code_ranges *functions_of(struct debug_info *info, Dwarf_Die *unit)
{
	bool is_new;
	code_ranges *functions = functions_by_unit__claim(&info->functions, unit->addr, &is_new);

	if (is_new) {
		Dwarf_Die whole = *unit;

		warn(info, "no inlined functions", split_unit__open(info->file, &whole));
		dwarf_getfuncs(&whole, add_function, functions, 0);
		vector__sort(functions, compare_ranges);
	}
	return functions;
}

bool debug_info__function_at(struct debug_info *info, u64 address, Dwarf_Die *function)
{
	Dwarf_Die *unit = die_at(&info->units, address);
	Dwarf_Die *found = unit ? die_at(functions_of(info, unit), address) : NULL;

	if (found)
		*function = *found;
	return found;
}

bool debug_info__code_of(struct debug_info *info, Dwarf_Die *function, u64 *address)
{
	Dwarf_Attribute attribute;
	Dwarf_Die unit, origin;

	if (!dwarf_diecu(function, &unit, NULL, NULL))
		return false;
	vector__for_each(range, functions_of(info, &unit)) {
		if (range->die.addr == function->addr ||
		    (dwarf_formref_die(dwarf_attr(&range->die, DW_AT_abstract_origin, &attribute),
				       &origin) &&
		     origin.addr == function->addr)) {
			*address = range->start;
			return true;
		}
	}
	return false;
}
