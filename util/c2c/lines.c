// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/lines.h"

void c2c_shared_lines__exit(struct c2c_shared_lines *lines)
{
	c2c_line_names__exit(&lines->names);
	c2c_residences__exit(&lines->residences);
	vector__exit(&lines->periods);
	c2c_residence_index__exit(&lines->first_periods);
}

static struct c2c_shared_line *line_at(const struct c2c_shared_lines *lines, u64 name)
{
	return &lines->names.entries.items[name].value;
}

static void bloom_filter__add(u64 *bloom_filter, u64 address)
{
	u64 bit = hash__mix(0, address) % C2C_BLOOM_BITS;

	bloom_filter[bit / 64] |= 1ULL << bit % 64;
}

static bool bloom_filter__may_have(const u64 *bloom_filter, u64 address)
{
	u64 bit = hash__mix(0, address) % C2C_BLOOM_BITS;

	return bloom_filter[bit / 64] >> bit % 64 & 1;
}

static void c2c_shared_line__add(struct c2c_shared_line *line, const struct c2c_shared_line *part)
{
	line->address = line->cost ? MIN(line->address, part->address) : part->address;
	line->ranked += part->ranked;
	line->cost += part->cost;
}

static u32 add_name(struct c2c_shared_lines *lines, struct c2c_memory memory,
		    const struct c2c_shared_line *part)
{
	u32 name = c2c_line_names__index(&lines->names, memory);
	struct c2c_shared_line *line = line_at(lines, name);

	c2c_shared_line__add(line, part);
	line->same_as = name;
	line->rank = line->use_rank = C2C_UNRANKED;
	return name;
}

static void add_residence(struct c2c_residences *residences, struct c2c_residence_key key,
			  struct c2c_period seen)
{
	bool is_new;
	struct c2c_period *period = c2c_residences__claim(residences, key, &is_new);

	period->first = is_new ? seen.first : MIN(period->first, seen.first);
	period->last = MAX(period->last, seen.last);
}

void c2c_shared_lines__add(struct c2c_shared_lines *lines, struct c2c_memory memory,
			   const struct c2c_shared_line *part, u64 physical_address, u64 time)
{
	struct c2c_residence_key key = { physical_address, add_name(lines, memory, part) };

	if (physical_address)
		add_residence(&lines->residences, key, (struct c2c_period){ time, time });
}

void c2c_shared_lines__merge(struct c2c_shared_lines *lines, const struct c2c_shared_lines *more)
{
	map__for_each(name, &more->names)
		add_name(lines, name->key, &name->value);
	map__for_each(residence, &more->residences) {
		struct c2c_residence_key key = residence->key;

		key.name = c2c_line_names__index(&lines->names,
						 more->names.entries.items[key.name].key);
		add_residence(&lines->residences, key, residence->value);
	}
}

/* Shortens the way as it goes. */
static u32 leader_of(struct c2c_shared_lines *lines, u32 name)
{
	for (struct c2c_shared_line *line; (line = line_at(lines, name))->same_as != name;)
		name = line->same_as = line_at(lines, line->same_as)->same_as;
	return name;
}

/* The least name leads, so that the order in which they came does not matter. */
static void join(struct c2c_shared_lines *lines, u32 one, u32 other)
{
	struct c2c_line_names_entry *left = &lines->names.entries.items[leader_of(lines, one)];
	struct c2c_line_names_entry *right = &lines->names.entries.items[leader_of(lines, other)];
	int order = c2c_memory__compare(&left->key, &right->key);
	struct c2c_shared_line *leader = order < 0 ? &left->value : &right->value;
	struct c2c_shared_line *follower = order < 0 ? &right->value : &left->value;

	if (!order)
		return;
	c2c_shared_line__add(leader, follower);
	follower->same_as = leader->same_as;
	follower->ranked = follower->cost = 0;
	lines->count--;
}

static int compare_residences(const void *a, const void *b)
{
	const struct c2c_residences_entry *left = a, *right = b;

	return ORDER_BY(COMPARE(left->key.physical_address, right->key.physical_address),
			COMPARE(left->value.first, right->value.first));
}

void c2c_shared_lines__seal(struct c2c_shared_lines *lines)
{
	struct c2c_residences_entry *period = NULL;

	lines->count = map__count(&lines->names);
	vector__sort(&lines->residences.entries, compare_residences);
	map__for_each(residence, &lines->residences) {
		u64 address = residence->key.physical_address;

		if (!period || period->key.physical_address != address) {
			*c2c_residence_index__at(&lines->first_periods, address) =
				(u32)lines->periods.count;
		} else if (residence->value.first <= period->value.last) {
			join(lines, (u32)period->key.name, (u32)residence->key.name);
			period->value.last = MAX(period->value.last, residence->value.last);
			continue;
		}
		bloom_filter__add(lines->bloom_filter, address);
		vector__push(&lines->periods, *residence);
		period = vector__last(&lines->periods);
	}
	c2c_residences__exit(&lines->residences);
	map__for_each(name, &lines->names) {
		name->value.same_as = leader_of(lines, name->value.same_as);
		bloom_filter__add(lines->bloom_filter, name->key.position);
	}
}

/* A process that only stores to a line gives it no name, and is found by this alone. */
static const struct c2c_shared_line *find_by_physical_address(const struct c2c_shared_lines *lines,
							      u64 address, u64 time)
{
	const u32 *first = c2c_residence_index__find(&lines->first_periods, address);

	if (!first)
		return NULL;

	const struct c2c_residences_entry *periods = &lines->periods.items[*first];
	size_t begun = PARTITION_POINT(i, lines->periods.count - *first,
				       periods[i].key.physical_address == address &&
					       periods[i].value.first <= time);

	if (!begun || periods[begun - 1].value.last < time)
		return NULL;
	return line_at(lines, periods[begun - 1].key.name);
}

const struct c2c_shared_line *c2c_shared_lines__find(const struct c2c_shared_lines *lines,
						     struct c2c_memory memory, u64 physical_address,
						     u64 time)
{
	const struct c2c_shared_line *line = NULL;

	if (bloom_filter__may_have(lines->bloom_filter, memory.position))
		line = c2c_line_names__find(&lines->names, memory);
	if (!line && physical_address &&
	    bloom_filter__may_have(lines->bloom_filter, physical_address))
		line = find_by_physical_address(lines, physical_address, time);
	return line ? line_at(lines, line->same_as) : NULL;
}
