// SPDX-License-Identifier: GPL-2.0-only
#include "refcnt/sites.h"

bool are_in_same_call(const struct operation_site *a, const struct operation_site *b)
{
	return depth_of(a) == depth_of(b) &&
	       backtrace__shared_depth(a->backtrace, b->backtrace) >= depth_of(a);
}

/* A put that the library made last may have replaced all its frames, as a tail call. */
size_t depth_in_same_library_call(const struct operation_site *get,
				  const struct operation_site *put)
{
	size_t shared = backtrace__shared_depth(get->backtrace, put->backtrace);
	const struct traced_frame *frames = put->backtrace->frames.items;
	size_t count = put->backtrace->frames.count;

	if (!is_made_by_library(get) || shared < depth_of(get) ||
	    frames[count - depth_of(get)].place != owner_of(get)->place)
		return 0;
	for (size_t i = put->backtrace->starts_in_wrapper; i < count - depth_of(get); i++) {
		if (!frames[i].is_in_library)
			return 0;
	}
	return shared - depth_of(get) + 1;
}

bool is_met_in_same_call(const struct operation_site *site, const operation_site_list *others)
{
	vector__for_each(other, others) {
		if (are_in_same_call(site, other))
			return true;
	}
	return false;
}

/* The same line may call the same function again, but only after something else has happened. */
static s64 mark_first_call(operation_site_list *all)
{
	const struct operation_site *init = all->items;
	u64 end = UINT64_MAX;
	s64 references = 0;

	if (!init || init->tally->kind != OPERATION_INIT)
		return 0;
	vector__for_each(site, all) {
		if (site != init &&
		    backtrace__shared_depth(site->backtrace, init->backtrace) <= depth_of(init))
			end = MIN(end, site->tally->first);
	}
	vector__for_each(site, all) {
		s64 sign = site->tally->kind == OPERATION_PUT ? -1 : 1;

		site->is_in_first_call = site->tally->last < end;
		references += site->is_in_first_call ? sign * (s64)site->tally->references : 0;
	}
	return references;
}

void history_sites__init(struct history_sites *sites, const struct history *history,
			 struct backtraces *backtraces, size_t object_size)
{
	AUTO_FREE operation_site_list all = { 0 };

	vector__for_each(tally, &history->tallies) {
		const struct backtrace *backtrace = backtraces__of(backtraces, tally->stack);

		if (tally->references)
			vector__push(&all, (struct operation_site){
						   tally, backtrace,
						   .owner = backtrace__owner(backtrace, tally->kind,
									     object_size) });
	}
	*sites = (struct history_sites){ .handed_out = mark_first_call(&all) };

	bool cancels_out = all.count && sites->handed_out == 1 && all.items->tally->references == 1;

	vector__for_each(site, &all) {
		if (site == all.items || !(cancels_out && site->is_in_first_call))
			vector__push(site->tally->kind == OPERATION_PUT ? &sites->puts
									: &sites->gets,
				     *site);
	}
}

void history_sites__exit(struct history_sites *sites)
{
	vector__exit(&sites->gets);
	vector__exit(&sites->puts);
}
