// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/line_table.h"

#include <dwarf.h>

#include "base/radix_sort.h"

struct line_program {
	struct cursor names; /* the tables of folders and files */
	struct cursor code;
	u16 version;
	bool is_wide; /* its offsets have 64 bits */
	u8 instruction_size;
	s8 line_base;
	u8 line_range;
	u8 first_special;
	const u8 *operand_counts; /* of the opcodes from 1 on */

	line_table *table;
	struct line_range row; /* DWARF's registers; `end` is unused */
	size_t sequence;       /* the position of its first range */
};

static const struct line_range first_row = { .file = 1, .line = 1 };

static u64 take_leb128(struct cursor *bytes, bool is_signed)
{
	unsigned int shift = 0;
	u64 value = 0;
	u8 byte;

	do {
		byte = cursor__u8(bytes);
		value |= shift < 64 ? (byte & 0x7fULL) << shift : 0;
		shift = MIN(shift + 7, 64);
	} while (byte & 0x80);
	return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static bool read_header(struct line_program *program, struct cursor bytes)
{
	u32 length = cursor__u32(&bytes);
	bool is_wide = length == DWARF3_LENGTH_64_BIT;
	struct cursor unit = cursor__slice(&bytes, is_wide ? cursor__u64(&bytes) : length);
	u16 version = cursor__u16(&unit);

	if (version >= 5)
		cursor__bytes(&unit, 2); /* the sizes of an address and a segment */

	struct cursor header =
		cursor__slice(&unit, is_wide ? cursor__u64(&unit) : cursor__u32(&unit));

	program->code = unit;
	program->instruction_size = cursor__u8(&header);
	cursor__bytes(&header,
		      version >= 4 ? 2 : 1); /* operations in an instruction, and is_stmt */
	program->line_base = (s8)cursor__u8(&header);
	program->line_range = cursor__u8(&header);
	program->first_special = cursor__u8(&header);
	program->operand_counts = cursor__bytes(&header, program->first_special - 1ULL);
	program->names = header;
	program->version = version;
	program->is_wide = is_wide;
	return !header.overrun && program->line_range;
}

/* A row ends the range before it. Of the rows at one address, the last counts. */
static void add_row(struct line_program *program)
{
	line_table *table = program->table;

	if (table->count > program->sequence) {
		vector__last(table)->end = program->row.start;
		table->count -= vector__last(table)->start == program->row.start;
	}
	vector__push(table, program->row);
}

/* Linkers put discarded code at 0, or at -1 or -2. */
static void end_sequence(struct line_program *program)
{
	line_table *table = program->table;

	add_row(program);
	if (table->items[program->sequence].start + 2 > 2)
		program->sequence = table->count - 1;
	table->count = program->sequence;
	program->row = first_row;
}

static void run_extended(struct line_program *program)
{
	struct cursor operation = cursor__slice(&program->code, take_leb128(&program->code, false));
	u8 opcode = cursor__u8(&operation);

	if (opcode == DW_LNE_end_sequence)
		end_sequence(program);
	else if (opcode == DW_LNE_set_address)
		program->row.start = cursor__left(&operation) == sizeof(u32)
					     ? cursor__u32(&operation)
					     : cursor__u64(&operation);
}

static void advance(struct line_program *program, u64 instructions)
{
	program->row.start += instructions * program->instruction_size;
}

static void run_standard(struct line_program *program, u8 opcode)
{
	struct cursor *code = &program->code;

	switch (opcode) {
	case DW_LNS_copy:
		add_row(program);
		break;
	case DW_LNS_advance_pc:
		advance(program, take_leb128(code, false));
		break;
	case DW_LNS_advance_line:
		program->row.line += (u32)take_leb128(code, true);
		break;
	case DW_LNS_set_file:
		program->row.file = (u32)take_leb128(code, false);
		break;
	case DW_LNS_const_add_pc:
		advance(program, (u64)(UINT8_MAX - program->first_special) / program->line_range);
		break;
	case DW_LNS_fixed_advance_pc:
		program->row.start += cursor__u16(code);
		break;
	default:
		for (u8 left = program->operand_counts[opcode - 1]; left; left--)
			take_leb128(code, false);
	}
}

static void run_special(struct line_program *program, u8 step)
{
	advance(program, step / program->line_range);
	program->row.line += (u32)(program->line_base + step % program->line_range);
	add_row(program);
}

void line_table__load(line_table *table, struct cursor bytes)
{
	struct line_program program = { .table = table, .row = first_row };

	if (!read_header(&program, bytes))
		return;
	while (cursor__left(&program.code)) {
		u8 opcode = cursor__u8(&program.code);

		if (!opcode)
			run_extended(&program);
		else if (opcode < program.first_special)
			run_standard(&program, opcode);
		else
			run_special(&program, opcode - program.first_special);
	}
	table->count = program.sequence;
	RADIX_SORT(table->items, table->count, start);
}

const struct line_range *line_table__at(const line_table *table, u64 address)
{
	size_t before = PARTITION_POINT(i, table->count, table->items[i].start <= address);

	return before && address < table->items[before - 1].end ? &table->items[before - 1] : NULL;
}

/* Before DWARF 5, both tables end with an empty name, and count from 1. */
static void read_old_files(struct cursor *names, line_files *files)
{
	AUTO_VECTOR(const char *) folders = { 0 };
	const char *name;

	vector__push(&folders, NULL);
	while ((name = cursor__string(names)) && *name)
		vector__push(&folders, name);
	vector__push(files, (struct line_file){ 0 });
	while ((name = cursor__string(names)) && *name) {
		u64 folder = take_leb128(names, false);

		take_leb128(names, false); /* its time and its size */
		take_leb128(names, false);
		vector__push(files, (struct line_file){ .folder = folder < folders.count
									  ? folders.items[folder]
									  : NULL,
							.name = name });
	}
}

struct form_value {
	const char *text;
	u64 number;
	const u8 *sixteen_bytes;
};

/* A form that we don't know has an unknown size, and so ends the table. */
static struct form_value take_value(struct line_program *program, u64 form,
				    const struct line_strings *strings)
{
	struct cursor *names = &program->names;
	struct cursor section = form == DW_FORM_strp ? strings->debug_str : strings->debug_line_str;

	switch (form) {
	case DW_FORM_string:
		return (struct form_value){ .text = cursor__string(names) };
	case DW_FORM_strp:
	case DW_FORM_line_strp:
		cursor__bytes(&section, program->is_wide ? cursor__u64(names) : cursor__u32(names));
		return (struct form_value){ .text = cursor__string(&section) };
	case DW_FORM_udata:
		return (struct form_value){ .number = take_leb128(names, false) };
	case DW_FORM_data1:
		return (struct form_value){ .number = cursor__u8(names) };
	case DW_FORM_data2:
		return (struct form_value){ .number = cursor__u16(names) };
	case DW_FORM_data4:
		return (struct form_value){ .number = cursor__u32(names) };
	case DW_FORM_data8:
		return (struct form_value){ .number = cursor__u64(names) };
	case DW_FORM_data16:
		return (struct form_value){ .sixteen_bytes = cursor__bytes(names, 16) };
	default:
		cursor__bytes(names,
			      form == DW_FORM_block ? take_leb128(names, false) : UINT64_MAX);
	}
	return (struct form_value){ 0 };
}

/* A table of DWARF 5 starts with the content and the form of each of its columns. */
static void read_table(struct line_program *program, const struct line_strings *strings,
		       const line_files *folders, line_files *entries)
{
	struct cursor *names = &program->names;
	u8 column_count = cursor__u8(names);
	const struct cursor columns = *names;

	for (size_t i = 0; i < 2 * (size_t)column_count; i++)
		take_leb128(names, false);
	for (u64 left = take_leb128(names, false); left && column_count && !names->overrun;
	     left--) {
		struct cursor column = columns;
		struct line_file entry = { 0 };

		for (size_t i = 0; i < column_count; i++) {
			u64 content = take_leb128(&column, false);
			struct form_value value =
				take_value(program, take_leb128(&column, false), strings);

			if (content == DW_LNCT_path)
				entry.name = value.text;
			else if (content == DW_LNCT_MD5)
				entry.md5 = value.sixteen_bytes;
			else if (content == DW_LNCT_directory_index &&
				 value.number < folders->count)
				entry.folder = folders->items[value.number].name;
		}
		vector__push(entries, entry);
	}
}

void line_files__load(line_files *files, struct cursor bytes, const struct line_strings *strings)
{
	struct line_program program = { 0 };
	AUTO_FREE line_files folders = { 0 };

	if (!read_header(&program, bytes))
		return;
	if (program.version < 5) {
		read_old_files(&program.names, files);
		return;
	}
	read_table(&program, strings, &(line_files){ 0 }, &folders);
	read_table(&program, strings, &folders, files);
}
