// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/spread.h"

#include "base/map.h"
#include "base/strbuf.h"
#include "data/format.h"

/* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a used slot implies an entry. */
DEFINE_MAP(number_set, u64, bool);

#define AUTO_NUMBER_SET GUARD(number_set__exit) struct number_set

static void add_node_of_cpu(struct number_set *nodes, const struct env *env, u64 cpu)
{
	vector__for_each(node, &env->numa_nodes) {
		for (size_t i = 0; i < node->cpu_ranges; i++) {
			if (node->cpus[i].first <= cpu && cpu <= node->cpus[i].last)
				number_set__at(nodes, node->node);
		}
	}
}

static void add_node_of_memory(struct number_set *nodes, const struct env *env, u64 address)
{
	const struct env_memory_range *ranges = env->memory_ranges.items;
	size_t after = PARTITION_POINT(i, env->memory_ranges.count, ranges[i].start <= address);

	if (after && address < ranges[after - 1].end)
		number_set__at(nodes, ranges[after - 1].node);
}

static int compare_numbers(const void *a, const void *b)
{
	const struct number_set_entry *left = a, *right = b;

	return COMPARE(left->key, right->key);
}

/* Lists the nodes in order, after which the set can't be searched. NULL if there are none. */
static const char *list_nodes(struct number_set *nodes, bool as_ranges, struct arena *arena)
{
	const struct number_set_entry *entries = nodes->entries.items;
	size_t count = map__count(nodes);
	const char *separator = as_ranges ? "," : " ";
	AUTO_STRBUF list = { 0 };

	vector__sort(&nodes->entries, compare_numbers);
	for (size_t first = 0, last = 0; first < count; first = ++last) {
		while (as_ranges && last + 1 < count &&
		       entries[last + 1].key == entries[last].key + 1)
			last++;
		strbuf__printf(&list, "%s%" PRIu64, first ? separator : "", entries[first].key);
		if (last > first)
			strbuf__printf(&list, "-%" PRIu64, entries[last].key);
	}
	return count ? arena__strdup(arena, strbuf__text(&list)) : NULL;
}

struct c2c_spread c2c_spread__of(const struct c2c_sighting *sightings, size_t count,
				 const struct env *env, struct arena *arena)
{
	AUTO_NUMBER_SET cpus = { 0 };
	AUTO_NUMBER_SET addresses = { 0 };
	AUTO_NUMBER_SET cpu_nodes = { 0 };
	AUTO_NUMBER_SET memory_nodes = { 0 };

	for (size_t i = 0; i < count; i++) {
		if (sightings[i].cpu != ID_UNKNOWN)
			number_set__at(&cpus, sightings[i].cpu);
		if (sightings[i].physical_address)
			number_set__at(&addresses, sightings[i].physical_address);
	}
	map__for_each(cpu, &cpus)
		add_node_of_cpu(&cpu_nodes, env, cpu->key);
	map__for_each(address, &addresses)
		add_node_of_memory(&memory_nodes, env, address->key);
	return (struct c2c_spread){
		.cpus = map__count(&cpus),
		.physical_addresses = map__count(&addresses),
		.cpu_nodes = list_nodes(&cpu_nodes, false, arena),
		.memory_nodes = list_nodes(&memory_nodes, true, arena),
	};
}
