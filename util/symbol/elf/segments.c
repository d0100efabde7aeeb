// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/elf/segments.h"

static void add_sections(segment_list *segments, const struct elf_file *file)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_ALLOC &&
		    header.sh_type == SHT_PROGBITS)
			vector__push(segments,
				     (struct elf_segment){ header.sh_offset, header.sh_addr,
							   header.sh_size, header.sh_size,
							   header.sh_flags & SHF_EXECINSTR });
}

void segment_list__load(segment_list *segments, const struct elf_file *file)
{
	GElf_Phdr header;

	if (file->header.e_type == ET_REL)
		add_sections(segments, file);
	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			vector__push(segments,
				     (struct elf_segment){ header.p_offset, header.p_vaddr,
							   header.p_filesz, header.p_memsz,
							   header.p_flags & PF_X });
}

u64 segment_list__address(const segment_list *segments, u64 offset)
{
	const struct elf_segment *last = NULL;

	vector__for_each(segment, segments) {
		if (offset - segment->offset < segment->size)
			return offset - segment->offset + segment->address;
		if (segment->offset <= offset)
			last = segment;
	}
	/* The start of .bss shares a page of the file with the data before it. */
	return last ? offset - last->offset + last->address : offset;
}

u64 segment_list__offset(const segment_list *segments, u64 address)
{
	vector__for_each(segment, segments) {
		if (address - segment->address < segment->size)
			return address - segment->address + segment->offset;
	}
	return address;
}
