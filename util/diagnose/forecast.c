// SPDX-License-Identifier: GPL-2.0-only
#include "diagnose/forecast.h"

#include "diagnose/phases.h"

/* Work that is spread over so many CPUs takes no time that a report would show. */
#define ENDLESS_CPUS 1e6

/* A thread that spins for a partner without a CPU stops once that has one. */
double diagnosis__forecast_for(const struct diagnosis *diagnosis, u32 cpus)
{
	AUTO_SCENARIO scenario = replay__scenario(&diagnosis->replay);

	if (cpus > scenario.cpus)
		diagnosis__remove_idle_spinning(diagnosis, &scenario, 1, SPINNING_ON_WANTED_CPUS);
	scenario.cpus = cpus;

	double ns = replay__time(&diagnosis->replay, &scenario);

	/* A replay that is slower than the run itself has waits that did not happen. */
	return cpus >= diagnosis->replay.demand.cpus
		       ? MIN(ns, (double)diagnosis->profile.budget.wall_ns)
		       : ns;
}

static void add_point(struct diagnosis *diagnosis, u32 cpus)
{
	struct forecast *forecast = &diagnosis->forecast;
	u64 ns = whole_ns(diagnosis__forecast_for(diagnosis, cpus));
	u64 on_one_ns = forecast->points.count ? forecast->points.items->wall_ns : ns;

	vector__push(&forecast->points,
		     (struct forecast_point){ cpus, ns, percent_of(on_one_ns, ns) / 100 });
}

static struct scenario grown_pools(struct diagnosis *diagnosis, const struct work_profile *profile)
{
	AUTO_FREE float *parallel = diagnosis__shares_of_role(diagnosis, profile, ROLE_PARALLEL);
	struct scenario scenario = replay__scenario(&diagnosis->replay);

	scenario.width = ENDLESS_CPUS;
	scenario.cpus = ENDLESS_CPUS * ENDLESS_CPUS;
	for (size_t i = 0; i < diagnosis->profile.execution.actor_count; i++)
		scenario.changes[i].divided = parallel[i];
	diagnosis__remove_idle_spinning(diagnosis, &scenario, 1, SPINNING_ON_WANTED_CPUS);
	diagnosis__remove_idle_spinning(diagnosis, &scenario, 1, SPINNING_WITH_FREE_CPUS);
	return scenario;
}

static const char *name_serial_code(struct diagnosis *diagnosis, const struct work_profile *profile)
{
	AUTO_WORK_PROFILE critical = diagnosis__work(diagnosis, WORK_CRITICAL);
	const char *name = phase__of(diagnosis, &critical, ROLE_SERIAL).name
				   ?: phase__of(diagnosis, profile, ROLE_SERIAL).name;

	return name ? TEXT(diagnosis, "the serial code in %s", diagnosis__brief(diagnosis, name))
		    : "the starting of threads";
}

/*
 * What remains is taken away kind by kind: first the locks, and then all work. Delays are the rest.
 */
static void find_ceiling(struct diagnosis *diagnosis)
{
	const struct replay *replay = &diagnosis->replay;
	const struct lock_row *lock = diagnosis__costliest_lock(diagnosis);
	AUTO_WORK_PROFILE profile = diagnosis__work(diagnosis, WORK_ANY);
	AUTO_SCENARIO scenario = grown_pools(diagnosis, &profile);
	double ceiling_ns = replay__time(replay, &scenario);

	diagnosis__remove_locks(diagnosis, &scenario);

	double unlocked_ns = replay__time(replay, &scenario);

	for (size_t i = 0; i < diagnosis->profile.execution.actor_count; i++)
		scenario.changes[i].divided = 1;

	double delays_ns = replay__time(replay, &scenario);

	diagnosis->forecast.ceiling_ns =
		MIN(whole_ns(ceiling_ns), vector__last(&diagnosis->forecast.points)->wall_ns);
	if (lock && ceiling_ns - unlocked_ns > MAX(unlocked_ns - delays_ns, delays_ns))
		diagnosis->forecast.ceiling_limit = TEXT(diagnosis, "the waits for %s",
							 diagnosis__brief(diagnosis, lock->name));
	else if (unlocked_ns - delays_ns > delays_ns)
		diagnosis->forecast.ceiling_limit = name_serial_code(diagnosis, &profile);
	else
		diagnosis->forecast.ceiling_limit = "its waits for timers, I/O and wake-ups";
}

void diagnosis__make_forecast(struct diagnosis *diagnosis)
{
	u32 own = diagnosis->profile.execution.limits.usable_cpus, last = 0;

	for (u32 cpus = 1; cpus <= MOST_FORECAST_CPUS; last = cpus, cpus *= 2) {
		if (last < own && own < cpus)
			add_point(diagnosis, own);
		add_point(diagnosis, cpus);
	}
	if (own > last)
		add_point(diagnosis, own);
	find_ceiling(diagnosis);
}
