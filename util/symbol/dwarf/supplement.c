// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/supplement.h"

#include <dwarf.h>

#include "base/map.h"
#include "symbol/dwarf/form.h"
#include "symbol/elf/debug_file.h"
#include "symbol/elf/section_reader.h"

struct supplement_link {
	struct strbuf section;
	const char *name; /* NULL if the file has no link */
	struct build_id id;
	bool is_supplement; /* the file is one itself, and `id` is its own checksum */
};

DEFINE_MAP(moved_tables, u64, u64);

static void supplement_link__exit(struct supplement_link *link)
{
	strbuf__exit(&link->section);
}

static struct error *read_section(const struct elf_file *file, const char *name,
				  struct supplement_link *link, struct cursor *bytes)
{
	TRY(elf_file__read_sections(file, &name, 1, 1, &link->section));
	*bytes = cursor__over(strbuf__text(&link->section), link->section.length,
			      elf_file__is_swapped(file));
	return NULL;
}

static struct error *read_gnu_link(const struct elf_file *file, struct supplement_link *link)
{
	struct cursor bytes;

	TRY(read_section(file, ".gnu_debugaltlink", link, &bytes));

	const char *name = cursor__string(&bytes);

	link->name = cursor__left(&bytes) ? name : NULL;
	link->id = build_id__from(bytes.at, cursor__left(&bytes));
	return NULL;
}

static struct error *read_standard_link(const struct elf_file *file, struct supplement_link *link)
{
	struct cursor bytes;

	TRY(read_section(file, ".debug_sup", link, &bytes));
	if (!cursor__left(&bytes))
		return NULL;
	cursor__u16(&bytes); /* the version */
	link->is_supplement = cursor__u8(&bytes);
	link->name = cursor__string(&bytes);

	struct cursor checksum = cursor__slice(&bytes, cursor__uleb128(&bytes));

	link->id = build_id__from(checksum.at, cursor__left(&checksum));
	return bytes.overrun ? error__new("%s: its .debug_sup is damaged", file->path) : NULL;
}

static bool has_build_id(const struct elf_file *file, const struct build_id *id)
{
	return build_id__equal(&file->build_id, id);
}

static bool has_checksum(const struct elf_file *file, const struct build_id *checksum)
{
	GUARD(supplement_link__exit) struct supplement_link link = { 0 };
	struct error *error = read_standard_link(file, &link);
	bool agrees = !error && link.is_supplement && build_id__equal(&link.id, checksum);

	error__free(error);
	return agrees;
}

struct error *supplement__open(struct elf_file *supplement, const struct elf_file *file,
			       const char *root)
{
	GUARD(supplement_link__exit) struct supplement_link link = { 0 };
	bool is_standard = elf_file__section_named(file, ".debug_sup", &(GElf_Shdr){ 0 });

	TRY(is_standard ? read_standard_link(file, &link) : read_gnu_link(file, &link));
	if (!link.name || link.is_supplement ||
	    elf_file__open_supplement(file, root, link.name, &link.id,
				      is_standard ? has_checksum : has_build_id, supplement))
		return NULL;
	return error__new("%s: keeps part of its DWARF in %s, which is missing or of another build",
			  file->path, link.name);
}

static void copy_taken(struct strbuf *copy, const u8 *from, const struct cursor *bytes)
{
	strbuf__add(copy, from, (size_t)(bytes->at - from));
}

/* Returns false after the last attribute of an abbreviation. */
static bool copy_attribute(struct strbuf *copy, struct cursor *table)
{
	static const u8 gnu_form[] = { (DW_FORM_GNU_ref_alt & 0x7f) | 0x80,
				       DW_FORM_GNU_ref_alt >> 7 };
	const u8 *from = table->at;
	u64 name = cursor__uleb128(table);

	copy_taken(copy, from, table);
	from = table->at;

	u64 form = cursor__uleb128(table);

	if (form == DW_FORM_implicit_const)
		cursor__leb128(table, true);
	if (form == DW_FORM_ref_sup4)
		strbuf__add(copy, gnu_form, sizeof(gnu_form));
	else
		copy_taken(copy, from, table);
	return name || form;
}

/* GNU's form takes a byte more to name, so the tables move. Notes where each one starts now. */
static void copy_tables(struct strbuf *copy, struct cursor section, struct moved_tables *moved)
{
	for (const u8 *start = section.at; cursor__left(&section);) {
		const u8 *from = section.at;

		/* Units may share the tail of a table, so any abbreviation may start one. */
		*moved_tables__at(moved, (u64)(from - start)) = copy->length;

		bool is_end = !cursor__uleb128(&section);

		if (!is_end) {
			cursor__uleb128(&section); /* the tag, and whether it has children */
			cursor__u8(&section);
		}
		copy_taken(copy, from, &section);
		while (!is_end)
			is_end = !copy_attribute(copy, &section);
	}
}

/* Only 32-bit DWARF is changed, as only there GNU's form has four bytes too. */
static void redirect_units(Elf_Data *units, bool is_swapped, const struct moved_tables *moved)
{
	for (struct cursor rest = cursor__over(units->d_buf, units->d_size, is_swapped);
	     cursor__left(&rest);) {
		u8 offset_size;
		struct cursor unit =
			cursor__slice(&rest, cursor__initial_length(&rest, &offset_size));

		if (cursor__u16(&unit) >= 5)
			cursor__u16(&unit); /* the unit's type, and the size of an address */

		u8 *field = (u8 *)unit.at;
		const u64 *table = moved_tables__find(moved, cursor__u32(&unit));

		if (table && !unit.overrun && offset_size == sizeof(u32)) {
			u32 offset = is_swapped ? bswap_32((u32)*table) : (u32)*table;

			memcpy(field, &offset, sizeof(offset));
		}
	}
}

void supplement__use_gnu_forms(const struct elf_file *file, struct strbuf *abbreviations)
{
	GUARD(moved_tables__exit) struct moved_tables moved = { 0 };
	GElf_Shdr header;
	Elf_Data *tables =
		elf_getdata(elf_file__section_named(file, ".debug_abbrev", &header), NULL);
	Elf_Data *units = elf_getdata(elf_file__section_named(file, ".debug_info", &header), NULL);

	if (!tables || !tables->d_buf || !units || !units->d_buf)
		return;

	/* The old tables stay in front, for the units that are not redirected. */
	strbuf__add(abbreviations, tables->d_buf, tables->d_size);
	copy_tables(abbreviations, cursor__over(tables->d_buf, tables->d_size, false), &moved);
	redirect_units(units, elf_file__is_swapped(file), &moved);
	tables->d_buf = abbreviations->bytes;
	tables->d_size = abbreviations->length;
}
