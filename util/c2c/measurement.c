// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/measurement.h"

#include <math.h>

#include "c2c/thresholds.h"

static bool spins(const struct run_totals *run)
{
	return percent_of(run->spinning_samples, run->samples) > MOST_WAITING_PERCENT;
}

static bool switches_often(const struct run_totals *run)
{
	return percent_of(run->context_switches, run->cpu_ns / SWITCH_NS) > MOST_WAITING_PERCENT;
}

static const char *reason_to_decline(const struct control_run *control)
{
	static const char *const failures[CONTROL_OUTCOMES] = {
		[CONTROL_INTERRUPTED] = "a run was interrupted",
		[CONTROL_TIMED_OUT] =
			"on one CPU it took too long, as threads do that spin for each other",
		[CONTROL_ENDED_DIFFERENTLY] = "on one CPU it ended with another exit status",
		[CONTROL_LACKED_INPUT] =
			"it reads its standard input, which must be a file to be read twice",
	};
	const struct run_totals *parallel = &control->parallel, *serial = &control->serial;

	if (failures[control->outcome])
		return failures[control->outcome];
	if (parallel->cpu_ns < SHORTEST_MEASURED_NS || !serial->cpu_ns)
		return "it ran too briefly";
	if (spins(parallel) || spins(serial))
		return "its threads spin while they wait for each other";
	if (switches_often(parallel) || switches_often(serial))
		return "its threads wait for each other too often, as at barriers";
	if (percent_of(parallel->cpu_ns, parallel->wall_ns) < LEAST_CPU_OF_WALL_PERCENT)
		return "its threads hardly ran in parallel";
	if (fabs(percent_of(serial->wall_ns, parallel->wall_ns) - 100) < SAME_WALL_PERCENT)
		return "both runs took equally long, so either it runs for a set time, or the other CPUs gain it nothing";
	return NULL;
}

struct measurement measurement__of(const struct control_run *control)
{
	const char *decline = control->outcome ? reason_to_decline(control) : NULL;

	if (!control->outcome || decline)
		return (struct measurement){ NAN, decline };
	return (struct measurement){
		(double)control->parallel.cpu_ns / (double)control->serial.cpu_ns, NULL
	};
}

/* The part of the CPU time that one CPU did not need. It is NAN without a figure. */
static double lost_percent(const struct measurement *measurement)
{
	return 100 - 100 / measurement->slowdown;
}

bool measurement__contradicts(const struct measurement *measurement, double percent)
{
	return percent >= LEAST_TESTED_PERCENT &&
	       lost_percent(measurement) < MIN(percent / 4, MEASUREMENT_NOISE_PERCENT);
}

bool measurement__confirms(const struct measurement *measurement, double percent)
{
	return lost_percent(measurement) >= MEASUREMENT_NOISE_PERCENT &&
	       percent >= lost_percent(measurement) / 2;
}
