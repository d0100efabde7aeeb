// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

#include "base/map.h"
#include "base/str.h"
#include "symbol/data_type.h"
#include "symbol/debug_file.h"
#include "symbol/line_table.h"
#include "symbol/relocatable.h"
#include "symbol/split_unit.h"

/* A stretch of the code of a unit or a function. */
struct code_range {
	u64 start, end;
	Dwarf_Die die;
};

typedef VECTOR(struct code_range) code_ranges;

DEFINE_MAP(functions_by_unit, const void *, code_ranges);
DEFINE_MAP(lines_by_unit, const void *, line_table);

/* From libdw's name of a file in one unit to its full path. */
DEFINE_MAP(full_paths, const char *, const char *);

struct debug_info {
	const struct elf_file *file;
	struct notes *notes;
	Dwarf *dwarf, *shared_dwarf;
	struct elf_file supplement;
	code_ranges units;
	struct functions_by_unit functions;
	struct lines_by_unit lines;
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
static struct error *attach_supplement(struct debug_info *info, const struct elf_file *file,
				       const char *root)
{
	const char *name;
	const void *bytes;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &name, &bytes);

	if (size <= 0)
		return NULL;

	struct build_id id = build_id__from(bytes, (size_t)size);

	if (elf_file__open_supplement(file, root, name, &id, &info->supplement))
		info->shared_dwarf = dwarf_begin_elf(info->supplement.elf, DWARF_C_READ, NULL);
	dwarf_setalt(info->dwarf, info->shared_dwarf);
	if (info->shared_dwarf)
		return NULL;
	return error__new("%s: keeps part of its DWARF in %s, which is missing or of another build",
			  file->path, name);
}

/* Turns @error into a warning. Returns whether there was none. */
static bool tolerate(const struct debug_info *info, const char *lack, struct error *error)
{
	if (error && info->notes)
		notes__warn(info->notes, "%s: %s", lack, error->message);
	error__free(error);
	return !error;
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
	tolerate(info, "no source lines", expand_units(file));
	if (file->header.e_type == ET_REL)
		relocatable__link_dwarf(file);
	info->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	if (!info->dwarf || !tolerate(info, "no source lines", attach_supplement(info, file, root)))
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
	map__for_each(unit, &info->lines)
		vector__exit(&unit->value);
	lines_by_unit__exit(&info->lines);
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

static struct source_line line_in(struct debug_info *info, Dwarf_Die *unit, u64 file, u64 line)
{
	Dwarf_Files *files;
	const char *name = dwarf_getsrcfiles(unit, &files, NULL)
				   ? NULL
				   : dwarf_filesrc(files, file, NULL, NULL);

	return name ? (struct source_line){ full_path(info, unit, name), (u32)line }
		    : (struct source_line){ 0 };
}

/* libdw has expanded the section in place. */
static struct cursor line_programs(const struct elf_file *file)
{
	GElf_Shdr header;
	Elf_Data *data =
		elf_getdata(elf_file__section_named(file, ".debug_line", &header)
				    ?: elf_file__section_named(file, ".zdebug_line", &header),
			    NULL);
	bool is_big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;

	if (!data || !data->d_buf)
		return cursor__over("", 0, false);
	return cursor__over(data->d_buf, data->d_size, is_big_endian != (BYTE_ORDER == BIG_ENDIAN));
}

static const line_table *lines_of(struct debug_info *info, Dwarf_Die *unit)
{
	bool is_new;
	line_table *lines = lines_by_unit__claim(&info->lines, unit->addr, &is_new);
	Dwarf_Word offset;

	if (is_new && die__number(unit, DW_AT_stmt_list, &offset)) {
		struct cursor programs = line_programs(info->file);

		cursor__bytes(&programs, offset);
		line_table__load(lines, programs);
	}
	return lines;
}

struct source_line debug_info__line_at(struct debug_info *info, u64 address)
{
	Dwarf_Die *unit = die_at(&info->units, address);
	const struct line_range *range =
		unit ? line_table__at(lines_of(info, unit), address) : NULL;

	return range ? line_in(info, unit, range->file, range->line) : (struct source_line){ 0 };
}

struct source_line debug_info__call_line(struct debug_info *info, Dwarf_Die *inlined)
{
	Dwarf_Word file, line;
	Dwarf_Die unit;

	if (!die__number(inlined, DW_AT_call_file, &file) ||
	    !die__number(inlined, DW_AT_call_line, &line) ||
	    !dwarf_diecu(inlined, &unit, NULL, NULL))
		return (struct source_line){ 0 };
	return line_in(info, &unit, file, line);
}

/* dwarf_decl_file() aborts on a split unit. A file's number counts in the attribute's unit. */
struct source_line debug_info__declared_line(struct debug_info *info, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file;
	Dwarf_Die unit;
	int line;

	if (dwarf_decl_line(die, &line) ||
	    dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &file) ||
	    !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL))
		return (struct source_line){ 0 };
	return line_in(info, &unit, file, (u32)line);
}

struct error *debug_info__complete_unit(struct debug_info *info, Dwarf_Die *unit)
{
	return split_unit__open(info->file, unit);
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

		tolerate(info, "no inlined functions", debug_info__complete_unit(info, &whole));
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
