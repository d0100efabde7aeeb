// SPDX-License-Identifier: GPL-2.0-only
#include "execution/replay/demand.h"

#include "execution/thresholds.h"

enum thread_role {
	ROLE_IDLE,
	ROLE_WORKING,
	ROLE_QUEUED,
	ROLE_BRIEFLY_QUEUED, /* It takes a moment to get even a CPU that is idle. */
	ROLE_STALLED,	     /* It is asleep, but has work. */
	ROLE_AT_BARRIER,
	ROLE_SPINNING_AT_BARRIER,
	ROLE_SPINNING_IDLY,
	THREAD_ROLES,
};

/* Each of these has run only while its condition held. */
struct demand_clocks {
	u64 crowded_ns, spare_ns;
	u64 barrier_ns; /* This is the part of the spare time in which threads were at a barrier. */
};

struct swept_lane {
	struct kept_period *period; /* the present one, or NULL */
	enum thread_role role;
	struct demand_clocks at_start;
};

struct demand_sweep {
	const struct execution *execution;
	struct cpu_demand *demand;
	double *ns_by_threads; /* by how many threads had work or were about to, up to the CPUs */

	struct window *window;
	struct swept_lane *lanes;
	u32 counts[THREAD_ROLES];
	u32 barrier; /* that a thread has come to last */
	u64 now;
	struct demand_clocks clocks;
};

static enum thread_role role_of(const struct demand_sweep *sweep, const struct kept_period *period)
{
	if (period->state == ACTOR_RUNNABLE)
		return kept_period__ns(period) > LONGEST_WAKE_UP_NS ? ROLE_QUEUED
								    : ROLE_BRIEFLY_QUEUED;
	if (period->state == ACTOR_WORKING ||
	    (period->state == ACTOR_BUSY_WAITING && period->purpose == PURPOSE_LOCK))
		return ROLE_WORKING;
	if (period->state == ACTOR_BUSY_WAITING)
		return period->purpose == PURPOSE_BARRIER ? ROLE_SPINNING_AT_BARRIER
							  : ROLE_SPINNING_IDLY;
	if (period->purpose == PURPOSE_BARRIER)
		return ROLE_AT_BARRIER;
	if (period->purpose == PURPOSE_EVENT || period->purpose == PURPOSE_TRANSFER)
		return ROLE_IDLE;
	return execution__works(sweep->execution, window__actor(sweep->window, period))
		       ? ROLE_STALLED
		       : ROLE_IDLE;
}

static void advance(struct demand_sweep *sweep, u64 time)
{
	struct cpu_demand *demand = sweep->demand;
	const u32 *counts = sweep->counts;
	u32 usable = sweep->execution->limits.usable_cpus;
	u32 queued = counts[ROLE_QUEUED] + counts[ROLE_BRIEFLY_QUEUED];
	u32 spinning = counts[ROLE_SPINNING_AT_BARRIER] + counts[ROLE_SPINNING_IDLY];
	u32 running = counts[ROLE_WORKING] + spinning;
	u32 with_work = counts[ROLE_WORKING] + queued + counts[ROLE_STALLED];
	u64 ns = time - sweep->now;
	double weighted_ns = (double)ns * window__weight(sweep->window);

	sweep->now = time;
	sweep->clocks.crowded_ns += running + queued > demand->cpus ? ns : 0;
	if (with_work < demand->capacity) {
		sweep->clocks.spare_ns += ns;
		sweep->clocks.barrier_ns +=
			counts[ROLE_AT_BARRIER] + counts[ROLE_SPINNING_AT_BARRIER] ? ns : 0;
	}
	sweep->ns_by_threads[MIN(with_work + spinning + counts[ROLE_AT_BARRIER], usable)] +=
		weighted_ns;
	demand->asleep_ns += running + queued ? 0 : weighted_ns;
	demand->withheld_ns +=
		weighted_ns * MIN(counts[ROLE_QUEUED], usable - MIN(running, usable));
}

static void end_period(struct demand_sweep *sweep, struct swept_lane *lane)
{
	struct kept_period *period = lane->period;

	if (!period)
		return;

	float ns = (float)MAX(period->end - period->start, 1);
	u64 spare_ns = sweep->clocks.spare_ns - lane->at_start.spare_ns;

	period->crowded_share = (float)(sweep->clocks.crowded_ns - lane->at_start.crowded_ns) / ns;
	period->spare_share = (float)spare_ns / ns;
	if (period->state == ACTOR_WORKING)
		period->object =
			2 * (sweep->clocks.barrier_ns - lane->at_start.barrier_ns) > spare_ns
				? sweep->barrier
				: NO_OBJECT;
	sweep->counts[lane->role]--;
	lane->period = NULL;
}

static void begin_period(struct demand_sweep *sweep, struct kept_period *period)
{
	struct swept_lane *lane = &sweep->lanes[period->lane];

	end_period(sweep, lane);
	*lane = (struct swept_lane){ period, role_of(sweep, period), sweep->clocks };
	sweep->counts[lane->role]++;
	if (lane->role == ROLE_AT_BARRIER || lane->role == ROLE_SPINNING_AT_BARRIER)
		sweep->barrier = period->object;
}

static int compare_ends(const void *left, const void *right)
{
	const struct kept_period *a = *(void *const *)left, *b = *(void *const *)right;

	return ORDER_BY(COMPARE(a->end, b->end), COMPARE(a, b));
}

/*
 * A period ends where the actor's next one starts, so only each last one needs an event of its own.
 */
static void sweep_window(struct demand_sweep *sweep, struct window *window)
{
	AUTO_FREE struct swept_lane *lanes = xcalloc(window->lanes.count + 1, sizeof(*lanes));
	AUTO_VECTOR(struct kept_period *) lasts = { 0 };
	size_t started = 0;

	sweep->window = window;
	sweep->lanes = lanes;
	sweep->now = window->start;
	vector__for_each(lane, &window->lanes)
		vector__push(&lasts, &window->periods.items[lane->last]);
	vector__sort(&lasts, compare_ends);
	vector__for_each(last, &lasts) {
		for (; started < window->periods.count &&
		       window->periods.items[started].start <= (*last)->end;
		     started++) {
			advance(sweep, window->periods.items[started].start);
			begin_period(sweep, &window->periods.items[started]);
		}
		advance(sweep, (*last)->end);
		end_period(sweep, &lanes[(*last)->lane]);
	}
}

static u32 find_capacity(const struct demand_sweep *sweep)
{
	double least_ns = (double)execution__wall_ns(sweep->execution) * PEAK_PERCENT / 100, ns = 0;
	u32 usable = sweep->execution->limits.usable_cpus, peak = usable;

	while (peak > 1 && (ns += sweep->ns_by_threads[peak]) < least_ns)
		peak--;
	return peak > 1 ? peak : usable;
}

/* What is spare depends on the capacity, which a first sweep must find. */
struct cpu_demand cpu_demand__mark(struct windows *windows)
{
	const struct execution_limits *limits = &windows->execution->limits;
	AUTO_FREE double *ns_by_threads = xcalloc(limits->usable_cpus + 1, sizeof(*ns_by_threads));
	struct cpu_demand demand = { .cpus = execution_limits__cpus(limits) };
	struct demand_sweep sweep = { windows->execution, &demand, .ns_by_threads = ns_by_threads };

	vector__for_each(window, &windows->list)
		sweep_window(&sweep, window);
	demand = (struct cpu_demand){ demand.cpus, .capacity = find_capacity(&sweep) };
	vector__for_each(window, &windows->list)
		sweep_window(&sweep, window);
	if (limits->knows_others)
		demand.own_queueing_share =
			(float)MAX(1 - (double)(limits->others_ns + limits->recorder_ns +
						limits->throttled_ns) /
						   MAX(demand.withheld_ns, 1),
				   0);
	return demand;
}

float *windows__crowded_shares(const struct windows *windows)
{
	AUTO_FREE double *total_ns = xcalloc(windows->execution->actor_count, sizeof(*total_ns));
	float *shares = xcalloc(windows->execution->actor_count, sizeof(*shares));

	vector__for_each(window, &windows->list) {
		vector__for_each(period, &window->periods) {
			double ns = kept_period__is_on_cpu(period)
					    ? kept_period__ns(period) * window__weight(window)
					    : 0;
			u32 actor = window__actor(window, period);

			total_ns[actor] += ns;
			if (ns > 0)
				shares[actor] += (float)((period->crowded_share - shares[actor]) *
							 ns / total_ns[actor]);
		}
	}
	return shares;
}
