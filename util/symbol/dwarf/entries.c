// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/entries.h"

#include "base/str.h"
#include "symbol/dwarf/split_unit.h"
#include "symbol/dwarf/supplement.h"
#include "symbol/elf/section_reader.h"

/* Those that types and variables do without. They are left empty. */
static const char *const unused_sections[] = { ".debug_aranges", ".debug_frame", ".debug_mac*",
					       ".debug_names", ".debug_*pub*" };

struct compressed_sections {
	VECTOR(const char *) names;
	VECTOR(Elf_Scn *) sections;
};

/* With a size of 0, libelf reads nothing of a section, and its data can be replaced. */
static void empty_compressed(Elf *elf, struct compressed_sections *needed)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_COMPRESSED))
			continue;

		const char *name = elf_strptr(elf, names, header.sh_name) ?: "";

		if (!str__starts_with(name, ".debug_"))
			continue;
		header.sh_flags &= ~(u64)SHF_COMPRESSED;
		header.sh_size = 0;
		gelf_update_shdr(section, &header);
		if (!STR_MATCHES_ANY(unused_sections, name)) {
			vector__push(&needed->names, name);
			vector__push(&needed->sections, section);
		}
	}
}

static struct error *expand(struct libdw_file *view, const struct elf_file *file,
			    unsigned int threads)
{
	struct compressed_sections needed = { 0 };

	empty_compressed(view->elf, &needed);
	while (view->expanded.count < needed.names.count)
		vector__push(&view->expanded, (struct strbuf){ 0 });

	struct error *error = elf_file__read_sections(file, needed.names.items, needed.names.count,
						      threads, view->expanded.items);

	for (size_t i = 0; !error && i < needed.sections.count; i++) {
		Elf_Data *data = elf_getdata(needed.sections.items[i], NULL);

		if (data) {
			data->d_buf = view->expanded.items[i].bytes;
			data->d_size = view->expanded.items[i].length;
		}
	}
	vector__exit(&needed.names);
	vector__exit(&needed.sections);
	return error;
}

static bool has_compressed_sections(const struct elf_file *file)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_COMPRESSED)
			return true;
	}
	return false;
}

/* The headers are changed in a second Elf, because the file's own must go on describing it. */
static struct error *libdw_file__open(struct libdw_file *view, const struct elf_file *file,
				      unsigned int threads)
{
	bool has_standard_link = elf_file__section_named(file, ".debug_sup", &(GElf_Shdr){ 0 });

	if (file->header.e_type != ET_REL && (has_standard_link || has_compressed_sections(file)))
		view->elf = elf_begin(file->fd, ELF_C_READ, NULL);
	if (view->elf)
		TRY(expand(view, file, threads));
	if (view->elf && has_standard_link)
		supplement__use_gnu_forms(
			&(struct elf_file){ .elf = view->elf, .header = file->header },
			&view->abbreviations);
	view->dwarf = dwarf_begin_elf(view->elf ?: file->elf, DWARF_C_READ, NULL);
	return view->dwarf ? NULL : error__new("%s: %s", file->path, dwarf_errmsg(-1));
}

static void libdw_file__close(struct libdw_file *view)
{
	dwarf_end(view->dwarf);
	elf_end(view->elf);
	vector__for_each(section, &view->expanded)
		strbuf__exit(section);
	vector__exit(&view->expanded);
	strbuf__exit(&view->abbreviations);
}

struct error *dwarf_entries__open(struct dwarf_entries *entries, const struct elf_file *file,
				  const struct elf_file *supplement, unsigned int threads)
{
	entries->file = file;
	if (elf_file__is_overwritten(file))
		return error__new("%s: has changed while it was being read; run the report again",
				  file->path);
	if (supplement->elf)
		TRY(libdw_file__open(&entries->shared, supplement, threads));
	TRY(libdw_file__open(&entries->own, file, threads));

	/* Left to itself, libdw would open whatever the file names, even a FIFO. */
	dwarf_setalt(entries->own.dwarf, entries->shared.dwarf);
	return NULL;
}

void dwarf_entries__close(struct dwarf_entries *entries)
{
	libdw_file__close(&entries->own);
	libdw_file__close(&entries->shared);
}

Dwarf_Die dwarf_entries__find(const struct dwarf_entries *entries, u64 unit, u64 offset)
{
	Dwarf_Die root, entry;
	size_t header_size;
	Dwarf_Off next;

	if (dwarf_nextcu(entries->own.dwarf, unit, &next, &header_size, NULL, NULL, NULL) ||
	    !dwarf_offdie(entries->own.dwarf, unit + header_size, &root))
		return (Dwarf_Die){ 0 };

	struct error *error = split_unit__open(entries->file, &root);
	bool is_found =
		!error &&
		dwarf_offdie(dwarf_cu_getdwarf(root.cu),
			     dwarf_dieoffset(&root) - dwarf_cuoffset(&root) + offset, &entry);

	error__free(error);
	return is_found ? entry : (Dwarf_Die){ 0 };
}
