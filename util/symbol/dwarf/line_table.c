// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/line_table.h"

#include <dwarf.h>

#include "base/radix_sort.h"

struct line_program {
	struct cursor names; /* the tables of folders and files */
	struct cursor code;
	struct dwarf_format format;
	u8 instruction_size;
	s8 line_base;
	u8 line_range;
	u8 first_special;
	const u8 *operand_counts; /* of the opcodes from 1 on */

	line_table *table;
	line_files *defined_files; /* gets those that the program itself defines, unless NULL */
	struct line_range row;	   /* DWARF's registers; `end` is unused */
	size_t sequence;	   /* the position of its first range */
};

static const struct line_range first_row = { .file = 1, .line = 1 };

static bool read_header(struct line_program *program, struct cursor bytes)
{
	u8 offset_size;
	struct cursor unit = cursor__slice(&bytes, cursor__initial_length(&bytes, &offset_size));
	u16 version = cursor__u16(&unit);

	if (version >= 5)
		cursor__bytes(&unit, 2); /* the sizes of an address and a segment */

	struct cursor header = cursor__slice(&unit, cursor__sized_number(&unit, offset_size));

	program->code = unit;
	program->instruction_size = cursor__u8(&header);
	cursor__bytes(&header,
		      version >= 4 ? 2 : 1); /* operations in an instruction, and is_stmt */
	program->line_base = (s8)cursor__u8(&header);
	program->line_range = cursor__u8(&header);
	program->first_special = cursor__u8(&header);
	program->operand_counts = cursor__bytes(&header, program->first_special - 1ULL);
	program->names = header;
	program->format = (struct dwarf_format){ .version = version, .offset_size = offset_size };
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
	struct cursor operation = cursor__slice(&program->code, cursor__uleb128(&program->code));
	u8 opcode = cursor__u8(&operation);

	if (opcode == DW_LNE_end_sequence)
		end_sequence(program);
	else if (opcode == DW_LNE_define_file && program->defined_files)
		vector__push(program->defined_files,
			     (struct line_file){ .name = cursor__string(&operation) });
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
		advance(program, cursor__uleb128(code));
		break;
	case DW_LNS_advance_line:
		program->row.line += (u32)cursor__leb128(code, true);
		break;
	case DW_LNS_set_file:
		program->row.file = (u32)cursor__uleb128(code);
		break;
	case DW_LNS_const_add_pc:
		advance(program, (u64)(UINT8_MAX - program->first_special) / program->line_range);
		break;
	case DW_LNS_fixed_advance_pc:
		program->row.start += cursor__u16(code);
		break;
	default:
		for (u8 left = program->operand_counts[opcode - 1]; left; left--)
			cursor__uleb128(code);
	}
}

static void run_special(struct line_program *program, u8 step)
{
	advance(program, step / program->line_range);
	program->row.line += (u32)(program->line_base + step % program->line_range);
	add_row(program);
}

static void run(struct line_program *program)
{
	while (cursor__left(&program->code)) {
		u8 opcode = cursor__u8(&program->code);

		if (!opcode)
			run_extended(program);
		else if (opcode < program->first_special)
			run_standard(program, opcode);
		else
			run_special(program, opcode - program->first_special);
	}
}

void line_table__load(line_table *table, struct cursor bytes)
{
	struct line_program program = { .table = table, .row = first_row };

	if (!read_header(&program, bytes))
		return;
	run(&program);
	table->count = program.sequence;
	RADIX_SORT(table->items, table->count, start);
}

void line_program__add_range(const struct dwarf_unit *unit, address_ranges *ranges)
{
	AUTO_FREE line_table table = { 0 };

	line_table__load(&table, unit->line_program);
	if (table.count && table.items->start < vector__last(&table)->end)
		vector__push(ranges, (struct address_range){ table.items->start,
							     vector__last(&table)->end });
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
		u64 folder = cursor__uleb128(names);

		cursor__uleb128(names); /* its time and its size */
		cursor__uleb128(names);
		vector__push(files, (struct line_file){ .folder = folder < folders.count
									  ? folders.items[folder]
									  : NULL,
							.name = name });
	}
}

/* A table of DWARF 5 starts with the content and the form of each of its columns. */
static void read_table(struct line_program *program, const struct dwarf_unit *unit,
		       const line_files *folders, line_files *entries)
{
	struct cursor *names = &program->names;
	u8 column_count = cursor__u8(names);
	const struct cursor columns = *names;

	for (size_t i = 0; i < 2 * (size_t)column_count; i++)
		cursor__uleb128(names);

	u64 count = cursor__uleb128(names);

	/* An entry has a name, and so a byte at least. */
	for (u64 left = MIN(count, cursor__left(names)); left && column_count && !names->overrun;
	     left--) {
		struct cursor column = columns;
		struct line_file entry = { 0 };

		for (size_t i = 0; i < column_count; i++) {
			u64 content = cursor__uleb128(&column);
			struct form_value value =
				form__take(names, cursor__uleb128(&column), program->format);

			if (content == DW_LNCT_path)
				entry.name = dwarf_unit__string(unit, &value);
			else if (content == DW_LNCT_MD5 && value.form == DW_FORM_data16)
				entry.md5 = value.bytes;
			else if (content == DW_LNCT_directory_index &&
				 value.number < folders->count)
				entry.folder = folders->items[value.number].name;
		}
		vector__push(entries, entry);
	}
}

void line_files__load(line_files *files, const struct dwarf_unit *unit)
{
	AUTO_FREE line_table unused = { 0 };
	struct line_program program = { .table = &unused, .defined_files = files };
	AUTO_FREE line_files folders = { 0 };

	if (!read_header(&program, unit->line_program))
		return;
	if (program.format.version < 5) {
		read_old_files(&program.names, files);

		/* `perf inject` defines its files in the program instead. */
		if (files->count == 1)
			run(&program);
		return;
	}
	read_table(&program, unit, &(line_files){ 0 }, &folders);
	read_table(&program, unit, &folders, files);
}
