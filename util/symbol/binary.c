// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/binary.h"

#include <sys/stat.h>

#include "base/file.h"
#include "symbol/debug_file.h"
#include "symbol/debug_info.h"
#include "symbol/elf_symbols.h"

static struct error *open_file(struct binary *binary)
{
	if (binary->file.elf)
		return NULL;

	AUTO_FREE char *path = xasprintf("%s%s", binary->root, binary->path);

	return elf_file__open(&binary->file, path, &binary->build_id);
}

static bool open_debug(struct binary *binary)
{
	return elf_file__open_debug(&binary->file, binary->root, binary->path, &binary->debug);
}

static void add_sections(segment_list *segments, const struct elf_file *file)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_ALLOC &&
		    header.sh_type == SHT_PROGBITS)
			vector__push(segments, (struct segment){ header.sh_offset, header.sh_addr,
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
			vector__push(segments, (struct segment){ header.p_offset, header.p_vaddr,
								 header.p_filesz, header.p_memsz,
								 header.p_flags & PF_X });
}

static void add_mini_debug(struct binary *binary)
{
	AUTO_ELF_FILE mini = { 0 };

	binary->mini_debug_problem = elf_file__open_mini_debug(&binary->file, &mini);
	if (mini.elf)
		elf_symbols__add(&binary->symbols, &mini, SHT_SYMTAB);
}

static void load_symbols(struct binary *binary)
{
	struct symbol_table *table = &binary->symbols;

	if (!elf_symbols__add(table, &binary->file, SHT_SYMTAB) &&
	    !(open_debug(binary) && elf_symbols__add(table, &binary->debug, SHT_SYMTAB)))
		add_mini_debug(binary);
	elf_symbols__add(table, &binary->file, SHT_DYNSYM);
	vector__for_each(symbol, &table->symbols)
		binary->has_functions |= symbol->kind == SYMBOL_FUNCTION;
	imports__add_stubs(table, &binary->file);
	symbol_table__seal(table);
}

struct error *binary__load(struct binary *binary, const char *root, const char *path,
			   const struct build_id *wanted)
{
	*binary = (struct binary){ .root = root, .path = path, .build_id = *wanted };
	TRY(open_file(binary));
	binary->build_id = binary->file.build_id;
	segment_list__load(&binary->segments, &binary->file);
	load_symbols(binary);
	elf_file__close(&binary->debug);
	elf_file__close(&binary->file);
	return NULL;
}

void binary__exit(struct binary *binary)
{
	debug_info__delete(binary->info);
	elf_file__close(&binary->debug);
	elf_file__close(&binary->file);
	symbol_table__exit(&binary->symbols);
	vector__exit(&binary->segments);
	got_slots__exit(&binary->slots);
	interner__exit(&binary->names);
	error__free(binary->mini_debug_problem);
}

u64 segment_list__address(const segment_list *segments, u64 offset)
{
	const struct segment *last = NULL;

	vector__for_each(segment, segments) {
		if (offset - segment->offset < segment->size)
			return offset - segment->offset + segment->address;
		if (segment->offset <= offset)
			last = segment;
	}
	/* The start of .bss shares a page of the file with the data before it. */
	return last ? offset - last->offset + last->address : offset;
}

const struct got_slot *binary__slot(struct binary *binary, u64 address)
{
	if (!binary->has_slots && binary->segments.count) {
		error__free(open_file(binary));
		got_slots__load(&binary->slots, &binary->file);
	}
	binary->has_slots = true;
	return got_slots__find(&binary->slots, address);
}

struct debug_info *binary__debug_info(struct binary *binary)
{
	if (binary->info)
		return binary->info;
	if (binary->segments.count)
		error__free(open_file(binary));

	bool is_separate =
		binary->file.elf && !elf_file__has_dwarf(&binary->file) && open_debug(binary);

	binary->info = debug_info__new(is_separate ? &binary->debug : &binary->file, binary->root,
				       binary->notes);
	return binary->info;
}

static bool read_range(struct binary *binary, u64 offset, u64 size, struct strbuf *bytes)
{
	struct stat status;

	strbuf__truncate(bytes, 0);
	return !fstat(binary->file.fd, &status) && size <= (u64)status.st_size &&
	       file__read_at(binary->file.fd, strbuf__extend(bytes, size), size, offset) ==
		       (ssize_t)size;
}

struct error *binary__read_code(struct binary *binary, const struct symbol *symbol,
				struct machine_code *code)
{
	const GElf_Ehdr *header = &binary->file.header;

	TRY(open_file(binary));
	code->address = symbol->start;
	code->machine = header->e_machine;
	code->is_64_bit = header->e_ident[EI_CLASS] == ELFCLASS64;
	code->is_big_endian = header->e_ident[EI_DATA] == ELFDATA2MSB;

	vector__for_each(segment, &binary->segments) {
		u64 within = symbol->start - segment->address;

		if (within < segment->size &&
		    read_range(binary, segment->offset + within,
			       MIN(symbol->end - symbol->start, segment->size - within),
			       &code->bytes))
			return NULL;
	}
	return error__new(
		"%s%s: does not hold the code of its functions; is it cut off, or a debug file?",
		binary->root, binary->path);
}
