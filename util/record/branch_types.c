// SPDX-License-Identifier: GPL-2.0-only
#include "record/branch_types.h"

#include "base/str.h"
#include "base/strbuf.h"
#include "data/format.h"

static const struct {
	const char *name;
	u64 bit;
} names[] = {
	{ "u", PERF_SAMPLE_BRANCH_USER },
	{ "k", PERF_SAMPLE_BRANCH_KERNEL },
	{ "hv", PERF_SAMPLE_BRANCH_HV },
	{ "any", PERF_SAMPLE_BRANCH_ANY },
	{ "any_call", PERF_SAMPLE_BRANCH_ANY_CALL },
	{ "any_ret", PERF_SAMPLE_BRANCH_ANY_RETURN },
	{ "ind_call", PERF_SAMPLE_BRANCH_IND_CALL },
	{ "ind_jmp", PERF_SAMPLE_BRANCH_IND_JUMP },
	{ "call", PERF_SAMPLE_BRANCH_CALL },
	{ "cond", PERF_SAMPLE_BRANCH_COND },
	{ "abort_tx", PERF_SAMPLE_BRANCH_ABORT_TX },
	{ "in_tx", PERF_SAMPLE_BRANCH_IN_TX },
	{ "no_tx", PERF_SAMPLE_BRANCH_NO_TX },
	{ "stack", PERF_SAMPLE_BRANCH_CALL_STACK },
	{ "no_flags", PERF_SAMPLE_BRANCH_NO_FLAGS },
	{ "no_cycles", PERF_SAMPLE_BRANCH_NO_CYCLES },
	{ "save_type", PERF_SAMPLE_BRANCH_TYPE_SAVE },
	{ "hw_index", PERF_SAMPLE_BRANCH_HW_INDEX },
	{ "priv", BRANCH_SAVES_PRIVILEGE },
	{ "counter", BRANCH_HAS_COUNTERS },
};

static struct error *add_type(u64 *types, const char *word)
{
	AUTO_STRBUF known = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcasecmp(word, names[i].name)) {
			*types |= names[i].bit;
			return NULL;
		}
		strbuf__printf(&known, " %s", names[i].name);
	}
	return error__usage("'%s' is none of the kinds of branch%s", word, known.bytes);
}

struct error *branch_types__parse(u64 *types, const char *list)
{
	str__for_each_piece(word, list, ",")
		TRY(add_type(types, word));

	/* A list that only says where asks for every kind there. */
	if (!(*types & ~(u64)PERF_SAMPLE_BRANCH_PLM_ALL))
		*types |= PERF_SAMPLE_BRANCH_ANY;
	return NULL;
}
