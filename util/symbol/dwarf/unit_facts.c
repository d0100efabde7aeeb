// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/unit_facts.h"

#include "base/str.h"

DEFINE_MAP(path_by_checksum, u64, const char *);

/*
 * Returns whether every file has a checksum. Older clangs give a file that `#line` names the
 * checksum of the file with that directive, so files of two names must not have the same one.
 */
static bool add_checksums(struct facts_by_path *facts, struct code_unit *unit)
{
	GUARD(path_by_checksum__exit) struct path_by_checksum owners = { 0 };
	const struct unit_index *index = &unit->index;
	bool has_all = true;

	for (u32 i = 0; i < index->summary.file_count; i++) {
		const char *path = code_unit__path(unit, i);
		const u8 *md5 = (const u8 *)unit_index__text(index, index->files.items[i].md5);
		u64 start = 0;

		if (md5)
			memcpy(&start, md5, sizeof(start));
		if (!path || !start) {
			has_all &= !path;
			continue;
		}

		const char **owner = path_by_checksum__at(&owners, start);

		*owner = *owner ?: path;
		if (strcmp(basename(*owner), basename(path)) != 0) {
			facts_by_path__at(facts, *owner)->md5 = md5 = NULL;
			has_all = false;
		}
		facts_by_path__at(facts, path)->md5 = md5;
	}
	return has_all;
}

static void add_declaration(struct facts_by_path *facts, struct code_unit *unit,
			    const struct indexed_declaration *declaration, bool is_function)
{
	const char *name = unit_index__text(&unit->index, declaration->name);
	const char *path = code_unit__path(unit, declaration->file);

	/* An operator's name has spaces or none, and a lambda's is not written at all. */
	if (name && path && declaration->line && !declaration->is_artificial &&
	    !str__starts_with(name, "operator"))
		vector__push(&facts_by_path__at(facts, path)->declarations,
			     (struct source_declaration){ name, declaration->line,
							  declaration->column, is_function });
}

void unit_facts__load(struct facts_by_path *facts, struct code_unit *unit)
{
	const struct unit_index *index = &unit->index;

	if (add_checksums(facts, unit))
		return;
	vector__for_each(function, &index->functions) {
		if (function->is_compiled_here)
			add_declaration(facts, unit, &function->declaration, true);
	}
	vector__for_each(variable, &index->variables)
		add_declaration(facts, unit, variable, false);
}

void unit_facts__exit(struct facts_by_path *facts)
{
	map__for_each(file, facts)
		vector__exit(&file->value.declarations);
	facts_by_path__exit(facts);
}
