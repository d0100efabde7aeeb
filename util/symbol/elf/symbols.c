// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/elf/symbols.h"

#include <assert.h>

bool symbol_section__open(struct symbol_section *section, const struct elf_file *file, u32 type)
{
	GElf_Shdr header;
	Elf_Scn *found = elf_file__section_of_type(file, type, &header);

	if (found)
		*section = (struct symbol_section){ file->elf, elf_getdata(found, NULL),
						    header.sh_link };
	return found && section->data;
}

const char *symbol_section__get(const struct symbol_section *section, size_t index,
				GElf_Sym *symbol)
{
	if (index > INT32_MAX || !gelf_getsym(section->data, (int)index, symbol))
		return NULL;
	return elf_strptr(section->elf, section->strings, symbol->st_name) ?: "";
}

/* The GOT's slots are no variables of the program's, whatever a linker calls them. */
static bool is_in_got(const char *name)
{
	const char *suffix = strrchr(name, '$');

	return !strcmp(name, "_GLOBAL_OFFSET_TABLE_") || (suffix && !strcmp(suffix, "$got"));
}

static enum symbol_kind kind_of(const GElf_Sym *symbol, const char *name, const GElf_Shdr *home)
{
	switch (GELF_ST_TYPE(symbol->st_info)) {
	case STT_FUNC:
	case STT_GNU_IFUNC:
		return SYMBOL_FUNCTION;
	case STT_OBJECT:
		return is_in_got(name) ? SYMBOL_MARKER : SYMBOL_VARIABLE;
	case STT_NOTYPE: /* a label in assembly */
		if (home->sh_flags & SHF_EXECINSTR &&
		    GELF_ST_VISIBILITY(symbol->st_other) != STV_HIDDEN)
			return SYMBOL_FUNCTION;
		return SYMBOL_MARKER;
	default:
		return SYMBOL_MARKER;
	}
}

static enum symbol_binding binding_of(const GElf_Sym *symbol)
{
	if (GELF_ST_BIND(symbol->st_info) == STB_WEAK)
		return SYMBOL_WEAK;
	return GELF_ST_BIND(symbol->st_info) == STB_GLOBAL ? SYMBOL_GLOBAL : SYMBOL_LOCAL;
}

/* Arm and RISC-V mark where code and data alternate with "$x", "$d" and the like. */
static bool is_mapping_symbol(const GElf_Sym *symbol, const char *name)
{
	return name[0] == '$' && GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE;
}

static void add_symbol(struct symbol_table *table, const struct elf_file *file,
		       const GElf_Sym *symbol, const char *name)
{
	GElf_Shdr home;
	u64 start = symbol->st_value;

	if (!*name || is_mapping_symbol(symbol, name) || symbol->st_shndx >= SHN_LORESERVE ||
	    !gelf_getshdr(elf_getscn(file->elf, symbol->st_shndx), &home) ||
	    !(home.sh_flags & SHF_ALLOC))
		return;

	if (file->header.e_type == ET_REL)
		start += home.sh_addr;

	/* The low bit marks Thumb code. */
	if (file->header.e_machine == EM_ARM && GELF_ST_TYPE(symbol->st_info) == STT_FUNC)
		start &= ~1ULL;

	symbol_table__add(table, (struct symbol){
					 .start = start,
					 .end = symbol->st_size ? start + symbol->st_size
								: home.sh_addr + home.sh_size,
					 .raw_name = arena__strdup(&table->names, name),
					 .kind = kind_of(symbol, name, &home),
					 .binding = binding_of(symbol) |
						    (symbol->st_size ? 0 : SYMBOL_UNSIZED),
				 });
}

bool elf_symbols__add(struct symbol_table *table, const struct elf_file *file, u32 type)
{
	assert(type == SHT_SYMTAB || type == SHT_DYNSYM);

	struct symbol_section section;
	GElf_Sym symbol;
	const char *name;

	if (!symbol_section__open(&section, file, type))
		return false;
	for (size_t i = 1; (name = symbol_section__get(&section, i, &symbol)); i++)
		add_symbol(table, file, &symbol, name);
	return true;
}
