// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/numa.h"

#include "base/map.h"
#include "base/strbuf.h"
#include "data/format.h"

/* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a used slot implies an entry. */
DEFINE_MAP(number_set, u64, bool);

#define AUTO_NUMBER_SET GUARD(number_set__exit) struct number_set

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

/* Appends "0-1,3", after which the set can't be searched. */
static void add_ranges(struct strbuf *out, struct number_set *numbers)
{
	const struct number_set_entry *entries = numbers->entries.items;
	size_t count = map__count(numbers);

	vector__sort(&numbers->entries, compare_numbers);
	for (size_t first = 0, last = 0; first < count; first = ++last) {
		while (last + 1 < count && entries[last + 1].key == entries[last].key + 1)
			last++;
		strbuf__printf(out, "%s%" PRIu64, first ? "," : "", entries[first].key);
		if (last > first)
			strbuf__printf(out, "-%" PRIu64, entries[last].key);
	}
}

static void add_share(struct strbuf *out, u64 part, u64 whole)
{
	if (whole)
		strbuf__printf(out, " %5.1f%%", percent_of(part, whole));
	else
		strbuf__printf(out, " %6s", "n/a");
}

/* Appends nothing if none of the node's CPUs was seen. */
static void add_cpu_node(struct strbuf *out, const struct env_numa_node *node,
			 const struct c2c_origin *origins, size_t count,
			 enum c2c_node_detail detail)
{
	AUTO_NUMBER_SET cpus = { 0 };
	struct c2c_activity own = { 0 }, all = { 0 };

	for (const struct c2c_origin *seen = origins; seen < origins + count; seen++) {
		all.ranked += seen->activity.ranked;
		all.stores += seen->activity.stores;
		if (!range_list__has(&node->cpus, seen->cpu))
			continue;
		own.ranked += seen->activity.ranked;
		own.stores += seen->activity.stores;
		number_set__at(&cpus, seen->cpu);
	}
	if (!map__count(&cpus))
		return;
	strbuf__printf(out, "%s%u", out->length ? " " : "", node->node);
	if (detail == C2C_NODE_NUMBERS)
		return;
	strbuf__puts(out, "{");
	if (detail == C2C_NODE_SHARES) {
		strbuf__printf(out, "%2zu", map__count(&cpus));
		add_share(out, own.ranked, all.ranked);
		add_share(out, own.stores, all.stores);
	} else {
		add_ranges(out, &cpus);
	}
	strbuf__puts(out, "}");
}

static const char *keep(const struct strbuf *text, struct arena *arena)
{
	return text->length ? arena__strdup(arena, text->bytes) : NULL;
}

struct c2c_placement c2c_placement__of(const struct c2c_origin *origins, size_t count,
				       enum c2c_node_detail detail, const struct env *env,
				       struct arena *arena)
{
	AUTO_NUMBER_SET cpus = { 0 };
	AUTO_NUMBER_SET addresses = { 0 };
	AUTO_NUMBER_SET memory_nodes = { 0 };
	AUTO_STRBUF cpu_text = { 0 };
	AUTO_STRBUF memory_text = { 0 };

	for (size_t i = 0; i < count; i++) {
		if (origins[i].cpu != ID_UNKNOWN)
			number_set__at(&cpus, origins[i].cpu);
		if (origins[i].physical_address)
			number_set__at(&addresses, origins[i].physical_address);
	}
	vector__for_each(node, &env->numa_nodes)
		add_cpu_node(&cpu_text, node, origins, count, detail);
	map__for_each(address, &addresses)
		add_node_of_memory(&memory_nodes, env, address->key);
	add_ranges(&memory_text, &memory_nodes);
	return (struct c2c_placement){
		.cpus = map__count(&cpus),
		.physical_addresses = map__count(&addresses),
		.cpu_nodes = keep(&cpu_text, arena),
		.memory_nodes = keep(&memory_text, arena),
	};
}
