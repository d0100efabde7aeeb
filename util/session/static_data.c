// SPDX-License-Identifier: GPL-2.0-only
#include "session/static_data.h"

#include <sys/mman.h>

#include "symbol/binary.h"

enum {
	MOST_SPANS = 32 /* between a dso's data and its code */
};

/* Older mappings are those of the program that ran before. */
static u64 time_of_exec(const struct address_space *space)
{
	while (!space->from_exec && space->parent)
		space = space->parent;
	return space->from_exec ? space->born : 0;
}

/* A mapping starts on a page, which may begin with the end of the segment before the code. */
static bool find_bias(const struct binary *binary, const struct mapping *mapping, u64 *bias)
{
	vector__for_each(segment, &binary->segments) {
		if (segment->is_code && mapping->offset < segment->offset + segment->size) {
			*bias = mapping->start - mapping->offset + segment->offset -
				segment->address;
			return true;
		}
	}
	return false;
}

static bool holds(const struct mapping *mapping, u64 address, u64 *link_address)
{
	const struct binary *binary = dso__binary(mapping->dso);
	u64 bias;

	if (!find_bias(binary, mapping, &bias))
		return false;
	*link_address = address - bias;
	vector__for_each(segment, &binary->segments)
		if (*link_address - segment->address < segment->memory_size)
			return true;
	return false;
}

const struct mapping *static_data__locate(const struct address_space *space, u64 address, u64 time,
					  u64 *link_address)
{
	u64 below = address, oldest = time_of_exec(space);

	for (int i = 0; i < MOST_SPANS; i++) {
		struct mapping_span span = address_space__search(space, below, time);
		const struct mapping *mapping = span.mapping;

		if (mapping && mapping->dso->identity.kind == DSO_FILE &&
		    (mapping->protection & PROT_EXEC) && mapping->time >= oldest)
			return holds(mapping, address, link_address) ? mapping : NULL;
		if (!span.first_address)
			break;
		below = span.first_address - 1;
	}
	return NULL;
}

void static_data__init(struct static_data *data, const struct machine *machine)
{
	data->machine = machine;
	data->statics = xcalloc(machine__dso_count(machine), sizeof(*data->statics));
}

void static_data__exit(struct static_data *data)
{
	for (size_t i = 0; i < machine__dso_count(data->machine); i++)
		statics__exit(&data->statics[i]);
	free(data->statics);
}

struct statics *static_data__of(struct static_data *data, u32 dso_id)
{
	data->statics[dso_id].binary = dso__binary(machine__dso(data->machine, dso_id));
	return &data->statics[dso_id];
}

bool static_data__find(struct static_data *data, u32 dso_id, u64 link_address, data_goal *is_goal,
		       struct static_variable *variable)
{
	struct dso *dso = machine__dso(data->machine, dso_id);
	const struct symbol *symbol = dso__variable_at(dso, link_address);
	struct data_place place = { 0 };

	if (!symbol)
		return false;
	variable->name = dso__symbol_name(dso, symbol);
	variable->offset = link_address - symbol->start;
	variable->size = symbol->end - symbol->start;
	variable->path.count = 0;
	if (!statics__place(static_data__of(data, dso_id), link_address, &place))
		return true;
	data_path__find(&variable->path, &place, is_goal);

	/* A symbol has the namespaces that DWARF's name lacks, but in C maybe a suffix: ".0". */
	if (!strstr(variable->name, "::"))
		variable->name = place.variable;
	return true;
}
