// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/code_unit.h"

#include "base/str.h"

void code_unit__exit(struct code_unit *unit)
{
	unit_index__exit(&unit->index);
	vector__exit(&unit->lines);
	free(unit->paths);
}

/* A name is relative to its folder, and that to the folder of the build. */
static const char *join_path(const struct code_unit *unit, const struct indexed_file *file)
{
	const char *name = unit_index__text(&unit->index, file->name) ?: "";
	const char *build = unit_index__text(&unit->index, file->build_folder);
	const char *folder = name[0] == '/' ? NULL : unit_index__text(&unit->index, file->folder);
	AUTO_STRBUF path = { 0 };

	if (build && name[0] != '/' &&
	    !(folder && (folder[0] == '/' || str__starts_with(folder, build))))
		strbuf__printf(&path, "%s/", build);
	if (folder)
		strbuf__printf(&path, "%s/", folder);
	strbuf__puts(&path, name);
	return interner__string(unit->all_paths, strbuf__text(&path));
}

const char *code_unit__path(struct code_unit *unit, u32 file)
{
	if (file >= unit->index.files.count || !unit->index.files.items[file].name)
		return NULL;
	if (!unit->paths)
		unit->paths = xcalloc(unit->index.files.count, sizeof(*unit->paths));
	if (!unit->paths[file])
		unit->paths[file] = join_path(unit, &unit->index.files.items[file]);
	return unit->paths[file];
}

static struct source_line line_in(struct code_unit *unit, u32 file, u32 line)
{
	const char *path = line ? code_unit__path(unit, file) : NULL;

	return (struct source_line){ path, path ? line : 0 };
}

struct source_line code_unit__line_at(struct code_unit *unit, u64 address)
{
	const struct line_range *range = line_table__at(&unit->lines, address);
	const char *path = range && range->file < unit->index.summary.file_count
				   ? code_unit__path(unit, range->file)
				   : NULL;

	return (struct source_line){ path, path ? range->line : 0 };
}

static const struct indexed_scope *indexed_scope(struct code_scope scope)
{
	return &scope.unit->index.scopes.items[scope.number];
}

struct code_scope code_scope__inlined_at(struct code_scope scope, u64 address)
{
	u32 number = unit_index__inlined_at(&scope.unit->index, scope.number, address);

	return (struct code_scope){ number == INDEX_NONE ? NULL : scope.unit, number };
}

struct source_line code_scope__call_line(struct code_scope scope)
{
	return line_in(scope.unit, indexed_scope(scope)->call_file,
		       indexed_scope(scope)->call_line);
}

bool code_scope__lacks_parameters(struct code_scope scope)
{
	return scope.unit && !indexed_scope(scope)->is_inlined &&
	       !indexed_scope(scope)->has_parameters;
}

void code_scope__add_calls(struct code_scope scope, call_sites *calls)
{
	vector__for_each(call, &scope.unit->index.calls) {
		struct code_function target = { call->target == INDEX_NONE ? NULL : scope.unit,
						call->target };

		if (call->caller == scope.number)
			vector__push(calls, (struct call_site){ call->return_address - call->size,
								call->return_address, call->is_tail,
								target });
	}
}

struct code_function code_scope__function(struct code_scope scope)
{
	return (struct code_function){ scope.unit, indexed_scope(scope)->function };
}

static const struct indexed_function *indexed_function(struct code_function function)
{
	return &function.unit->index.functions.items[function.number];
}

const char *code_function__name(struct code_function function)
{
	return unit_index__text(&function.unit->index,
				indexed_function(function)->declaration.name);
}

const char *code_function__linkage_name(struct code_function function)
{
	return unit_index__text(&function.unit->index, indexed_function(function)->linkage_name);
}

struct source_line code_function__declared_line(struct code_function function)
{
	const struct indexed_declaration *declaration = &indexed_function(function)->declaration;

	return line_in(function.unit, declaration->file, declaration->line);
}

u64 code_function__address(struct code_function function)
{
	const struct unit_index *index = &function.unit->index;
	u32 scope = indexed_function(function)->scope;

	return scope == INDEX_NONE
		       ? 0
		       : index->ranges.items[index->scopes.items[scope].first_range].start;
}
