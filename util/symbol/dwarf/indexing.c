// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/indexing.h"

#include <dwarf.h>

#include "base/parallel.h"
#include "symbol/dwarf/split_unit.h"
#include "symbol/dwarf/unit_indexer.h"
#include "symbol/elf/section_reader.h"

enum {
	BYTES_PER_THREAD = 1 << 20,
	MOST_THREADS = 8, /* they take turns at reading, which is half of the work */
};

struct indexing_pass {
	struct indexing *indexing;
	struct index_file *index;
	struct dwarf_sections sections, supplement;
	struct split_package package;
	struct section_reader *reader; /* NULL if the units are in `sections` */

	pthread_mutex_t lock; /* guards the reader, the offset and the results */
	u64 offset;	      /* of the next unit */
};

static void indexing_pass__exit(struct indexing_pass *pass)
{
	dwarf_sections__exit(&pass->sections);
	dwarf_sections__exit(&pass->supplement);
	split_package__exit(&pass->package);
	section_reader__delete(pass->reader);
}

static struct error *read_unit(struct indexing_pass *pass, struct strbuf *buffer,
			       struct cursor *unit)
{
	bool swapped = elf_file__is_swapped(pass->indexing->file);
	u64 length = 0;
	u8 offset_size;

	/* The length has 4 bytes, or 12. */
	strbuf__truncate(buffer, 0);
	do {
		TRY(section_reader__read(pass->reader, sizeof(u32), buffer));
		*unit = cursor__over(buffer->bytes, buffer->length, swapped);
		length = cursor__initial_length(unit, &offset_size);
	} while (unit->overrun);
	TRY(section_reader__read(pass->reader, length, buffer));
	*unit = cursor__over(buffer->bytes, buffer->length, swapped);
	return NULL;
}

/* After the last unit, *@unit is empty. */
static struct error *take_unit(struct indexing_pass *pass, struct strbuf *buffer,
			       struct cursor *unit, u64 *offset)
{
	struct error *error = NULL;

	*unit = (struct cursor){ 0 };
	pthread_mutex_lock(&pass->lock);
	if (!pass->reader)
		*unit = cursor__first_unit(
			cursor__from(pass->sections.of[SECTION_INFO], pass->offset));
	else if (section_reader__left(pass->reader))
		error = read_unit(pass, buffer, unit);
	*offset = pass->offset;
	pass->offset += cursor__left(unit);
	pthread_mutex_unlock(&pass->lock);
	progress__advance(pass->indexing->progress, cursor__left(unit));
	return error;
}

static struct error *add_unit(struct indexing_pass *pass, struct unit_indexer *indexer,
			      struct index_writer *writer, struct cursor bytes, u64 offset)
{
	GUARD(unit_cache__exit) struct unit_cache cache = { 0 };
	GUARD(split_unit__exit) struct split_unit split = { 0 };
	AUTO_FREE address_ranges code = { 0 };
	struct error *problem = NULL;

	/* A unit in the buffer is gone after this, and so must not stay in the indexer's cache. */
	const struct dwarf_unit *unit =
		unit_cache__open(pass->reader ? &cache : &indexer->others, &pass->sections, bytes);

	if (unit)
		dwarf_unit__add_ranges(unit, &unit->root, &code);

	/* `perf inject` writes units that have nothing but a line program. */
	if (unit && !code.count && !cursor__left(&unit->entries))
		line_program__add_range(unit, &code);
	if (!code.count)
		return NULL;
	if (dwarf_entry__value(&unit->root, ATTRIBUTE_DWO_NAME))
		problem = split_unit__load(&split, pass->indexing->file, &pass->package, unit);
	if (problem) {
		pthread_mutex_lock(&pass->lock);
		pass->indexing->lacks_split_unit = true;
		pthread_mutex_unlock(&pass->lock);
	}

	/* Nor may anything of a split unit stay there. */
	GUARD(unit_indexer__exit) struct unit_indexer for_split = { 0 };

	if (split.unit)
		indexer = &for_split;
	unit_indexer__run(indexer, offset, unit, split.unit ?: unit, problem);
	error__free(problem);
	return index_writer__add(writer, &indexer->index, cursor__first_unit(unit->line_program),
				 &code);
}

static struct error *add_units(void *context, unsigned int worker UNUSED)
{
	struct indexing_pass *pass = context;
	GUARD(unit_indexer__exit) struct unit_indexer indexer = { 0 };
	GUARD(index_writer__exit) struct index_writer writer = { .file = pass->index };
	AUTO_STRBUF buffer = { 0 };
	struct cursor unit;
	u64 offset;

	for (;;) {
		TRY(take_unit(pass, &buffer, &unit, &offset));
		if (!cursor__left(&unit))
			return NULL;
		TRY(add_unit(pass, &indexer, &writer, unit, offset));
	}
}

static struct error *load_sections(struct indexing_pass *pass, unsigned int threads)
{
	const struct elf_file *file = pass->indexing->file,
			      *supplement = pass->indexing->supplement;

	TRY(dwarf_sections__load(&pass->sections, file, "", threads));
	TRY(split_package__load(&pass->package, file, threads));
	if (supplement->elf) {
		TRY(dwarf_sections__load(&pass->supplement, supplement, "", threads));
		TRY(dwarf_sections__load_units(&pass->supplement, supplement, ""));
		pass->sections.supplement = &pass->supplement;
	}
	if (!abbreviations__refer_across_units(pass->sections.of[SECTION_ABBREV]))
		return NULL;
	section_reader__delete(MOVE(pass->reader));
	return dwarf_sections__load_units(&pass->sections, file, "");
}

struct error *indexing__run(struct indexing *indexing, struct index_file *index)
{
	GUARD(indexing_pass__exit)
	struct indexing_pass pass = {
		.indexing = indexing,
		.index = index,
		.reader = section_reader__new(indexing->file, ".debug_info"),
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};

	indexing->unit_bytes = section_reader__left(pass.reader);
	progress__add(indexing->progress, "Indexing debug information", indexing->unit_bytes);
	TRY(index_file__create(index));

	unsigned int threads = (unsigned int)MIN(MIN(indexing->threads ?: 1, MOST_THREADS),
						 indexing->unit_bytes / BYTES_PER_THREAD + 1);
	struct error *error =
		load_sections(&pass, threads) ?: parallel__run(threads, add_units, &pass);

	return error__first(error, index_file__finish(index, indexing->file));
}
