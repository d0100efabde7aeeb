// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/sections.h"

#include "base/arena.h"
#include "symbol/dwarf/form.h"
#include "symbol/elf/section_reader.h"

static const char *const section_names[DWARF_SECTIONS] = {
	[SECTION_ABBREV] = "abbrev",
	[SECTION_STR] = "str",
	[SECTION_STR_OFFSETS] = "str_offsets",
	[SECTION_LINE_STR] = "line_str",
	[SECTION_LINE] = "line",
	[SECTION_ADDR] = "addr",
	[SECTION_RANGES] = "ranges",
	[SECTION_RNGLISTS] = "rnglists",
	[SECTION_INFO] = "info",
};

static struct error *load(struct dwarf_sections *sections, const struct elf_file *file,
			  const char *suffix, size_t first, size_t end, unsigned int threads)
{
	GUARD(arena__exit) struct arena arena = { 0 };
	const char *names[DWARF_SECTIONS] = { 0 };

	for (size_t i = first; i < end; i++)
		names[i] = arena__printf(&arena, ".debug_%s%s", section_names[i], suffix);
	TRY(elf_file__read_sections(file, names + first, end - first, threads,
				    sections->contents + first));
	for (size_t i = first; i < end; i++) {
		const struct strbuf *contents = &sections->contents[i];

		sections->of[i] = cursor__over(strbuf__text(contents), contents->length,
					       elf_file__is_swapped(file));
	}
	return NULL;
}

struct error *dwarf_sections__load(struct dwarf_sections *sections, const struct elf_file *file,
				   const char *suffix, unsigned int threads)
{
	return load(sections, file, suffix, 0, SECTION_INFO, threads);
}

struct error *dwarf_sections__load_units(struct dwarf_sections *sections,
					 const struct elf_file *file, const char *suffix)
{
	TRY(load(sections, file, suffix, SECTION_INFO, DWARF_SECTIONS, 1));
	dwarf_sections__find_units(sections);
	return NULL;
}

void dwarf_sections__find_units(struct dwarf_sections *sections)
{
	const struct cursor units = sections->of[SECTION_INFO];

	for (struct cursor rest = units; cursor__left(&rest);
	     rest.at = cursor__first_unit(rest).end)
		vector__push(&sections->unit_offsets, (u64)(rest.at - units.at));
}

void dwarf_sections__exit(struct dwarf_sections *sections)
{
	for (size_t i = 0; i < DWARF_SECTIONS; i++)
		strbuf__exit(&sections->contents[i]);
	vector__exit(&sections->unit_offsets);
}
