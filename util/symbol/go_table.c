// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/go_table.h"

#include "symbol/code_image.h"
#include "symbol/dwarf/form.h"
#include "symbol/go_module.h"

#define MAGIC_1_16 0xfffffffa
#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

struct go_table {
	struct cursor names, unit_files, paths, values, functions;
	u64 function_count, text_start;
	u8 instruction_size;
	u8 entry_size; /* of the two numbers that list each function */
};

struct go_function {
	u64 start, end;
	const char *name;
	u32 files, lines; /* where their changes are listed among the values */
	u32 first_unit_file;
};

/* Steps through the changes of one value along a function's code. */
struct value_reader {
	struct cursor changes;
	u64 end; /* of the code for which `value` holds */
	s32 value;
};

bool go_section__find(struct go_section *section, const struct elf_file *file)
{
	GElf_Shdr header;
	Elf_Scn *found =
		elf_file__section_named(file, ".gopclntab", &header)
			?: elf_file__section_named(file, ".data.rel.ro.gopclntab", &header);
	const Elf_Data *data = found ? elf_rawdata(found, NULL) : NULL;

	if (!data || !data->d_buf)
		return false;
	*section = (struct go_section){ cursor__over(data->d_buf, data->d_size,
						     elf_file__is_swapped(file)),
					header.sh_addr, file };
	return true;
}

static bool go_table__open(struct go_table *table, const struct go_section *section)
{
	struct cursor header = section->bytes;
	struct cursor *parts[] = { &table->names, &table->unit_files, &table->paths, &table->values,
				   &table->functions };
	u32 magic = cursor__u32(&header);

	cursor__u16(&header);
	table->instruction_size = cursor__u8(&header);

	u8 word_size = cursor__u8(&header);

	if ((magic != MAGIC_1_16 && magic != MAGIC_1_18 && magic != MAGIC_1_20) ||
	    (word_size != sizeof(u32) && word_size != sizeof(u64)))
		return false;
	table->function_count = cursor__sized_number(&header, word_size);
	cursor__bytes(&header, word_size); /* the number of files */
	table->entry_size = magic == MAGIC_1_16 ? word_size : sizeof(u32);
	table->text_start = magic == MAGIC_1_16 ? 0 : cursor__sized_number(&header, word_size);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		*parts[i] = cursor__from(section->bytes, cursor__sized_number(&header, word_size));
	if (magic != MAGIC_1_16 && !table->text_start)
		table->text_start = go_module__text_start(
			section->file, section->address,
			section->address + (u64)(table->names.at - section->bytes.at));
	return !header.overrun && (magic == MAGIC_1_16 || table->text_start) &&
	       table->function_count < cursor__left(&table->functions) / 2 / table->entry_size;
}

static bool go_table__function(const struct go_table *table, u64 number,
			       struct go_function *function)
{
	struct cursor entry = cursor__from(table->functions, number * 2 * table->entry_size);

	function->start = table->text_start + cursor__sized_number(&entry, table->entry_size);

	struct cursor details =
		cursor__from(table->functions, cursor__sized_number(&entry, table->entry_size));

	function->end = table->text_start + cursor__sized_number(&entry, table->entry_size);
	cursor__bytes(&details, table->entry_size); /* its start again */

	struct cursor name = cursor__from(table->names, cursor__u32(&details));

	function->name = cursor__string(&name);
	cursor__array(&details, 3, sizeof(u32)); /* its arguments, deferred calls and stack sizes */
	function->files = cursor__u32(&details);
	function->lines = cursor__u32(&details);
	cursor__u32(&details); /* how many further tables it has */
	function->first_unit_file = cursor__u32(&details);
	return function->name && !details.overrun && function->start < function->end;
}

bool go_table__add_symbols(const struct go_section *section, struct symbol_table *symbols)
{
	struct go_function function;
	struct go_table table;

	if (!go_table__open(&table, section))
		return false;
	for (u64 i = 0; i < table.function_count; i++) {
		if (go_table__function(&table, i, &function))
			symbol_table__add(symbols, (struct symbol){
							   .start = function.start,
							   .end = function.end,
							   .raw_name = arena__strdup(
								   &symbols->names, function.name),
							   .kind = SYMBOL_FUNCTION,
							   .binding = SYMBOL_GLOBAL,
						   });
	}
	return true;
}

/* A change is a zigzag difference of the value, and then the length of code that has it. */
static bool value_reader__advance(struct value_reader *reader, const struct go_table *table)
{
	u32 zigzag = (u32)cursor__uleb128(&reader->changes);

	if (!zigzag)
		return false;
	reader->value = (s32)((u32)reader->value + ((zigzag >> 1) ^ -(zigzag & 1)));
	reader->end += cursor__uleb128(&reader->changes) * table->instruction_size;
	return !reader->changes.overrun;
}

typedef VECTOR(struct image_line) image_lines;

static void read_lines(const struct go_table *table, const struct go_function *function,
		       image_lines *lines)
{
	struct value_reader file = { cursor__from(table->values, function->files), function->start,
				     -1 };
	struct value_reader line = { cursor__from(table->values, function->lines), function->start,
				     -1 };

	lines->count = 0;
	if (!function->files || !function->lines)
		return;
	for (u64 at = function->start; at < function->end; at = MIN(file.end, line.end)) {
		if ((file.end <= at && !value_reader__advance(&file, table)) ||
		    (line.end <= at && !value_reader__advance(&line, table)))
			return;

		struct cursor slot = cursor__from(
			table->unit_files,
			((u64)function->first_unit_file + (u32)file.value) * sizeof(u32));
		struct cursor text = cursor__from(table->paths, cursor__u32(&slot));
		const char *path = cursor__string(&text);

		if (path && !slot.overrun)
			vector__push(lines, (struct image_line){ at, path, (u32)line.value });
	}
}

struct error *go_table__write_lines(const struct go_section *section, int *fd)
{
	GUARD(code_image__exit)
	struct code_image image = { .machine = section->file->header.e_machine };
	AUTO_FREE image_lines lines = { 0 };
	struct go_function function;
	struct go_table table;

	if (!go_table__open(&table, section))
		return error__new("its .gopclntab is damaged, or older than Go 1.16");
	for (u64 i = 0; i < table.function_count; i++) {
		if (!go_table__function(&table, i, &function))
			continue;
		read_lines(&table, &function, &lines);
		code_image__add_function(
			&image, &(struct image_function){ function.name, function.start,
							  function.end - function.start,
							  lines.items, .line_count = lines.count });
	}
	return code_image__finish(&image, fd);
}
