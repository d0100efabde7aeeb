// SPDX-License-Identifier: GPL-2.0-only
#include "names/data_cache.h"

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

/* Returns the mapping of the code of the dso that holds @address, or NULL. */
static const struct mapping *find_owner(const struct address_space *space, u64 address, u64 time,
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

struct data_cache *data_cache__new(const struct machine *machine)
{
	struct data_cache *cache = xcalloc(1, sizeof(*cache));

	cache->machine = machine;
	cache->statics = xcalloc(machine__dso_count(machine), sizeof(*cache->statics));
	return cache;
}

void data_cache__delete(struct data_cache *cache)
{
	map__for_each(entry, &cache->flows)
		pointer_flow__delete(entry->value);
	flows_by_function__exit(&cache->flows);
	data_by_code__exit(&cache->accessed);
	for (size_t i = 0; i < machine__dso_count(cache->machine); i++)
		statics__exit(&cache->statics[i]);
	free(cache->statics);
	free(cache);
}

static struct statics *statics_of(struct data_cache *cache, u32 dso_id)
{
	cache->statics[dso_id].binary = dso__binary(machine__dso(cache->machine, dso_id));
	return &cache->statics[dso_id];
}

struct pointer_flow *data_cache__pointer_flow(struct data_cache *cache, struct location code)
{
	struct dso *dso = machine__dso(cache->machine, (u32)code.dso_id);
	u64 address = dso__address(dso, code.offset);
	const struct symbol *function = dso__function_at(dso, address);

	if (!function)
		return NULL;

	bool is_new;
	struct pointer_flow **flow = flows_by_function__claim(
		&cache->flows, (struct location){ function->start, code.dso_id }, &is_new);

	if (is_new)
		*flow = pointer_flow__new(statics_of(cache, (u32)code.dso_id), address);
	return *flow;
}

bool data_cache__variable_at(struct data_cache *cache, u32 dso_id, u64 link_address,
			     data_goal *is_goal, struct static_variable *variable)
{
	struct dso *dso = machine__dso(cache->machine, dso_id);
	const struct symbol *symbol = dso__variable_at(dso, link_address);
	struct data_place place = { 0 };

	if (!symbol)
		return false;
	variable->name = dso__symbol_name(dso, symbol);
	variable->offset = link_address - symbol->start;
	variable->size = symbol->end - symbol->start;
	variable->path.count = 0;
	if (!statics__place(statics_of(cache, dso_id), link_address, &place))
		return true;
	data_path__find(&variable->path, &place, is_goal);

	/* A symbol has the namespaces that DWARF's name lacks, but in C maybe a suffix: ".0". */
	if (!strstr(variable->name, "::"))
		variable->name = place.variable;
	return true;
}

/* Without a vmlinux, symbols have no sizes, and would claim all that follows them. */
static bool find_kernel_variable(struct data_cache *cache, u64 address, data_goal *is_goal,
				 struct static_variable *variable)
{
	const struct mapping *mapping =
		address_space__search(machine__kernel_space(cache->machine), address, UINT64_MAX)
			.mapping;

	return mapping && !dso__uses_kallsyms(mapping->dso) &&
	       data_cache__variable_at(cache, mapping->dso_id, dso__address(mapping->dso, address),
				       is_goal, variable);
}

bool data_cache__find_variable(struct data_cache *cache, const struct address_space *space,
			       u64 address, u64 time, data_goal *is_goal,
			       struct static_variable *variable)
{
	u64 link_address;

	if (address >> 63)
		return find_kernel_variable(cache, address, is_goal, variable);

	const struct mapping *owner =
		find_owner(space, address, resolver__time(time), &link_address);

	return owner &&
	       data_cache__variable_at(cache, owner->dso_id, link_address, is_goal, variable);
}
