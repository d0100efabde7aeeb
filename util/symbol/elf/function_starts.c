// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/elf/function_starts.h"

#include <dwarf.h>

#include "base/cursor.h"

/* The version, and the encodings that every linker uses. */
static const u8 index_head[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
				 DW_EH_PE_datarel | DW_EH_PE_sdata4 };

static void read_index(function_starts *starts, const Elf_Data *data, u64 address)
{
	struct cursor index = cursor__over(data->d_buf, data->d_size, false);
	const void *head = cursor__bytes(&index, sizeof(index_head));

	if (index.overrun || memcmp(head, index_head, sizeof(index_head)) != 0)
		return;
	cursor__u32(&index); /* where .eh_frame is */
	for (u32 left = cursor__u32(&index); left && cursor__left(&index) >= 8; left--) {
		vector__push(starts, address + (u64)(s32)cursor__u32(&index));
		cursor__u32(&index); /* where its entry is */
	}
}

void function_starts__load(function_starts *starts, const struct elf_file *file)
{
	GElf_Shdr header;
	Elf_Scn *section =
		file->elf ? elf_file__section_named(file, ".eh_frame_hdr", &header) : NULL;
	const Elf_Data *data = elf_rawdata(section, NULL);

	if (!section || !data || !data->d_buf)
		return;
	read_index(starts, data, header.sh_addr);
	if (starts->count && elf_file__section_named(file, ".text", &header) &&
	    header.sh_addr + header.sh_size > *vector__last(starts))
		vector__push(starts, header.sh_addr + header.sh_size);
}

bool function_starts__find(const function_starts *starts, u64 address, struct symbol *function)
{
	size_t next = PARTITION_POINT(i, starts->count, starts->items[i] <= address);

	if (!next || next == starts->count)
		return false;
	*function = (struct symbol){ .start = starts->items[next - 1], .end = starts->items[next] };
	return true;
}
