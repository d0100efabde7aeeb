// SPDX-License-Identifier: GPL-2.0-only
/*
 * The *limits* say how many CPUs the program was allowed. They are facts in the recording
 * (data/limit_events.h), and never guesses. A recording without them allows every CPU that was
 * online.
 *
 * A thread counts with every affinity that it had within the execution, or else with that of the
 * thread that started it. Limits under which next to no work was done do not count, since a shell
 * that waits for `taskset` may itself use any CPU.
 */
#pragma once

#include "base/interner.h"
#include "base/map.h"
#include "session/address_space.h"

struct process_facts {
	u32 parent_pid;
	const char *command;		   /* the short command line that it had last */
	const struct address_space *space; /* then; a later exec makes another */
};

DEFINE_MAP(facts_by_pid, u32, struct process_facts);

/* All zeros has not been read. */
struct execution_limits {
	bool are_recorded;
	bool has_changed;  /* An affinity changed, so it did not always have all those CPUs. */
	u32 allowed_cpus;  /* by the affinities together */
	double quota_cpus; /* by the quotas together; 0 if any thread that counts had none */
	u32 usable_cpus;   /* The lesser of those two, rounded up. */
	u64 throttled_ns;  /* for which quotas stopped their cgroups, summed over the CPUs */

	/*
	 * Other programs and the recorder ran for about so long on its CPUs, if that is known.
	 */
	bool knows_others;
	u64 others_ns, recorder_ns;

	struct facts_by_pid processes;
	struct interner texts;
};

/* Returns the usable CPUs without rounding a quota up. */
static inline double execution_limits__cpus(const struct execution_limits *limits)
{
	return limits->quota_cpus ? MIN(limits->quota_cpus, limits->allowed_cpus)
				  : limits->allowed_cpus;
}

static inline void execution_limits__exit(struct execution_limits *limits)
{
	facts_by_pid__exit(&limits->processes);
	interner__exit(&limits->texts);
}
