// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

#include "base/map.h"
#include "base/str.h"
#include "symbol/dwarf/data_type.h"
#include "symbol/dwarf/line_table.h"
#include "symbol/dwarf/split_unit.h"
#include "symbol/elf/debug_file.h"
#include "symbol/elf/relocatable.h"

/* A stretch of the code of a unit or a function. */
struct dwarf_range {
	u64 start, end;
	Dwarf_Die die;
};

typedef VECTOR(struct dwarf_range) dwarf_range_list;

DEFINE_MAP(functions_by_unit, const void *, dwarf_range_list);
DEFINE_MAP(lines_by_unit, const void *, line_table);

struct unit_files {
	line_files files;
	const char *folder; /* that the unit was compiled in, or NULL */
	const char **paths; /* beside each file: its whole path, once that was needed */
	bool was_listed;
};

DEFINE_MAP(files_by_unit, const void *, struct unit_files);
DEFINE_MAP(skeleton_by_unit, const void *, Dwarf_Die);
DEFINE_MAP(facts_by_path, const char *, struct source_facts);
DEFINE_MAP(facts_by_unit, const void *, struct facts_by_path);

struct debug_info {
	const struct elf_file *file;
	struct notes *notes;
	Dwarf *dwarf, *shared_dwarf;
	struct elf_file supplement;
	dwarf_range_list units;
	struct functions_by_unit functions;
	struct lines_by_unit lines;
	struct files_by_unit files;
	struct skeleton_by_unit skeletons;
	struct facts_by_unit facts;
	struct interner paths;
};

static int compare_ranges(const void *left, const void *right)
{
	const struct dwarf_range *a = left, *b = right;

	return ORDER_BY(COMPARE(a->start, b->start), COMPARE(a->end, b->end));
}

static void add_ranges(dwarf_range_list *ranges, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;

	/* Code that the linker discarded is left at address 0. */
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		if (start && start < end)
			vector__push(ranges, (struct dwarf_range){ start, end, *die });
}

static Dwarf_Die *die_at(const dwarf_range_list *ranges, u64 address)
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
	map__for_each(unit, &info->files) {
		vector__exit(&unit->value.files);
		free(unit->value.paths);
	}
	files_by_unit__exit(&info->files);
	skeleton_by_unit__exit(&info->skeletons);
	map__for_each(unit, &info->facts) {
		map__for_each(file, &unit->value)
			vector__exit(&file->value.declarations);
		facts_by_path__exit(&unit->value);
	}
	facts_by_unit__exit(&info->facts);
	interner__exit(&info->paths);
	free(info);
}

Dwarf *debug_info__dwarf(struct debug_info *info)
{
	return info->units.count ? info->dwarf : NULL;
}

/* libdw has expanded the section in place. @name lacks its leading ".debug_". */
static struct cursor section_bytes(const struct elf_file *file, const char *name)
{
	AUTO_FREE char *plain = xasprintf(".debug_%s", name);
	AUTO_FREE char *compressed = xasprintf(".zdebug_%s", name);
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(elf_file__section_named(file, plain, &header)
					     ?: elf_file__section_named(file, compressed, &header),
				     NULL);
	bool is_big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;

	if (!data || !data->d_buf)
		return cursor__over("", 0, false);
	return cursor__over(data->d_buf, data->d_size, is_big_endian != (BYTE_ORDER == BIG_ENDIAN));
}

/* The cursor is overrun if the unit has no line program. */
static struct cursor line_program_of(const struct elf_file *file, Dwarf_Die *unit)
{
	struct cursor programs = section_bytes(file, "line");
	Dwarf_Word offset;

	cursor__bytes(&programs, die__number(unit, DW_AT_stmt_list, &offset) ? offset : UINT64_MAX);
	return programs;
}

/* A split unit numbers its files as its skeleton does. */
static void load_files(struct debug_info *info, Dwarf_Die unit, struct unit_files *files)
{
	Dwarf_Attribute attribute;
	const Dwarf_Die *skeleton = skeleton_by_unit__find(&info->skeletons, unit.addr);

	if (skeleton)
		unit = *skeleton;

	const Dwarf *dwarf = dwarf_cu_getdwarf(unit.cu);
	const struct elf_file *file = dwarf == info->dwarf ? info->file : &info->supplement;

	if (dwarf != info->dwarf && dwarf != info->shared_dwarf)
		return;

	struct line_strings strings = { section_bytes(file, "line_str"),
					section_bytes(file, "str") };

	line_files__load(&files->files, line_program_of(file, &unit), &strings);
	files->folder = dwarf_formstring(dwarf_attr_integrate(&unit, DW_AT_comp_dir, &attribute));
	files->paths = xcalloc(files->files.count + 1, sizeof(*files->paths));
}

static struct unit_files *files_of(struct debug_info *info, Dwarf_Die *unit)
{
	bool is_new;
	struct unit_files *files = files_by_unit__claim(&info->files, unit->addr, &is_new);

	if (is_new)
		load_files(info, *unit, files);
	return files;
}

/* A name is relative to its folder, and that to the folder of the build. NULL if there is none. */
static const char *path_of(struct debug_info *info, struct unit_files *files, u64 index)
{
	const struct line_file *file =
		index < files->files.count ? &files->files.items[index] : NULL;

	if (!file || !file->name || files->paths[index])
		return file ? files->paths[index] : NULL;

	const char *build = files->folder, *folder = file->name[0] == '/' ? NULL : file->folder;
	AUTO_STRBUF path = { 0 };

	if (build && file->name[0] != '/' &&
	    !(folder && (folder[0] == '/' || str__starts_with(folder, build))))
		strbuf__printf(&path, "%s/", build);
	if (folder)
		strbuf__printf(&path, "%s/", folder);
	strbuf__puts(&path, file->name);
	return files->paths[index] = interner__string(&info->paths, strbuf__text(&path));
}

static struct source_line line_in(struct debug_info *info, Dwarf_Die *unit, u64 file, u64 line)
{
	const char *path = path_of(info, files_of(info, unit), file);

	return (struct source_line){ path, path ? (u32)line : 0 };
}

bool debug_info__add_files_at(struct debug_info *info, u64 address, struct interner *paths)
{
	Dwarf_Die *unit = die_at(&info->units, address);
	struct unit_files *files = unit ? files_of(info, unit) : NULL;

	if (!files || files->was_listed)
		return false;
	files->was_listed = true;
	for (size_t i = 0; i < files->files.count; i++) {
		if (path_of(info, files, i))
			interner__string(paths, files->paths[i]);
	}
	return true;
}

static const line_table *lines_of(struct debug_info *info, Dwarf_Die *unit)
{
	bool is_new;
	line_table *lines = lines_by_unit__claim(&info->lines, unit->addr, &is_new);

	if (is_new)
		line_table__load(lines, line_program_of(info->file, unit));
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
	const Dwarf_Die skeleton = *unit;

	TRY(split_unit__open(info->file, unit));
	if (unit->addr != skeleton.addr)
		*skeleton_by_unit__at(&info->skeletons, unit->addr) = skeleton;
	return NULL;
}

static int add_function(Dwarf_Die *function, void *functions)
{
	add_ranges(functions, function);
	return DWARF_CB_OK;
}

static const dwarf_range_list *functions_of(struct debug_info *info, Dwarf_Die *unit)
{
	bool is_new;
	dwarf_range_list *functions =
		functions_by_unit__claim(&info->functions, unit->addr, &is_new);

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

DEFINE_MAP(path_by_checksum, u64, const char *);

/*
 * Returns whether every file has a checksum. Older clangs give a file that `#line` names the
 * checksum of the file with that directive, so files of two names must not have the same one.
 */
static bool add_checksums(struct debug_info *info, Dwarf_Die *unit, struct facts_by_path *facts)
{
	GUARD(path_by_checksum__exit) struct path_by_checksum owners = { 0 };
	struct unit_files *files = files_of(info, unit);
	bool has_all = true;

	for (size_t i = 0; i < files->files.count; i++) {
		const char *path = path_of(info, files, i);
		const u8 *md5 = files->files.items[i].md5;
		u64 start = 0;

		if (md5)
			memcpy(&start, md5, sizeof(start));
		if (!path || !start) {
			has_all &= !path;
			continue;
		}

		const char **owner = path_by_checksum__at(&owners, start);

		*owner = *owner ?: path;
		if (strcmp(basename(*owner), basename(path)) != 0) {
			facts_by_path__at(facts, *owner)->md5 = md5 = NULL;
			has_all = false;
		}
		facts_by_path__at(facts, path)->md5 = md5;
	}
	return has_all;
}

DEFINE_MAP(die_set, const void *, bool);

struct declaration_finder {
	struct debug_info *info;
	struct facts_by_path *facts;
	struct die_set seen;
};

static void add_declaration(struct declaration_finder *finder, Dwarf_Die die, bool is_function)
{
	Dwarf_Attribute attribute;
	bool is_new;
	int column = 0;

	dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attribute), &die);
	die_set__claim(&finder->seen, die.addr, &is_new);
	if (!is_new || dwarf_hasattr_integrate(&die, DW_AT_artificial))
		return;

	struct source_line place = debug_info__declared_line(finder->info, &die);
	const char *name = dwarf_diename(&die);

	/* An operator's name has spaces or none, and a lambda's is not written at all. */
	if (!name || !place.line || str__starts_with(name, "operator"))
		return;
	dwarf_decl_column(&die, &column);
	vector__push(&facts_by_path__at(finder->facts, place.file)->declarations,
		     (struct source_declaration){ name, place.line, (u32)column, is_function });
}

/*
 * The variables of an inlined function are left out, as they are most of an optimized unit's DWARF.
 * So are those of a function that the compiler made up.
 */
static void add_declarations(struct declaration_finder *finder, Dwarf_Die *function)
{
	AUTO_VECTOR(struct scope_to_visit {
		Dwarf_Die die;
		bool skips_variables;
	})
	scopes = { 0 };
	Dwarf_Die child;

	add_declaration(finder, *function, true);
	vector__push(&scopes,
		     (struct scope_to_visit){
			     *function, dwarf_hasattr_integrate(function, DW_AT_artificial) });
	while (scopes.count) {
		struct scope_to_visit scope = scopes.items[--scopes.count];

		for (int end = dwarf_child(&scope.die, &child); !end;
		     end = dwarf_siblingof(&child, &child)) {
			int tag = dwarf_tag(&child);
			bool is_call = tag == DW_TAG_inlined_subroutine;

			if (is_call || (!scope.skips_variables &&
					(tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)))
				add_declaration(finder, child, is_call);
			if (is_call || tag == DW_TAG_lexical_block)
				vector__push(&scopes,
					     (struct scope_to_visit){
						     child, scope.skips_variables || is_call });
		}
	}
}

const struct source_facts *debug_info__source_facts(struct debug_info *info, u64 address,
						    const char *path)
{
	Dwarf_Die *unit = die_at(&info->units, address);
	bool is_new;

	if (!unit)
		return NULL;

	struct facts_by_path *facts = facts_by_unit__claim(&info->facts, unit->addr, &is_new);

	if (is_new && !add_checksums(info, unit, facts)) {
		struct declaration_finder finder = { .info = info, .facts = facts };

		vector__for_each(function, functions_of(info, unit))
			add_declarations(&finder, &function->die);
		die_set__exit(&finder.seen);
	}
	return facts_by_path__find(facts, interner__string(&info->paths, path));
}
