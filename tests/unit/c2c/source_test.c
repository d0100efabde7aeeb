// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/source.h"

#include "tests/unit/support/unit.h"

#define LOAD PERF_MEM_S(OP, LOAD)
#define STORE PERF_MEM_S(OP, STORE)
#define HIT(level) (PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, level))
#define HITM PERF_MEM_S(SNOOP, HITM)
#define REMOTE PERF_MEM_S(REMOTE, REMOTE)

static struct c2c_source decode(u64 data_source, u64 address)
{
	struct evsel evsel = { .attr.sample_type = PERF_SAMPLE_DATA_SRC };
	struct sample sample = { .stamp.evsel = &evsel,
				 .data_source = data_source,
				 .addr = address };

	return c2c_source__decode(c2c_source__key(&sample));
}

/* The source must add one to the records and to each counter listed, and nothing to the rest. */
#define assert_counts(data_source, address, ...)                                       \
	do {                                                                           \
		struct c2c_source source = decode(data_source, address);               \
		struct c2c_counts counts = { 0 }, expected = { .of[C2C_RECORDS] = 1 }; \
		const enum c2c_counter listed[] = { __VA_ARGS__ };                     \
                                                                                       \
		for (size_t i = 0; i < ARRAY_SIZE(listed); i++)                        \
			expected.of[listed[i]]++;                                      \
		c2c_source__count(&source, 1, &counts);                                \
		assert_memory_equal(&counts, &expected, sizeof(counts));               \
	} while (0)

TEST(loads_count_by_level)
{
	assert_counts(LOAD | HIT(L1), 8, C2C_LOADS, C2C_L1_HIT);
	assert_counts(LOAD | HIT(L3), 8, C2C_LOADS, C2C_LOCAL_HIT);
	assert_counts(LOAD | HIT(L3) | HITM, 8, C2C_LOADS, C2C_LOCAL_HITM);
	assert_counts(LOAD | HIT(REM_CCE1) | HITM, 8, C2C_LOADS, C2C_REMOTE_HITM);
	assert_counts(LOAD | HIT(LOC_RAM), 8, C2C_LOADS, C2C_LOCAL_DRAM, C2C_STATE_EXCLUSIVE);
}

TEST(stores_count_by_level)
{
	assert_counts(STORE | HIT(L1) | PERF_MEM_S(LOCK, LOCKED), 8, C2C_STORES, C2C_STORE_L1_HIT,
		      C2C_LOCKED);
	assert_counts(STORE | PERF_MEM_S(LVL, NA), 8, C2C_STORES, C2C_STORE_NO_LEVEL);
	assert_counts(LOAD | STORE | HIT(L1), 8, C2C_LOADS, C2C_L1_HIT);
}

TEST(a_hop_count_qualifies_the_remote_bit)
{
	assert_counts(LOAD | REMOTE | HITM, 8, C2C_LOADS, C2C_REMOTE_HITM);
	assert_counts(LOAD | REMOTE | HITM | PERF_MEM_S(HOPS, 0), 8, C2C_LOADS);
}

TEST(what_is_no_access_has_no_level)
{
	assert_counts(LOAD | HIT(L3) | HITM, 0, C2C_LOADS, C2C_LOAD_NO_ADDRESS);
	assert_counts(STORE | HIT(L1), 0, C2C_STORES, C2C_STORE_NO_ADDRESS);
	assert_counts(PERF_MEM_S(OP, NA) | HIT(L1), 8, C2C_UNPARSED);
}

TEST(a_peer_snoop_is_sharing_but_no_hitm)
{
	struct c2c_source source = decode(LOAD | HIT(L2) | PERF_MEM_S(SNOOPX, PEER), 8);

	assert_true(source.cost);
	assert_int_equal(source.ranked[C2C_DISPLAY_TOTAL], 0);
	assert_int_equal(source.latency, C2C_LATENCY_LOCAL_PEER);
}

TEST(a_level_number_stands_in_for_absent_level_bits)
{
	u64 cache = LOAD | PERF_MEM_S(LVLNUM, ANY_CACHE) | HITM;

	assert_counts(cache, 8, C2C_LOADS, C2C_LOCAL_HITM);
	assert_counts(cache | REMOTE, 8, C2C_LOADS, C2C_REMOTE_HITM);
	assert_counts(cache | REMOTE | PERF_MEM_S(HOPS, 0), 8, C2C_LOADS, C2C_LOCAL_HITM);
	assert_counts(cache | REMOTE | PERF_MEM_S(HOPS, 1), 8, C2C_LOADS, C2C_REMOTE_HITM);
	assert_counts(cache | HIT(L1), 8, C2C_LOADS, C2C_L1_HIT);
	assert_counts(STORE | PERF_MEM_S(LVL, NA) | PERF_MEM_S(LVLNUM, L1), 8, C2C_STORES,
		      C2C_STORE_L1_HIT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_level_number_stands_in_for_absent_level_bits),
		cmocka_unit_test(loads_count_by_level),
		cmocka_unit_test(stores_count_by_level),
		cmocka_unit_test(a_hop_count_qualifies_the_remote_bit),
		cmocka_unit_test(what_is_no_access_has_no_level),
		cmocka_unit_test(a_peer_snoop_is_sharing_but_no_hitm),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
