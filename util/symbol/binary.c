// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/binary.h"

#include <sys/stat.h>

#include "base/file.h"
#include "symbol/dwarf/debug_info.h"
#include "symbol/elf/build_cache.h"
#include "symbol/elf/debug_file.h"
#include "symbol/elf/symbols.h"
#include "symbol/elf/unpack.h"
#include "symbol/go_table.h"

/* Opens the build that was loaded. Without a build id, it must be the very same file. */
static struct error *open_same_build(const struct binary *binary, struct elf_file *file)
{
	AUTO_FREE char *path = xasprintf("%s%s", binary->root, binary->path);
	struct error *error = elf_file__open(file, path, &binary->build_id);
	bool was_loaded = binary->segments.count;

	if (!error && was_loaded && !binary->build_id.size && !is_packed_name(path) &&
	    strcmp(path, RUNNING_VDSO) != 0 &&
	    !file__is_unchanged(&binary->status, &file->status)) {
		elf_file__close(file);
		return error__new("%s: has changed while it was being read; record again", path);
	}
	if (!error || !was_loaded || *binary->root)
		return error;

	AUTO_FREE char *cached = build_cache__find(&binary->build_id, "elf");

	if (cached)
		error__free(elf_file__open(file, cached, &binary->build_id));
	if (file->elf)
		error__free(MOVE(error));
	return error;
}

/*
 * Sets *@file to an open file that still has the build that was loaded. One that was overwritten in
 * place stays open beside it, because its DWARF may be in use.
 */
static struct error *open_file(struct binary *binary, struct elf_file **file)
{
	*file = &binary->file;
	if (binary->file.elf && elf_file__is_overwritten(&binary->file))
		*file = &binary->replacement;
	if (binary->replacement.elf && elf_file__is_overwritten(&binary->replacement))
		return error__new("%s%s: keeps changing; run the report again", binary->root,
				  binary->path);
	return (*file)->elf ? NULL : open_same_build(binary, *file);
}

/* As open_file(), but a failure gives a closed file, which has no sections. */
static const struct elf_file *file_if_any(struct binary *binary)
{
	static const struct elf_file closed;
	struct elf_file *file;
	struct error *error = binary->segments.count ? open_file(binary, &file) : NULL;
	bool is_open = binary->segments.count && !error;

	error__free(error);
	return is_open ? file : &closed;
}

static bool open_debug(struct binary *binary, const struct elf_file *file)
{
	return elf_file__open_debug(file, binary->root, binary->path, &binary->debug);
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
	struct go_section go;

	if (!elf_symbols__add(table, &binary->file, SHT_SYMTAB) &&
	    !(open_debug(binary, &binary->file) &&
	      elf_symbols__add(table, &binary->debug, SHT_SYMTAB)) &&
	    !(go_section__find(&go, &binary->file) && go_table__add_symbols(&go, table)))
		add_mini_debug(binary);
	elf_symbols__add(table, &binary->file, SHT_DYNSYM);
	vector__for_each(symbol, &table->symbols)
		binary->has_functions |= symbol->kind == SYMBOL_FUNCTION;
	imports__add_stubs(table, &binary->file);
	symbol_table__seal(table);
}

static struct error *open_binary(struct binary *binary, const char *root, const char *path,
				 const struct build_id *wanted)
{
	*binary = (struct binary){ .root = root, .path = path, .build_id = *wanted };
	TRY(open_same_build(binary, &binary->file));
	binary->build_id = binary->file.build_id;
	binary->status = binary->file.status;
	binary->is_go = elf_file__section_named(&binary->file, ".go.buildinfo", &(GElf_Shdr){ 0 });
	binary->machine = binary->file.header.e_machine;
	segment_list__load(&binary->segments, &binary->file);
	return NULL;
}

struct error *binary__load_code(struct binary *binary, const char *root, const char *path,
				const struct build_id *wanted)
{
	TRY(open_binary(binary, root, path, wanted));
	elf_file__close(&binary->file);
	return NULL;
}

struct error *binary__load(struct binary *binary, const char *root, const char *path,
			   const struct build_id *wanted)
{
	TRY(open_binary(binary, root, path, wanted));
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
	elf_file__close(&binary->replacement);
	symbol_table__exit(&binary->symbols);
	vector__exit(&binary->segments);
	got_slots__exit(&binary->slots);
	vector__exit(&binary->starts);
	interner__exit(&binary->names);
	error__free(binary->mini_debug_problem);
}

const function_starts *binary__function_starts(struct binary *binary)
{
	if (!binary->has_starts && binary->segments.count)
		function_starts__load(&binary->starts, file_if_any(binary));
	binary->has_starts = true;
	return &binary->starts;
}

bool binary__function_around(struct binary *binary, u64 address, struct symbol *function)
{
	const struct symbol *named = symbol_table__at(&binary->symbols, SYMBOL_FUNCTION, address);

	if (named) {
		*function = *named;
		return true;
	}
	return function_starts__find(binary__function_starts(binary), address, function);
}

const struct got_slots *binary__slots(struct binary *binary)
{
	if (!binary->has_slots && binary->segments.count)
		got_slots__load(&binary->slots, file_if_any(binary));
	binary->has_slots = true;
	return &binary->slots;
}

const struct got_slot *binary__slot(struct binary *binary, u64 address)
{
	return got_slots__find(binary__slots(binary), address);
}

static bool open_go_lines(struct binary *binary, const struct elf_file *file)
{
	AUTO_CLOSE int fd = -1;
	struct go_section go;

	if (!go_section__find(&go, file))
		return false;

	struct error *error = go_table__write_lines(&go, &fd);
	AUTO_FREE char *path = file__descriptor_path(fd);

	error = error ?: elf_file__open(&binary->debug, path, &(struct build_id){ 0 });
	if (error && binary->debug_options.notes)
		notes__warn(binary->debug_options.notes, "no source lines: %s: %s", binary->path,
			    error->message);
	error__free(error);
	return binary->debug.elf;
}

struct debug_info *binary__debug_info(struct binary *binary)
{
	if (binary->info)
		return binary->info;

	const struct elf_file *file = file_if_any(binary);
	bool is_separate = file->elf && !elf_file__has_dwarf(file) &&
			   (open_debug(binary, file) || open_go_lines(binary, file));

	binary->info = debug_info__new(is_separate ? &binary->debug : file, binary->root,
				       &binary->debug_options);
	return binary->info;
}

static bool read_range(const struct elf_file *file, u64 offset, u64 size, struct strbuf *bytes)
{
	strbuf__truncate(bytes, 0);
	return size <= (u64)file->status.st_size &&
	       file__read_at(file->fd, strbuf__extend(bytes, size), size, offset) == (ssize_t)size;
}

struct error *binary__read_code(struct binary *binary, const struct symbol *symbol,
				struct machine_code *code)
{
	struct elf_file *file;

	TRY(open_file(binary, &file));

	const GElf_Ehdr *header = &file->header;

	code->address = symbol->start;
	code->machine = header->e_machine;
	code->is_64_bit = header->e_ident[EI_CLASS] == ELFCLASS64;
	code->is_big_endian = header->e_ident[EI_DATA] == ELFDATA2MSB;

	vector__for_each(segment, &binary->segments) {
		u64 within = symbol->start - segment->address;

		if (within < segment->size &&
		    read_range(file, segment->offset + within,
			       MIN(symbol->end - symbol->start, segment->size - within),
			       &code->bytes))
			return NULL;
	}
	return error__new(
		"%s%s: does not hold the code of its functions; is it cut off, or a debug file?",
		binary->root, binary->path);
}
