// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/code_image.h"

#include <dwarf.h>
#include <elf.h>
#include <errno.h>
#include <sys/mman.h>

#include "base/file.h"

enum {
	CODE_ALIGNMENT = 16,
	UNIT_CODE_SIZE = 64 << 10, /* a unit is read as a whole, so each is kept small */
	DWARF_VERSION = 4,
	ABBREVIATION_UNIT = 1,
	ABBREVIATION_FUNCTION,
	TEXT_SECTION = 1,
	NAMES_SECTION,
};

/* clang-format off */
static const u8 abbreviations[] = {
	ABBREVIATION_UNIT, DW_TAG_compile_unit, DW_CHILDREN_yes,
	DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_addr, DW_AT_stmt_list, DW_FORM_sec_offset, 0, 0,
	ABBREVIATION_FUNCTION, DW_TAG_subprogram, DW_CHILDREN_no,
	DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_addr, DW_AT_name, DW_FORM_string,
	DW_AT_decl_file, DW_FORM_data4, DW_AT_decl_line, DW_FORM_data4, 0, 0,
	0,
};
/* clang-format on */

#define ADD(out, type, value) strbuf__add(out, &(type){ (type)(value) }, sizeof(type))

static void add_leb128(struct strbuf *out, s64 value)
{
	/* The signed form suits an unsigned number too, at worst with one byte more. */
	for (; value < -64 || value > 63; value >>= 7)
		ADD(out, u8, (value & 0x7f) | 0x80);
	ADD(out, u8, value & 0x7f);
}

static void add_string(struct strbuf *out, const char *text)
{
	strbuf__add(out, text, strlen(text) + 1);
}

static void add_with_length(struct strbuf *out, const struct strbuf *body)
{
	ADD(out, u32, body->length);
	strbuf__add(out, body->bytes, body->length);
}

void code_image__exit(struct code_image *image)
{
	struct strbuf *buffers[] = { &image->text,     &image->symbols,	    &image->names,
				     &image->eh_frame, &image->debug_info,  &image->debug_line,
				     &image->entries,  &image->line_program };

	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++)
		strbuf__exit(buffers[i]);
	interner__exit(&image->files);
}

u64 code_image__add_code(struct code_image *image, const void *code, size_t size)
{
	u64 address = IMAGE_TEXT_START + image->text.length;

	strbuf__add(&image->text, code, size);
	strbuf__repeat(&image->text, 0, CODE_ALIGNMENT - size % CODE_ALIGNMENT);
	return address;
}

static void add_line_unit(struct code_image *image)
{
	/* The steps of special opcodes, which go unused, and the operands of opcodes 1 to 4. */
	static const u8 parameters[] = { 1, 1, true, 0, 1, DW_LNS_set_file + 1, 0, 1, 1, 1 };
	AUTO_STRBUF header = { 0 };
	AUTO_STRBUF unit = { 0 };

	strbuf__add(&header, parameters, sizeof(parameters));
	ADD(&header, u8, 0); /* no folders */
	vector__for_each(file, &image->files.by_id) {
		add_string(&header, (*file)->bytes);
		strbuf__repeat(&header, 0, 3); /* its folder, time and size */
	}
	ADD(&header, u8, 0);
	ADD(&unit, u16, DWARF_VERSION);
	add_with_length(&unit, &header);
	strbuf__add(&unit, image->line_program.bytes, image->line_program.length);
	add_with_length(&image->debug_line, &unit);
}

static void end_unit(struct code_image *image)
{
	AUTO_STRBUF unit = { 0 };

	if (!image->entries.length)
		return;
	ADD(&unit, u16, DWARF_VERSION);
	ADD(&unit, u32, 0); /* where its abbreviations are */
	ADD(&unit, u8, sizeof(u64));
	ADD(&unit, u8, ABBREVIATION_UNIT);
	ADD(&unit, u64, image->unit_start);
	ADD(&unit, u64, image->unit_end);
	ADD(&unit, u32, image->debug_line.length);
	strbuf__add(&unit, image->entries.bytes, image->entries.length + 1); /* 0 ends them */
	add_with_length(&image->debug_info, &unit);
	add_line_unit(image);
	strbuf__truncate(&image->entries, 0);
	strbuf__truncate(&image->line_program, 0);
	interner__exit(&image->files);
	image->files = (struct interner){ 0 };
}

static u32 file_number(struct code_image *image, const char *file)
{
	file = *file ? file : "??"; /* an empty name would end the table */
	return interner__add(&image->files, file, strlen(file))->id + 1;
}

static void add_operation(struct strbuf *program, u8 opcode, s64 operand)
{
	ADD(program, u8, opcode);
	add_leb128(program, operand);
}

static void add_line_sequence(struct code_image *image, const struct image_function *function)
{
	struct strbuf *program = &image->line_program;
	struct image_line last = { function->address, .line = 1 };
	u64 end = function->address + function->size;

	strbuf__add(program, (u8[]){ 0, 1 + sizeof(u64), DW_LNE_set_address }, 3);
	ADD(program, u64, function->address);
	for (const struct image_line *line = function->lines;
	     line < function->lines + function->line_count; line++) {
		if (line->address < last.address || line->address >= end)
			continue;
		if (line->file != last.file)
			add_operation(program, DW_LNS_set_file, file_number(image, line->file));
		add_operation(program, DW_LNS_advance_pc, (s64)(line->address - last.address));
		add_operation(program, DW_LNS_advance_line, (s64)line->line - last.line);
		ADD(program, u8, DW_LNS_copy);
		last = *line;
	}
	add_operation(program, DW_LNS_advance_pc, (s64)(end - last.address));
	strbuf__add(program, (u8[]){ 0, 1, DW_LNE_end_sequence }, 3);
}

static void add_dwarf(struct code_image *image, const struct image_function *function)
{
	if (function->address - image->unit_start > UNIT_CODE_SIZE)
		end_unit(image);
	if (!image->entries.length)
		image->unit_start = function->address;
	image->unit_end = function->address + function->size;
	ADD(&image->entries, u8, ABBREVIATION_FUNCTION);
	ADD(&image->entries, u64, function->address);
	ADD(&image->entries, u64, image->unit_end);
	add_string(&image->entries, function->name);
	ADD(&image->entries, u32, file_number(image, function->lines->file));
	ADD(&image->entries, u32, function->lines->line);
	add_line_sequence(image, function);
}

/* The FDE gives its function's start relative to itself, in 4 bytes, and so must be corrected. */
static void add_unwinding(struct code_image *image, const struct image_function *function)
{
	struct cursor rest = function->eh_frame;

	cursor__bytes(&rest, cursor__u32(&rest));

	struct cursor fde = cursor__slice(&rest, cursor__u32(&rest));

	if (!cursor__u32(&fde) || rest.overrun || cursor__left(&fde) < 2 * sizeof(u32))
		return;

	size_t field = image->eh_frame.length + (size_t)(fde.at - function->eh_frame.at);
	const u32 range[] = { (u32)(function->address - field), (u32)function->size };

	strbuf__add(&image->eh_frame, function->eh_frame.at,
		    (size_t)(rest.at - function->eh_frame.at));
	memcpy(image->eh_frame.bytes + field, range, sizeof(range));
}

void code_image__add_function(struct code_image *image, const struct image_function *function)
{
	if (!image->symbols.length) {
		strbuf__repeat(&image->symbols, 0, sizeof(Elf64_Sym));
		add_string(&image->names, "");
	}

	const Elf64_Sym symbol = { .st_name = (u32)image->names.length,
				   .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
				   .st_shndx = TEXT_SECTION,
				   .st_value = function->address,
				   .st_size = function->size };

	strbuf__add(&image->symbols, &symbol, sizeof(symbol));
	add_string(&image->names, function->name);
	if (function->line_count)
		add_dwarf(image, function);
	if (cursor__left(&function->eh_frame))
		add_unwinding(image, function);
}

static Elf64_Ehdr make_header(u16 machine, u64 sections_offset, u16 section_count)
{
	return (Elf64_Ehdr){
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
			     BYTE_ORDER == BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT },
		.e_type = ET_DYN,
		.e_machine = machine,
		.e_version = EV_CURRENT,
		.e_phoff = sizeof(Elf64_Ehdr),
		.e_shoff = sections_offset,
		.e_ehsize = sizeof(Elf64_Ehdr),
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = 1,
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = section_count,
		.e_shstrndx = NAMES_SECTION,
	};
}

/* One table has the names of both symbols and sections. */
static bool write_file(struct code_image *image, int fd)
{
	const struct strbuf abbreviation_table = { (char *)abbreviations,
						   .length = sizeof(abbreviations) };
	struct {
		const char *name;
		const struct strbuf *bytes;
	} parts[] = {
		[TEXT_SECTION] = { ".text", &image->text },
		[NAMES_SECTION] = { ".strtab", &image->names },
		{ ".symtab", &image->symbols },
		{ ".eh_frame", &image->eh_frame },
		{ ".debug_abbrev", &abbreviation_table },
		{ ".debug_info", &image->debug_info },
		{ ".debug_line", &image->debug_line },
	};
	Elf64_Shdr sections[ARRAY_SIZE(parts)] = {
		[TEXT_SECTION] = { .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
				   .sh_addr = IMAGE_TEXT_START },
		[NAMES_SECTION] = { .sh_type = SHT_STRTAB },
		{ .sh_type = SHT_SYMTAB,
		  .sh_link = NAMES_SECTION,
		  .sh_info = 1,
		  .sh_entsize = sizeof(Elf64_Sym) },
	};
	u64 offset = IMAGE_TEXT_START;
	bool is_written = true;

	for (size_t i = TEXT_SECTION; i < ARRAY_SIZE(parts); i++) {
		sections[i].sh_name = (u32)image->names.length;
		add_string(&image->names, parts[i].name);
	}
	for (size_t i = TEXT_SECTION; i < ARRAY_SIZE(parts); i++) {
		sections[i].sh_type = sections[i].sh_type ?: SHT_PROGBITS;
		sections[i].sh_offset = offset;
		sections[i].sh_size = parts[i].bytes->length;
		is_written &=
			file__write_at(fd, parts[i].bytes->bytes, sections[i].sh_size, offset);
		offset += sections[i].sh_size + -sections[i].sh_size % sizeof(u64);
	}

	const u64 text_end = IMAGE_TEXT_START + image->text.length;
	const Elf64_Ehdr header = make_header(image->machine, offset, ARRAY_SIZE(sections));
	const Elf64_Phdr segment = { PT_LOAD, PF_R | PF_X, .p_filesz = text_end,
				     .p_memsz = text_end };

	return is_written && file__write_at(fd, sections, sizeof(sections), offset) &&
	       file__write_at(fd, &header, sizeof(header), 0) &&
	       file__write_at(fd, &segment, sizeof(segment), header.e_phoff);
}

struct error *code_image__finish(struct code_image *image, int *fd)
{
	end_unit(image);
	ADD(&image->eh_frame, u32, 0);
	*fd = memfd_create("generated code", MFD_CLOEXEC);
	if (*fd >= 0 && write_file(image, *fd))
		return NULL;

	int errnum = errno;

	file__close(fd);
	return error__system(errnum, "can't keep its code in memory");
}
