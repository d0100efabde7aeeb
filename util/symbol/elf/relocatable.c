// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/elf/relocatable.h"

#include <endian.h>
#include <string.h>

#include "base/str.h"

static bool is_named(const struct elf_file *file, const GElf_Shdr *header, const char *prefix)
{
	size_t names;

	return !elf_getshdrstrndx(file->elf, &names) &&
	       str__starts_with(elf_strptr(file->elf, names, header->sh_name) ?: "", prefix);
}

/* The kernel keeps the code that runs once apart, so that it can free it. */
static bool is_lasting_code(const struct elf_file *file, const GElf_Shdr *header)
{
	return header->sh_flags & SHF_EXECINSTR && !is_named(file, header, ".init");
}

static u64 place(const struct elf_file *file, bool lasting_code, u64 address)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC) ||
		    is_lasting_code(file, &header) != lasting_code)
			continue;

		u64 mask = (header.sh_addralign ?: 1) - 1;

		header.sh_addr = (address + mask) & ~mask;
		address = header.sh_addr + header.sh_size;
		gelf_update_shdr(section, &header);
	}
	return address;
}

void relocatable__lay_out(const struct elf_file *file)
{
	place(file, false, place(file, true, RELOCATABLE_BASE));
}

/* How many bytes a relocation fills with an absolute value; 0 for any other kind. */
static size_t width_of(const struct elf_file *file, u64 type)
{
	static const struct {
		u16 machine, type, width;
	} kinds[] = {
		{ EM_X86_64, R_X86_64_64, 8 },
		{ EM_X86_64, R_X86_64_32, 4 },
		{ EM_AARCH64, R_AARCH64_ABS64, 8 },
		{ EM_AARCH64, R_AARCH64_ABS32, 4 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (kinds[i].machine == file->header.e_machine && kinds[i].type == type)
			return kinds[i].width;
	return 0;
}

static void apply(const struct elf_file *file, Elf_Data *relocations, Elf_Data *symbols,
		  Elf_Data *target)
{
	GElf_Rela relocation;
	GElf_Sym symbol;
	GElf_Shdr home;

	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
		size_t width = width_of(file, GELF_R_TYPE(relocation.r_info));

		if (width > target->d_size || relocation.r_offset > target->d_size - width ||
		    !gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol) ||
		    !gelf_getshdr(elf_getscn(file->elf, symbol.st_shndx), &home))
			continue;

		u64 value = htole64(home.sh_addr + symbol.st_value + (u64)relocation.r_addend);

		memcpy((u8 *)target->d_buf + relocation.r_offset, &value, width);
	}
}

void relocatable__link_dwarf(const struct elf_file *file)
{
	GElf_Shdr header, target_header;

	if (file->header.e_ident[EI_DATA] != ELFDATA2LSB)
		return;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA)
			continue;

		Elf_Scn *target = elf_getscn(file->elf, header.sh_info);

		if (!gelf_getshdr(target, &target_header) ||
		    !is_named(file, &target_header, ".debug_") ||
		    (target_header.sh_flags & SHF_COMPRESSED && elf_compress(target, 0, 0) < 0))
			continue;

		Elf_Data *data = elf_getdata(target, NULL);

		if (data && data->d_buf)
			apply(file, elf_getdata(section, NULL),
			      elf_getdata(elf_getscn(file->elf, header.sh_link), NULL), data);
	}
}
