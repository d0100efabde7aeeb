// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/unit_indexer.h"

#include <dwarf.h>

#include "symbol/dwarf/source_facts.h"

enum {
	LONGEST_CHAIN = 8 /* of origins and specifications; compilers write two links at most */
};

DEFINE_MAP(number_by_address, const void *, u32);

/* A scope whose entries are being read. Its number is INDEX_NONE if it has no code. */
struct open_scope {
	u32 number;
	u32 caller; /* the scope around it that is not inlined, or itself */
	size_t depth;
};

struct unit_walk {
	struct unit_indexer *indexer;
	struct unit_index *index;
	const struct dwarf_unit *unit;
	struct number_by_address texts, functions, other_files;
	VECTOR(struct open_scope) open;
};

void unit_indexer__exit(struct unit_indexer *indexer)
{
	map__for_each(files, &indexer->their_files)
		vector__exit(&files->value);
	files_by_unit__exit(&indexer->their_files);
	unit_cache__exit(&indexer->others);
	unit_index__exit(&indexer->index);
}

static u32 add_bytes(struct unit_index *index, const void *bytes, size_t size)
{
	vector__reserve(&index->texts, size);
	memcpy(index->texts.items + index->texts.count, bytes, size);
	index->texts.count += size;
	return (u32)(index->texts.count - size);
}

static u32 add_text(struct unit_walk *walk, const char *text)
{
	if (!text)
		return 0;

	u32 *position = number_by_address__at(&walk->texts, text);

	if (!*position)
		*position = add_bytes(walk->index, text, strlen(text) + 1);
	return *position;
}

static u32 add_file(struct unit_walk *walk, const struct dwarf_unit *unit,
		    const struct line_file *file)
{
	struct indexed_file indexed = { .build_folder = add_text(walk, unit->folder) };

	indexed.folder = add_text(walk, file->folder);
	indexed.name = add_text(walk, file->name);
	indexed.md5 = file->md5 ? add_bytes(walk->index, file->md5, MD5_SIZE) : 0;
	vector__push(&walk->index->files, indexed);
	return (u32)walk->index->files.count - 1;
}

static void add_files(struct unit_walk *walk, const struct dwarf_unit *unit)
{
	AUTO_FREE line_files files = { 0 };

	line_files__load(&files, unit);
	vector__for_each(file, &files)
		add_file(walk, unit, file);
	walk->index->summary.file_count = (u32)files.count;
}

/* The number of a file counts in the unit of the entry that has it. */
static u32 file_of(struct unit_walk *walk, const struct dwarf_unit *unit,
		   const struct form_value *number)
{
	bool is_new;

	if (!number)
		return INDEX_NONE;
	if (unit == walk->unit)
		return number->number < walk->index->summary.file_count ? (u32)number->number
									: INDEX_NONE;

	line_files *files = files_by_unit__claim(&walk->indexer->their_files, unit, &is_new);

	if (is_new)
		line_files__load(files, unit);
	if (number->number >= files->count)
		return INDEX_NONE;

	const struct line_file *file = &files->items[number->number];
	u32 *known = number_by_address__claim(&walk->other_files, file, &is_new);

	if (is_new)
		*known = add_file(walk, unit, file);
	return *known;
}

static u32 text_of(struct unit_walk *walk, const struct dwarf_unit *unit,
		   const struct dwarf_entry *entry, enum attribute attribute)
{
	return add_text(walk, dwarf_unit__string(unit, dwarf_entry__value(entry, attribute)));
}

/* An entry leaves out what its origin or its specification says. @linkage_name may be NULL. */
static struct indexed_declaration describe(struct unit_walk *walk, struct entry_place place,
					   u32 *linkage_name)
{
	struct indexed_declaration found = { .file = INDEX_NONE };
	struct dwarf_entry entry;

	for (size_t links = 0; place.unit && links < LONGEST_CHAIN; links++) {
		const struct dwarf_unit *unit = place.unit;

		entry_place__read(place, &entry);
		if (linkage_name && !*linkage_name)
			*linkage_name = text_of(walk, unit, &entry, ATTRIBUTE_LINKAGE_NAME);
		if (found.file == INDEX_NONE)
			found.file = file_of(walk, unit,
					     dwarf_entry__value(&entry, ATTRIBUTE_DECL_FILE));
		found.name = found.name ?: text_of(walk, unit, &entry, ATTRIBUTE_NAME);
		found.line = found.line ?: (u32)dwarf_entry__number(&entry, ATTRIBUTE_DECL_LINE);
		found.column =
			found.column ?: (u16)dwarf_entry__number(&entry, ATTRIBUTE_DECL_COLUMN);
		found.is_artificial |= dwarf_entry__value(&entry, ATTRIBUTE_ARTIFICIAL) != NULL;
		place = dwarf_unit__follow(
			unit,
			dwarf_entry__value(&entry, ATTRIBUTE_ORIGIN)
				?: dwarf_entry__value(&entry, ATTRIBUTE_SPECIFICATION),
			&walk->indexer->others);
	}
	return found;
}

static u32 function_at(struct unit_walk *walk, struct entry_place place)
{
	bool is_new;

	if (!place.unit)
		return INDEX_NONE;

	u32 *number = number_by_address__claim(&walk->functions, place.start, &is_new);

	if (is_new) {
		struct indexed_function function = { .scope = INDEX_NONE };

		function.declaration = describe(walk, place, &function.linkage_name);
		*number = (u32)walk->index->functions.count;
		vector__push(&walk->index->functions, function);
	}
	return *number;
}

static u32 origin_of(struct unit_walk *walk, const struct dwarf_entry *entry)
{
	return function_at(walk, dwarf_unit__follow(walk->unit,
						    dwarf_entry__value(entry, ATTRIBUTE_ORIGIN),
						    &walk->indexer->others));
}

/* A call names either the function's own entry or its origin, and both must lead to the code. */
static void list_own_code(struct unit_walk *walk, u32 number, u32 origin)
{
	struct unit_index *index = walk->index;
	const struct indexed_scope *scope = &index->scopes.items[number];

	index->functions.items[scope->function].scope = number;
	if (origin != INDEX_NONE && index->functions.items[origin].scope == INDEX_NONE)
		index->functions.items[origin].scope = number;
	for (size_t i = scope->first_range; i < index->ranges.count; i++)
		vector__push(&index->by_address,
			     (struct function_range){ index->ranges.items[i], number });
}

/* Returns its number, or INDEX_NONE if it has no code. */
static u32 add_scope(struct unit_walk *walk, const u8 *start, const struct dwarf_entry *entry,
		     bool is_inlined)
{
	struct unit_index *index = walk->index;
	u32 number = (u32)index->scopes.count;
	struct indexed_scope scope = {
		.end = number + 1,
		.first_range = (u32)index->ranges.count,
		.call_file =
			file_of(walk, walk->unit, dwarf_entry__value(entry, ATTRIBUTE_CALL_FILE)),
		.call_line = (u32)dwarf_entry__number(entry, ATTRIBUTE_CALL_LINE),
		.entry = (u32)(start - walk->unit->bytes.at),
		.is_inlined = is_inlined,
	};

	dwarf_unit__add_ranges(walk->unit, entry, &index->ranges);
	if (index->ranges.count == scope.first_range)
		return INDEX_NONE;

	u32 origin = origin_of(walk, entry);

	scope.function = is_inlined && origin != INDEX_NONE
				 ? origin
				 : function_at(walk, (struct entry_place){ walk->unit, start });
	index->functions.items[origin != INDEX_NONE ? origin : scope.function].is_compiled_here =
		true;
	vector__push(&index->scopes, scope);
	if (!is_inlined)
		list_own_code(walk, number, origin);
	return number;
}

static void add_call(struct unit_walk *walk, const struct dwarf_entry *entry, u32 caller)
{
	u64 start = dwarf_unit__address(walk->unit, dwarf_entry__value(entry, ATTRIBUTE_CALL_PC));
	u64 end = dwarf_unit__address(walk->unit,
				      dwarf_entry__value(entry, ATTRIBUTE_RETURN_PC)
					      ?: dwarf_entry__value(entry, ATTRIBUTE_LOW_PC));
	struct indexed_call call = {
		.return_address = end ?: start + 1,
		.size = start && end ? (u32)(end - start) : 1,
		.caller = caller,
		.target = origin_of(walk, entry),
		.is_tail = dwarf_entry__value(entry, ATTRIBUTE_TAIL_CALL) != NULL,
	};

	if (call.is_tail || call.target != INDEX_NONE)
		vector__push(&walk->index->calls, call);
}

/*
 * The variables of an inlined function are left out, as they are most of an optimized unit's DWARF.
 * So are those of a function that the compiler made up.
 */
static void add_variable(struct unit_walk *walk, const u8 *start, const struct open_scope *around,
			 bool is_parameter)
{
	struct unit_index *index = walk->index;

	if (around->number != around->caller)
		return;

	struct indexed_scope *scope = &index->scopes.items[around->number];

	scope->has_parameters |= is_parameter;
	if (index->functions.items[scope->function].declaration.is_artificial)
		return;

	struct indexed_declaration variable =
		describe(walk, (struct entry_place){ walk->unit, start }, NULL);

	if (!variable.is_artificial)
		vector__push(&index->variables, variable);
}

static void close_scopes(struct unit_walk *walk, size_t depth)
{
	for (; walk->open.count && vector__last(&walk->open)->depth >= depth; walk->open.count--) {
		u32 number = vector__last(&walk->open)->number;

		if (number != INDEX_NONE)
			walk->index->scopes.items[number].end = (u32)walk->index->scopes.count;
	}
}

static bool is_about_code(const struct abbreviation *abbreviation, bool is_in_code)
{
	switch (abbreviation->tag) {
	case DW_TAG_subprogram:
		return abbreviation__has(abbreviation, ATTRIBUTE_HIGH_PC) ||
		       abbreviation__has(abbreviation, ATTRIBUTE_RANGES);
	case DW_TAG_inlined_subroutine:
	case DW_TAG_call_site:
	case DW_TAG_GNU_call_site:
		return is_in_code;
	default:
		return false;
	}
}

static void add_entry(struct unit_walk *walk, const struct abbreviation *abbreviation,
		      const u8 *start, struct cursor *rest, const struct open_scope *around,
		      size_t depth)
{
	u32 caller = around ? around->caller : INDEX_NONE;
	bool is_inlined = abbreviation->tag == DW_TAG_inlined_subroutine;
	struct dwarf_entry entry;

	abbreviations__take_attributes(walk->unit->abbreviations, abbreviation, rest, &entry);
	if (!is_inlined && abbreviation->tag != DW_TAG_subprogram) {
		add_call(walk, &entry, caller);
		return;
	}

	u32 number = add_scope(walk, start, &entry, is_inlined);

	if (abbreviation->has_children)
		vector__push(&walk->open,
			     (struct open_scope){ number, is_inlined ? caller : number, depth });
}

/* Functions with code can be anywhere: in namespaces, in classes, and in other functions. */
static void add_entries(struct unit_walk *walk)
{
	const struct abbreviations *table = walk->unit->abbreviations;
	size_t depth = 0;

	for (struct cursor rest = walk->unit->entries; cursor__left(&rest);) {
		const u8 *start = rest.at;
		const struct abbreviation *abbreviation = abbreviations__take(table, &rest);

		if (!abbreviation) {
			depth -= depth > 0;
			close_scopes(walk, depth);
			continue;
		}

		const struct open_scope *around =
			walk->open.count ? vector__last(&walk->open) : NULL;
		bool is_in_code = around && around->caller != INDEX_NONE;

		bool is_parameter = abbreviation->tag == DW_TAG_formal_parameter;

		/*
		 * A parameter that lies deeper is of a local class's method, or of a function type.
		 */
		if (is_in_code && (is_parameter ? depth == around->depth + 1
						: abbreviation->tag == DW_TAG_variable))
			add_variable(walk, start, around, is_parameter);
		if (is_about_code(abbreviation, is_in_code))
			add_entry(walk, abbreviation, start, &rest, around, depth);
		else if (abbreviation->size != FORM_SIZE_VARIES)
			cursor__bytes(&rest, (size_t)abbreviation->size);
		else
			abbreviations__take_attributes(table, abbreviation, &rest, NULL);
		depth += abbreviation->has_children;
	}
	close_scopes(walk, 0);
}

static int compare_function_ranges(const void *left, const void *right)
{
	const struct function_range *a = left, *b = right;

	return ORDER_BY(COMPARE(a->range.start, b->range.start),
			COMPARE(a->range.end, b->range.end), COMPARE(a->scope, b->scope));
}

void unit_indexer__run(struct unit_indexer *indexer, u64 offset, const struct dwarf_unit *unit,
		       const struct dwarf_unit *whole, const struct error *problem)
{
	struct unit_index *index = &indexer->index;
	struct unit_walk walk = { .indexer = indexer, .index = index, .unit = whole };

	unit_index__clear(index);
	index->summary.offset = offset;
	add_bytes(index, "", 1);
	add_files(&walk, unit);
	if (problem)
		index->summary.problem = add_text(&walk, problem->message);
	else
		add_entries(&walk);
	vector__sort(&index->by_address, compare_function_ranges);
	number_by_address__exit(&walk.texts);
	number_by_address__exit(&walk.functions);
	number_by_address__exit(&walk.other_files);
	vector__exit(&walk.open);
}
