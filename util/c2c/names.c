// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/names.h"

#include "ui/view.h"

void c2c_names__exit(struct c2c_names *names)
{
	c2c_name_map__exit(&names->by_location);
	arena__exit(&names->arena);
}

static bool is_in_kernel(const struct dso *dso, u64 address)
{
	return dso->identity.kind == DSO_KERNEL || dso->identity.kind == DSO_MODULE ||
	       address >> 63;
}

static struct c2c_name look_up(const struct machine *machine, struct dso *dso, u64 offset,
			       struct c2c_names *names)
{
	struct arena *arena = &names->arena;
	u64 address = dso__address(dso, offset);
	const struct symbol *function = dso__function_at(dso, address);
	struct source_line source =
		names->no_source ? (struct source_line){ 0 } : dso__line_at(dso, address);
	char mode = is_in_kernel(dso, address) ? 'k' : '.';
	struct c2c_name name = {
		.dso = dso->name,
		.function = function ? dso__symbol_name(dso, function) : NULL,
		.file = source.file,
		.line = source.file ? source.line : CELL_ABSENT,
	};

	if (function)
		name.symbol = arena__printf(arena, "[%c] %s", mode, name.function);
	else
		name.symbol = arena__printf(arena, "[%c] 0x%016" PRIx64, mode, address);

	if (source.file)
		name.source = arena__printf(arena, "%s:%u",
					    machine__short_path(machine, source.file), source.line);
	else if (function)
		name.source = arena__printf(arena, "%s+%" PRIu64, name.function,
					    address - function->start);
	else
		name.source = arena__printf(arena, "%s[%" PRIx64 "]", dso->name, address);
	return name;
}

struct c2c_name c2c_names__at(struct c2c_names *names, const struct session *session,
			      struct location location)
{
	struct c2c_name *name = c2c_name_map__at(&names->by_location, location);

	if (!name->dso) {
		struct dso *dso = machine__dso(session->machine, (u32)location.dso_id);
		const char *problem = dso__problem(dso);

		if (problem)
			notes__warn(session->notes, "%s", problem);
		*name = look_up(session->machine, dso, location.offset, names);
	}
	return *name;
}
