// SPDX-License-Identifier: GPL-2.0-only
/*
 * The causes that are too few CPUs. It is a *limit* if the machine has CPUs that the program may
 * not use, and else a *shortage*. A fix is taken to give it those CPUs, or as many as its threads
 * can use.
 */
#include "diagnose/phases.h"

static double gain_with(const struct diagnosis *diagnosis, double cpus)
{
	AUTO_SCENARIO scenario = replay__scenario(&diagnosis->replay);

	scenario.cpus = cpus;
	return cpus > diagnosis->replay.demand.cpus ? diagnosis__gain(diagnosis, &scenario) : 0;
}

static void describe(struct diagnosis *diagnosis, struct scaling_cause *cause, const char *remedy)
{
	AUTO_WORK_PROFILE profile = diagnosis__work(diagnosis, WORK_ANY);
	const struct phase busiest = phase__of(diagnosis, &profile, CODE_ROLES);

	diagnosis__locate(diagnosis, cause, busiest.place, busiest.task);
	diagnosis__set_cost(diagnosis, cause, (double)diagnosis->profile.budget.runnable_ns);
	cause->remedy = remedy;
	cause->command = diagnosis__command(diagnosis, "report", NULL, NULL);
}

static bool add_limit(struct diagnosis *diagnosis)
{
	const struct execution_limits *limits = &diagnosis->profile.execution.limits;
	u32 online = diagnosis->input->session->data->env.cpus_online;
	bool is_quota = limits->quota_cpus && limits->quota_cpus < limits->allowed_cpus;
	const char *name = is_quota ? TEXT(diagnosis, "a quota of %.2f CPUs", limits->quota_cpus)
				    : TEXT(diagnosis, "an affinity of %u of %u CPUs",
					   limits->allowed_cpus, online);
	struct scaling_cause *cause = diagnosis__add_cause(diagnosis, CAUSE_OF_CPU_LIMIT, name,
							   gain_with(diagnosis, online));

	if (cause)
		describe(
			diagnosis, cause,
			is_quota
				? "Its cgroup's quota stops all its threads for a part of each period, so raise cpu.max (--cpus in Docker, limits.cpu in Kubernetes), or start only as many threads as the quota has CPUs."
				: "Its threads queue for the CPUs that they may use while the machine has others, so remove the binding. Look for taskset, a cpuset, OMP_PROC_BIND, or a call of sched_setaffinity() whose mask the workers inherit.");
	return cause;
}

/*
 * Every program that scales would gain from more CPUs, so that is a cause only where there is no
 * other.
 */
void diagnosis__add_cpu_causes(struct diagnosis *diagnosis)
{
	const struct time_budget *budget = &diagnosis->profile.budget;

	if (add_limit(diagnosis))
		return;

	double gain_percent = gain_with(diagnosis, (double)MAX(budget->threads, 1));

	diagnosis->also_lacks_cpus = diagnosis->causes.count && gain_percent >= LEAST_GAIN_PERCENT;
	if (diagnosis->causes.count)
		return;

	struct scaling_cause *cause = diagnosis__add_cause(
		diagnosis, CAUSE_OF_CPU_SHORTAGE,
		TEXT(diagnosis, "%.1f threads had work, on average",
		     (double)(time_budget__on_cpu(budget) + budget->runnable_ns) /
			     (double)budget->wall_ns),
		gain_percent);

	if (cause)
		describe(
			diagnosis, cause,
			"Threads waited for a CPU, so give the program more CPUs; more threads will not help.");
}
