// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/lines.h"

void c2c_shared_lines__exit(struct c2c_shared_lines *lines)
{
	c2c_line_names__exit(&lines->names);
	c2c_stays__exit(&lines->stays);
	vector__exit(&lines->tenures);
	c2c_stay_index__exit(&lines->first_tenures);
}

static struct c2c_shared_line *line_at(const struct c2c_shared_lines *lines, u64 name)
{
	return &lines->names.entries.items[name].value;
}

static void sieve__add(u64 *sieve, u64 address)
{
	u64 bit = hash__mix(0, address) % C2C_SIEVE_BITS;

	sieve[bit / 64] |= 1ULL << bit % 64;
}

static bool sieve__may_have(const u64 *sieve, u64 address)
{
	u64 bit = hash__mix(0, address) % C2C_SIEVE_BITS;

	return sieve[bit / 64] >> bit % 64 & 1;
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

static void add_stay(struct c2c_stays *stays, struct c2c_stay_key key, struct c2c_period seen)
{
	bool is_new;
	struct c2c_period *period = c2c_stays__claim(stays, key, &is_new);

	period->first = is_new ? seen.first : MIN(period->first, seen.first);
	period->last = MAX(period->last, seen.last);
}

void c2c_shared_lines__add(struct c2c_shared_lines *lines, struct c2c_memory memory,
			   const struct c2c_shared_line *part, u64 physical_address, u64 time)
{
	struct c2c_stay_key key = { physical_address, add_name(lines, memory, part) };

	if (physical_address)
		add_stay(&lines->stays, key, (struct c2c_period){ time, time });
}

void c2c_shared_lines__merge(struct c2c_shared_lines *lines, const struct c2c_shared_lines *more)
{
	map__for_each(name, &more->names)
		add_name(lines, name->key, &name->value);
	map__for_each(stay, &more->stays) {
		struct c2c_stay_key key = stay->key;

		key.name = c2c_line_names__index(&lines->names,
						 more->names.entries.items[key.name].key);
		add_stay(&lines->stays, key, stay->value);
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

static int compare_stays(const void *a, const void *b)
{
	const struct c2c_stays_entry *left = a, *right = b;

	return ORDER_BY(COMPARE(left->key.physical_address, right->key.physical_address),
			COMPARE(left->value.first, right->value.first));
}

void c2c_shared_lines__seal(struct c2c_shared_lines *lines)
{
	struct c2c_stays_entry *tenure = NULL;

	lines->count = map__count(&lines->names);
	vector__sort(&lines->stays.entries, compare_stays);
	map__for_each(stay, &lines->stays) {
		u64 address = stay->key.physical_address;

		if (!tenure || tenure->key.physical_address != address) {
			*c2c_stay_index__at(&lines->first_tenures, address) =
				(u32)lines->tenures.count;
		} else if (stay->value.first <= tenure->value.last) {
			join(lines, (u32)tenure->key.name, (u32)stay->key.name);
			tenure->value.last = MAX(tenure->value.last, stay->value.last);
			continue;
		}
		sieve__add(lines->sieve, address);
		vector__push(&lines->tenures, *stay);
		tenure = vector__last(&lines->tenures);
	}
	c2c_stays__exit(&lines->stays);
	map__for_each(name, &lines->names) {
		name->value.same_as = leader_of(lines, name->value.same_as);
		sieve__add(lines->sieve, name->key.position);
	}
}

/* A process that only stores to a line gives it no name, and is found by this alone. */
static const struct c2c_shared_line *find_tenant(const struct c2c_shared_lines *lines, u64 address,
						 u64 time)
{
	const u32 *first = c2c_stay_index__find(&lines->first_tenures, address);

	if (!first)
		return NULL;

	const struct c2c_stays_entry *tenures = &lines->tenures.items[*first];
	size_t begun = PARTITION_POINT(i, lines->tenures.count - *first,
				       tenures[i].key.physical_address == address &&
					       tenures[i].value.first <= time);

	if (!begun || tenures[begun - 1].value.last < time)
		return NULL;
	return line_at(lines, tenures[begun - 1].key.name);
}

const struct c2c_shared_line *c2c_shared_lines__find(const struct c2c_shared_lines *lines,
						     struct c2c_memory memory, u64 physical_address,
						     u64 time)
{
	const struct c2c_shared_line *line = NULL;

	if (sieve__may_have(lines->sieve, memory.position))
		line = c2c_line_names__find(&lines->names, memory);
	if (!line && physical_address && sieve__may_have(lines->sieve, physical_address))
		line = find_tenant(lines, physical_address, time);
	return line ? line_at(lines, line->same_as) : NULL;
}
