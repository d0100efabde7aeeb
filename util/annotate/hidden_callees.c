// SPDX-License-Identifier: GPL-2.0-only
#include "annotate/hidden_callees.h"

#include "code/branches.h"
#include "code/function.h"

enum {
	/* A comparison calls a change of fewer samples noise, so they can't hide anything. */
	FEWEST_TELLING_SAMPLES = 30
};

static bool makes_calls(const struct profile *profile)
{
	AUTO_FREE branch_list calls = { 0 };

	for (size_t i = 0; i < profile->functions.count && !calls.count; i++)
		branches__to_callees(dso__binary(profile->functions.items[i].dso),
				     profile->functions.items[i].symbol, &calls);
	return calls.count;
}

static bool relies_on_frame_pointers(const struct evlist *evlist)
{
	vector__for_each(evsel, &evlist->evsels) {
		if (evsel__samples(*evsel, PERF_SAMPLE_STACK_USER) ||
		    evsel__samples(*evsel, PERF_SAMPLE_BRANCH_STACK))
			return false;
	}
	return true;
}

DEFINE_MAP(frameless_by_symbol, const struct symbol *, bool);

static bool is_frameless(struct frameless_by_symbol *known, struct dso *dso, u64 offset)
{
	const struct symbol *symbol = dso__function_at(dso, dso__address(dso, offset));
	AUTO_DECODED_FUNCTION code = { 0 };
	bool is_new;

	if (!symbol)
		return true;

	bool *answer = frameless_by_symbol__claim(known, symbol, &is_new);

	if (is_new) {
		decoded_function__read(&code, dso__binary(dso), symbol);
		*answer = !code.has_frame_pointer;
	}
	return *answer;
}

/*
 * A chain of frame pointers skips the caller of a function that sets up no frame. Counts the
 * samples that may be in such functions, apart from the annotated ones, which have rows of their
 * own.
 */
static u64 samples_without_caller(const struct profile *profile, const struct session *session)
{
	GUARD(frameless_by_symbol__exit) struct frameless_by_symbol known = { 0 };
	u64 samples = 0;

	vector__for_each(function, &profile->functions)
		*frameless_by_symbol__at(&known, function->symbol) = false;
	vector__for_each(entry, &profile->hists.entries) {
		if (!entry->key.is_call &&
		    is_frameless(&known, machine__dso(session->machine, entry->key.dso_id),
				 entry->key.offset))
			samples += entry->count.samples;
	}
	return samples;
}

const char *profile__hidden_callees(const struct profile *profile, struct analysis_input *input)
{
	const struct stack_ends *ends = &input->stacks.ends;

	if (!makes_calls(profile))
		return NULL;
	if (!profile->has_calls)
		return "no stacks show what each call cost; record with '--call-graph dwarf'";
	if (2 * ends->counts[STACK_AT_ROOT] < stack_ends__total(ends))
		return "most stacks are cut short, so calls may have cost more than is shown";
	if (relies_on_frame_pointers(&input->session->data->evlist) &&
	    samples_without_caller(profile, input->session) >= FEWEST_TELLING_SAMPLES)
		return "the stacks skip the callers of functions without a frame pointer; record with '--call-graph dwarf'";
	return NULL;
}
