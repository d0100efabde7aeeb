// SPDX-License-Identifier: GPL-2.0-only
#include "record/generic_events.h"

#include <string.h>

#include "base/str.h"
#include "data/event_names.h"

#define CACHE_CONFIG(cache, operation, result) ((cache) | (operation) << 8 | (result) << 16)

static const struct {
	const char *name;
	struct event_code code;
} aliases[] = {
	{ "cpu-cycles", { PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES } },
	{ "branch-instructions", { PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS } },
	{ "idle-cycles-frontend", { PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND } },
	{ "idle-cycles-backend", { PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND } },
	{ "faults", { PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS } },
	{ "cs", { PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES } },
	{ "migrations", { PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS } },
};

/* The words that a cache event is made of. Where one starts another, the longer comes first. */
typedef const char *const spellings[6];

static spellings caches[] = {
	[PERF_COUNT_HW_CACHE_L1D] = { "L1-dcache", "L1-data", "l1-d", "l1d" },
	[PERF_COUNT_HW_CACHE_L1I] = { "L1-icache", "L1-instruction", "l1-i", "l1i" },
	[PERF_COUNT_HW_CACHE_LL] = { "LLC", "L2" },
	[PERF_COUNT_HW_CACHE_DTLB] = { "dTLB", "d-tlb", "Data-TLB" },
	[PERF_COUNT_HW_CACHE_ITLB] = { "iTLB", "i-tlb", "Instruction-TLB" },
	[PERF_COUNT_HW_CACHE_BPU] = { "branch", "branches", "bpu", "btb", "bpc" },
	[PERF_COUNT_HW_CACHE_NODE] = { "node" },
};

static spellings operations[] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = { "load", "loads", "read" },
	[PERF_COUNT_HW_CACHE_OP_WRITE] = { "store", "stores", "write" },
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = { "prefetch", "prefetches", "speculative-read",
					      "speculative-load" },
};

static spellings results[] = {
	[PERF_COUNT_HW_CACHE_RESULT_ACCESS] = { "refs", "Reference", "ops", "access" },
	[PERF_COUNT_HW_CACHE_RESULT_MISS] = { "misses", "miss" },
};

/* If a word of @rows starts *@text, steps over it and its hyphen, and gives its row. */
static bool take_word(const char **text, spellings *rows, size_t count, u32 *row)
{
	for (u32 i = 0; i < count; i++) {
		for (const char *const *word = rows[i]; *word; word++) {
			size_t length = strlen(*word);

			if (strncasecmp(*text, *word, length) != 0)
				continue;

			const char *rest = *text + length;

			if (*rest && (*rest != '-' || !rest[1]))
				continue;
			*text = rest + !!*rest;
			*row = i;
			return true;
		}
	}
	return false;
}

static bool parse_cache(struct event_code *code, const char *name)
{
	u32 cache, operation = PERF_COUNT_HW_CACHE_OP_READ;
	u32 result = PERF_COUNT_HW_CACHE_RESULT_ACCESS;

	if (!take_word(&name, caches, ARRAY_SIZE(caches), &cache))
		return false;

	bool has_operation = take_word(&name, operations, ARRAY_SIZE(operations), &operation);

	take_word(&name, results, ARRAY_SIZE(results), &result);
	if (!has_operation)
		take_word(&name, operations, ARRAY_SIZE(operations), &operation);
	*code = (struct event_code){ PERF_TYPE_HW_CACHE, CACHE_CONFIG(cache, operation, result) };
	return !*name;
}

static bool parse_raw(struct event_code *code, const char *name)
{
	if (*name++ != 'r')
		return false;

	AUTO_FREE char *number = xasprintf("%s%s", str__starts_with(name, "0x") ? "" : "0x", name);

	code->type = PERF_TYPE_RAW;
	return kernel_number__parse(number, &code->config);
}

static bool parse_numbered(struct event_code *code, u32 type, const char *name)
{
	AUTO_STRBUF known = { 0 };

	for (u64 config = 0; event_name__add_generic(&known, type, config); config++) {
		if (!strcmp(known.bytes, name)) {
			*code = (struct event_code){ type, config };
			return true;
		}
		strbuf__truncate(&known, 0);
	}
	return false;
}

bool event_code__parse(struct event_code *code, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++) {
		if (!strcmp(aliases[i].name, name)) {
			*code = aliases[i].code;
			return true;
		}
	}
	return parse_numbered(code, PERF_TYPE_HARDWARE, name) ||
	       parse_numbered(code, PERF_TYPE_SOFTWARE, name) || parse_cache(code, name) ||
	       parse_raw(code, name);
}

/* Lists the events from @config on, in steps of one, until there are no more. */
static void list_from(name_list *names, u32 type, u64 config)
{
	for (struct strbuf name = { 0 }; event_name__add_generic(&name, type, config++);
	     name = (struct strbuf){ 0 })
		vector__push(names, name.bytes);
}

void generic_events__list(name_list *names)
{
	list_from(names, PERF_TYPE_HARDWARE, 0);
	list_from(names, PERF_TYPE_SOFTWARE, 0);
	for (u32 operation = 0; operation < ARRAY_SIZE(operations); operation++) {
		for (u32 result = 0; result < ARRAY_SIZE(results); result++)
			list_from(names, PERF_TYPE_HW_CACHE, CACHE_CONFIG(0, operation, result));
	}
}
