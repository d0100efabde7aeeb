// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/source.h"

#define BITS(field, value) ((u64)PERF_MEM_##field##_##value << PERF_MEM_##field##_SHIFT)
#define LEVEL(name) BITS(LVL, name)
#define SNOOP(name) BITS(SNOOP, name)
#define KNOWN_LEVELS ((1ULL << PERF_MEM_SNOOP_SHIFT) - LEVEL(HIT))
#define PEER BITS(SNOOPX, PEER)
#define HOPS (7ULL << PERF_MEM_HOPS_SHIFT)

/* The remote bit, where no hop count qualifies it: with one, it may mean a neighbouring core. */
#define OTHER_NODE (1ULL << 62)

#define IS_LOAD BITS(OP, LOAD)
#define IS_STORE BITS(OP, STORE)
#define LOAD (IS_LOAD | C2C_SOURCE_HAS_ADDRESS)
#define STORE (IS_STORE | C2C_SOURCE_HAS_ADDRESS)
#define LOAD_HIT (LOAD | LEVEL(HIT))
#define REMOTE_CACHE (LEVEL(REM_CCE1) | LEVEL(REM_CCE2) | OTHER_NODE)
#define REMOTE_DRAM (LEVEL(REM_RAM1) | LEVEL(REM_RAM2) | OTHER_NODE)

/* A source adds to the counter of each rule of whose bits it has `all`, `any` and `none`. */
static const struct counting_rule {
	enum c2c_counter counter;
	u64 all, any, none;
} rules[] = {
	{ C2C_RECORDS, .all = 0 },
	{ C2C_LOCKED, .all = BITS(LOCK, LOCKED) },
	{ C2C_BLOCKED_BY_DATA, .all = BITS(BLK, DATA) },
	{ C2C_BLOCKED_BY_ADDRESS, .all = BITS(BLK, ADDR) },
	{ C2C_UNPARSED, .none = IS_LOAD | IS_STORE },

	{ C2C_LOADS, .all = IS_LOAD },
	{ C2C_LOAD_NO_ADDRESS, .all = IS_LOAD, .none = C2C_SOURCE_HAS_ADDRESS },
	{ C2C_LOAD_MISS, .all = LOAD | LEVEL(MISS) },
	{ C2C_LOAD_UNCACHED, .all = LOAD_HIT | LEVEL(UNC) },
	{ C2C_LOAD_IO, .all = LOAD_HIT | LEVEL(IO) },
	{ C2C_FILL_BUFFER_HIT, .all = LOAD_HIT | LEVEL(LFB) },
	{ C2C_L1_HIT, .all = LOAD_HIT | LEVEL(L1) },
	{ C2C_L2_HIT, .all = LOAD_HIT | LEVEL(L2) },
	{ C2C_LOCAL_HIT, .all = LOAD_HIT | LEVEL(L3), .none = SNOOP(HITM) },
	{ C2C_LOCAL_HITM, .all = LOAD_HIT | LEVEL(L3) | SNOOP(HITM) },
	{ C2C_LOCAL_PEER, .all = LOAD_HIT | PEER, .any = LEVEL(L2) | LEVEL(L3) },

	{ C2C_LOCAL_DRAM, .all = LOAD_HIT | LEVEL(LOC_RAM) },
	{ C2C_STATE_SHARED, .all = LOAD_HIT | LEVEL(LOC_RAM) | SNOOP(HIT) },
	{ C2C_STATE_EXCLUSIVE, .all = LOAD_HIT | LEVEL(LOC_RAM), .none = SNOOP(HIT) },
	{ C2C_REMOTE_DRAM, .all = LOAD_HIT, .any = REMOTE_DRAM },
	{ C2C_STATE_SHARED, .all = LOAD_HIT | SNOOP(HIT), .any = REMOTE_DRAM },
	{ C2C_STATE_EXCLUSIVE, .all = LOAD_HIT, .any = REMOTE_DRAM, .none = SNOOP(HIT) },

	{ C2C_REMOTE_HIT, .all = LOAD | SNOOP(HIT), .any = REMOTE_CACHE },
	{ C2C_REMOTE_HITM, .all = LOAD | SNOOP(HITM), .any = REMOTE_CACHE, .none = SNOOP(HIT) },
	{ C2C_REMOTE_HIT, .all = LOAD | PEER, .any = REMOTE_CACHE,
	  .none = SNOOP(HIT) | SNOOP(HITM) },
	{ C2C_REMOTE_PEER, .all = LOAD | PEER, .any = REMOTE_CACHE,
	  .none = SNOOP(HIT) | SNOOP(HITM) },

	/* What both loads and stores counts as a load. */
	{ C2C_STORES, .all = IS_STORE, .none = IS_LOAD },
	{ C2C_STORE_NO_ADDRESS, .all = IS_STORE, .none = LOAD },
	{ C2C_STORE_UNCACHED, .all = STORE | LEVEL(HIT) | LEVEL(UNC), .none = IS_LOAD },
	{ C2C_STORE_L1_HIT, .all = STORE | LEVEL(HIT) | LEVEL(L1), .none = IS_LOAD },
	{ C2C_STORE_L1_MISS, .all = STORE | LEVEL(MISS) | LEVEL(L1), .none = IS_LOAD },
	{ C2C_STORE_NO_LEVEL, .all = STORE | LEVEL(NA), .none = IS_LOAD },
};

_Static_assert(ARRAY_SIZE(rules) <= C2C_SOURCE_COUNTERS, "a source has room for every rule");

static bool counting_rule__holds(const struct counting_rule *rule, u64 bits)
{
	return (bits & rule->all) == rule->all && (!rule->any || bits & rule->any) &&
	       !(bits & rule->none);
}

static enum c2c_latency latency_of(const struct c2c_counts *counts)
{
	if (counts->of[C2C_REMOTE_HITM])
		return C2C_LATENCY_REMOTE_HITM;
	if (counts->of[C2C_LOCAL_HITM])
		return C2C_LATENCY_LOCAL_HITM;
	if (counts->of[C2C_REMOTE_PEER])
		return C2C_LATENCY_REMOTE_PEER;
	if (counts->of[C2C_LOCAL_PEER])
		return C2C_LATENCY_LOCAL_PEER;
	return counts->of[C2C_LOADS] ? C2C_LATENCY_LOAD : C2C_LATENCY_NONE;
}

/* The level bits that each level number stands for, on this node and on another. */
static const struct numbered_level {
	u64 local, remote;
} numbered_levels[PERF_MEM_LVLNUM_NA + 1] = {
	[PERF_MEM_LVLNUM_L1] = { LEVEL(L1), LEVEL(REM_CCE1) },
	[PERF_MEM_LVLNUM_L2] = { LEVEL(L2), LEVEL(REM_CCE1) },
	[PERF_MEM_LVLNUM_L3] = { LEVEL(L3), LEVEL(REM_CCE1) },
	[PERF_MEM_LVLNUM_L4] = { LEVEL(L3), LEVEL(REM_CCE1) },
	[PERF_MEM_LVLNUM_ANY_CACHE] = { LEVEL(L3), LEVEL(REM_CCE1) },
	[PERF_MEM_LVLNUM_LFB] = { LEVEL(LFB), LEVEL(LFB) },
	[PERF_MEM_LVLNUM_IO] = { LEVEL(IO), LEVEL(IO) },
	[PERF_MEM_LVLNUM_RAM] = { LEVEL(LOC_RAM), LEVEL(REM_RAM1) },
	[PERF_MEM_LVLNUM_PMEM] = { LEVEL(LOC_RAM), LEVEL(REM_RAM1) },
	[PERF_MEM_LVLNUM_CXL] = { LEVEL(LOC_RAM), LEVEL(REM_RAM1) },
};

/* The rules read level bits, which the kernel has deprecated in favour of a level's number. */
static u64 with_level_bits(u64 key)
{
	const struct numbered_level *level =
		&numbered_levels[key >> PERF_MEM_LVLNUM_SHIFT & PERF_MEM_LVLNUM_NA];
	bool is_remote = key & BITS(REMOTE, REMOTE) && (key & HOPS) != BITS(HOPS, 0);

	if (key & KNOWN_LEVELS || !level->local)
		return key;
	key &= ~(LEVEL(NA) | BITS(REMOTE, REMOTE));
	return key | LEVEL(HIT) | (is_remote ? level->remote : level->local);
}

struct c2c_source c2c_source__decode(u64 key)
{
	key = with_level_bits(key);

	bool is_other_node = key & BITS(REMOTE, REMOTE) && !(key & HOPS);
	u64 bits = key | (is_other_node ? OTHER_NODE : 0);
	struct c2c_source source = { 0 };
	struct c2c_counts counts = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		if (counting_rule__holds(&rules[i], bits))
			source.counters[source.counter_count++] = (u8)rules[i].counter;
	}
	c2c_source__count(&source, 1, &counts);
	c2c_counts__sum_up(&counts);
	for (size_t i = C2C_DISPLAY_TOTAL; i < C2C_DISPLAYS; i++)
		source.ranked[i] = (u8)counts.of[c2c_rankings[i].counter];
	source.is_store = counts.of[C2C_STORES];
	source.cost = (u8)(counts.of[C2C_HITM] + counts.of[C2C_PEER]);
	source.is_atomic = counts.of[C2C_LOCKED];
	source.reads = key & IS_LOAD || source.is_atomic;
	source.writes = key & IS_STORE || source.is_atomic;
	source.is_access = key & C2C_SOURCE_HAS_ADDRESS && !counts.of[C2C_UNPARSED];
	source.latency = latency_of(&counts);
	return source;
}
