// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/go_module.h"

#include "base/map.h"
#include "symbol/dwarf/form.h"

/* These are positions in a moduledata, in words. They have stayed the same since Go 1.16. */
enum {
	WORD_TABLE = 0,
	WORD_NAMES = 1,
	WORD_TEXT = 22,
};

DEFINE_MAP(words_by_address, u64, u64);

struct data_section {
	struct cursor bytes;
	u64 address;
	size_t word_size;

	/* In a position-independent program, a linker may leave pointers for the loader to fill. */
	struct words_by_address relocated;
};

static void read_relocations(struct data_section *section, const struct elf_file *file)
{
	GElf_Shdr header;
	GElf_Rela relocation;

	for (Elf_Scn *each = NULL; (each = elf_nextscn(file->elf, each));) {
		Elf_Data *data = gelf_getshdr(each, &header) && header.sh_type == SHT_RELA
					 ? elf_getdata(each, NULL)
					 : NULL;

		for (int i = 0; data && gelf_getrela(data, i, &relocation); i++) {
			if (!GELF_R_SYM(relocation.r_info) &&
			    relocation.r_offset - section->address < cursor__left(&section->bytes))
				*words_by_address__at(&section->relocated, relocation.r_offset) =
					(u64)relocation.r_addend;
		}
	}
}

static u64 word_at(const struct data_section *section, size_t position)
{
	u64 offset = position * section->word_size;
	const u64 *relocated =
		words_by_address__find(&section->relocated, section->address + offset);
	struct cursor word = cursor__from(section->bytes, offset);

	return relocated ? *relocated : cursor__sized_number(&word, section->word_size);
}

u64 go_module__text_start(const struct elf_file *file, u64 table, u64 names)
{
	GElf_Shdr header;
	Elf_Scn *found = elf_file__section_named(file, ".go.module", &header)
				 ?: elf_file__section_named(file, ".noptrdata", &header);
	const Elf_Data *data = found ? elf_rawdata(found, NULL) : NULL;

	if (!data || !data->d_buf)
		return 0;

	struct data_section section = {
		.bytes = cursor__over(data->d_buf, data->d_size, elf_file__is_swapped(file)),
		.address = header.sh_addr,
		.word_size = gelf_fsize(file->elf, ELF_T_ADDR, 1, EV_CURRENT),
	};
	u64 text = 0;

	read_relocations(&section, file);
	for (size_t at = 0; !text && (at + WORD_TEXT) * section.word_size < data->d_size; at++) {
		if (word_at(&section, at + WORD_TABLE) == table &&
		    word_at(&section, at + WORD_NAMES) == names)
			text = word_at(&section, at + WORD_TEXT);
	}
	words_by_address__exit(&section.relocated);
	return text;
}
