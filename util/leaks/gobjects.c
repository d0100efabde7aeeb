// SPDX-License-Identifier: GPL-2.0-only
#include "leaks/gobjects.h"

#include <fnmatch.h>

enum {
	MOST_REFERENCES_OF_DEFAULT = 2 /* With more, its users probably leak it. */
};

/* Whether one of the first @depth frames is in a library's function that matches a pattern. */
static bool is_made_by(const struct machine *machine, const struct stack *stack, size_t depth,
		       const char *const *patterns)
{
	for (size_t i = 0; stack && i < MIN(depth, stack->depth); i++) {
		struct location code = stack->frames[i]->location;
		struct dso *dso = machine__dso(machine, (u32)code.dso_id);
		const struct symbol *function =
			dso__function_at(dso, dso__address(dso, code.offset) - 1);

		for (size_t j = 0; function && strstr(dso->name, ".so") && patterns[j]; j++) {
			if (!fnmatch(patterns[j], function->raw_name, 0))
				return true;
		}
	}
	return false;
}

bool gobject__is_property(const struct machine *machine, const struct stack *made_at)
{
	static const char *const makers[] = { "g_param_spec_internal*", NULL };

	return is_made_by(machine, made_at, 1, makers);
}

bool gobject__is_default(const struct machine *machine, const struct stack *made_at, s64 references)
{
	static const char *const makers[] = { "*_get_default", "g_vfs_get_local", "g_once_impl",
					      "g_type_class_ref", NULL };

	return references <= MOST_REFERENCES_OF_DEFAULT &&
	       is_made_by(machine, made_at, SIZE_MAX, makers);
}

bool gobject__is_part(const struct machine *machine, const struct stack *made_at)
{
	static const char *const makers[] = { "g_type_create_instance", NULL };

	return is_made_by(machine, made_at, SIZE_MAX, makers);
}
