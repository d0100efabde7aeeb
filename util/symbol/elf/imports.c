// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/elf/imports.h"

#include "base/cursor.h"

static bool get_relocation(Elf_Data *data, int index, GElf_Rela *relocation)
{
	GElf_Rel plain;

	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, relocation);
	if (!gelf_getrel(data, index, &plain))
		return false;
	*relocation = (GElf_Rela){ .r_offset = plain.r_offset, .r_info = plain.r_info };
	return true;
}

DEFINE_MAP(names_by_address, u64, const char *);

/* An indirect function's symbol stands at the code that chooses its implementation. */
static void find_indirect_functions(struct names_by_address *names, const struct elf_file *file)
{
	struct symbol_section section;
	GElf_Sym symbol;
	const char *name;

	if (!symbol_section__open(&section, file, SHT_DYNSYM))
		return;
	for (size_t i = 1; (name = symbol_section__get(&section, i, &symbol)); i++) {
		if (GELF_ST_TYPE(symbol.st_info) != STT_GNU_IFUNC)
			continue;

		const char **known = names_by_address__at(names, symbol.st_value);

		if (!*known || (GELF_ST_BIND(symbol.st_info) == STB_GLOBAL && name[0] != '_'))
			*known = name;
	}
}

static bool is_indirect(const struct elf_file *file, const GElf_Rela *relocation)
{
	return GELF_R_TYPE(relocation->r_info) ==
	       (file->header.e_machine == EM_AARCH64 ? R_AARCH64_IRELATIVE : R_X86_64_IRELATIVE);
}

static void name_slots(struct got_slots *slots, const struct elf_file *file, const char *section,
		       const struct names_by_address *indirect)
{
	struct symbol_section symbols;
	GElf_Shdr header, got = { 0 };
	Elf_Data *data = elf_getdata(elf_file__section_named(file, section, &header), NULL);
	GElf_Rela relocation;
	GElf_Sym symbol;

	if (!data || !symbol_section__open(&symbols, file, SHT_DYNSYM))
		return;
	if (!elf_file__section_named(file, ".got", &got))
		got.sh_size = 0;
	for (int i = 0; get_relocation(data, i, &relocation); i++) {
		size_t index = GELF_R_SYM(relocation.r_info);
		const char **name =
			is_indirect(file, &relocation)
				? names_by_address__find(indirect, (u64)relocation.r_addend)
				: NULL;

		if (name)
			got_slots__at(slots, relocation.r_offset)->name = *name;
		else if (index)
			got_slots__at(slots, relocation.r_offset)->name =
				symbol_section__get(&symbols, index, &symbol);
		else if (relocation.r_offset - got.sh_addr < got.sh_size)
			got_slots__at(slots, relocation.r_offset)->target =
				(u64)relocation.r_addend;
	}
}

/* The slots of data, as against those of the PLT, can be megabytes of relocations. */
static void load_slots(struct got_slots *slots, const struct elf_file *file, bool with_data)
{
	GUARD(names_by_address__exit) struct names_by_address indirect = { 0 };

	find_indirect_functions(&indirect, file);
	name_slots(slots, file, ".rela.plt", &indirect);
	name_slots(slots, file, ".rel.plt", &indirect);
	if (with_data) {
		name_slots(slots, file, ".rela.dyn", &indirect);
		name_slots(slots, file, ".rel.dyn", &indirect);
	}
}

void got_slots__load(struct got_slots *slots, const struct elf_file *file)
{
	load_slots(slots, file, true);
}

/* An x86 stub is "[endbr] [mov $N,%r11d] [bnd] jmp *SLOT", where i386's PIC counts from the GOT. */
static u64 x86_slot(struct cursor stub, u64 address, const struct elf_file *file, u64 got)
{
	const u8 *start = stub.at;
	u8 byte = cursor__u8(&stub);

	if (byte == 0xf3 && cursor__bytes(&stub, 3))
		byte = cursor__u8(&stub);
	if (byte == 0x41 && cursor__bytes(&stub, 5))
		byte = cursor__u8(&stub);
	if (byte == 0xf2)
		byte = cursor__u8(&stub);

	u8 operand = cursor__u8(&stub);
	u64 displacement = (u64)(s32)cursor__u32(&stub);

	if (stub.overrun || byte != 0xff || (operand != 0x25 && operand != 0xa3))
		return 0;
	if (file->header.e_machine == EM_X86_64)
		return address + (u64)(stub.at - start) + displacement;
	return (u32)(operand == 0xa3 ? got + displacement : displacement);
}

/* An arm64 stub starts "adrp x16, PAGE; ldr x17, [x16, OFFSET]". */
static u64 arm64_slot(struct cursor stub, u64 address)
{
	u32 adrp = cursor__u32(&stub), load = cursor__u32(&stub);
	u32 pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);

	if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
		return 0;
	return (address & ~0xfffULL) + (u64)(s32)(pages << 11) * 2 + (load >> 10 & 0xfff) * 8ULL;
}

/* Stubs are read, not counted off, because each linker lays them out in its own way. */
static void add_section(struct symbol_table *table, const struct elf_file *file,
			const struct got_slots *slots, const char *section)
{
	GElf_Shdr header, got;
	Elf_Data *data = elf_getdata(elf_file__section_named(file, section, &header), NULL);
	bool is_arm64 = file->header.e_machine == EM_AARCH64;

	if (!data || !data->d_buf)
		return;
	if (!elf_file__section_named(file, ".got.plt", &got) &&
	    !elf_file__section_named(file, ".got", &got))
		return;

	size_t step = is_arm64 ? 4 : header.sh_entsize == 8 ? 8 : 16;

	for (size_t at = 0; at < data->d_size; at += step) {
		struct cursor stub =
			cursor__over((const u8 *)data->d_buf + at, data->d_size - at, false);
		u64 address = header.sh_addr + at;
		const struct got_slot *slot = got_slots__find(
			slots, is_arm64 ? arm64_slot(stub, address)
					: x86_slot(stub, address, file, got.sh_addr));

		if (slot && slot->name)
			symbol_table__add(table,
					  (struct symbol){
						  .start = address,
						  .end = address + (is_arm64 ? 16 : step),
						  .raw_name = arena__printf(&table->names, "%s@plt",
									    slot->name),
						  .kind = SYMBOL_FUNCTION,
						  .binding = SYMBOL_GLOBAL,
					  });
	}
}

void imports__add_stubs(struct symbol_table *table, const struct elf_file *file)
{
	static const char *const stubs[] = { ".plt", ".plt.sec", ".plt.got" };
	GUARD(got_slots__exit) struct got_slots slots = { 0 };
	u16 machine = file->header.e_machine;
	GElf_Shdr header;

	if (machine != EM_X86_64 && machine != EM_386 && machine != EM_AARCH64)
		return;
	load_slots(&slots, file, elf_file__section_named(file, ".plt.got", &header));
	for (size_t i = 0; i < ARRAY_SIZE(stubs); i++)
		add_section(table, file, &slots, stubs[i]);
}
