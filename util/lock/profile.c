// SPDX-License-Identifier: GPL-2.0-only
#include "lock/profile.h"

/* A site's label has as much of a path as tells it from the others, so all are read first. */
static void read_sites(struct lock_profile *profile)
{
	struct execution *execution = &profile->execution;

	map__for_each(tally, &profile->totals.tallies) {
		bool is_user = lock_type__is_user(tally->key.type);

		if (!is_user && !execution->has_sleeps)
			continue;

		struct dso *dso = sites__of(&execution->sites, tally->key.stack, is_user)->dso;

		if (dso && is_user && !lock_type__is_idle(tally->key.type) && dso__problem(dso))
			notes__warn(execution->session->notes, "some callers have no names: %s",
				    dso__problem(dso));
		for (size_t i = 0; i < tally->value.charge_count; i++)
			sites__of(&execution->sites, tally->value.charges[i].key.stack, is_user);
	}
	sites__forget(&execution->sites);
}

static void finish(void *context)
{
	struct lock_profile *profile = context;

	profile->budget.recording_cost_ns = recording_cost__estimate(
		&profile->cost, profile->execution.session, &profile->budget);
	read_sites(profile);
}

struct error *lock_profile__subscribe(struct lock_profile *profile, struct analysis_input *input,
				      const struct execution_options *options, struct scan *scan)
{
	struct execution *execution = &profile->execution;

	TRY(execution__read(execution, input, options, scan));
	wait_totals__add_pass(&profile->totals, execution);
	time_budget__add_pass(&profile->budget, execution);
	holder_activity__add_pass(&profile->activity, execution);
	if (execution->has_sleeps)
		recording_cost__subscribe(&profile->cost, scan);
	execution__add_pass(execution, &(struct execution_pass){ profile, .finish = finish });
	return NULL;
}

struct error *lock_profile__collect(struct lock_profile *profile, struct analysis_input *input,
				    const struct execution_options *options)
{
	AUTO_SCAN scan = { .session = input->session };

	TRY(lock_profile__subscribe(profile, input, options, &scan));
	return scan__run(&scan);
}

void lock_profile__exit(struct lock_profile *profile)
{
	holder_activity__exit(&profile->activity);
	time_budget__exit(&profile->budget);
	wait_totals__exit(&profile->totals);
	execution__exit(&profile->execution);
}
