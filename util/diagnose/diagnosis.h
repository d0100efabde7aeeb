// SPDX-License-Identifier: GPL-2.0-only
/*
 * Says why a program does not scale. It runs the analyses of `lock` and `c2c` on one recording, and
 * replays the recorded run (execution/replay/replay.h).
 *
 * Whatever the analyses find is a suspect. The run is replayed without each suspect, and the share
 * of the wall time that this saves is its *gain*. A suspect with enough gain is a *cause*, and the
 * causes are ranked by their gains.
 */
#pragma once

#include "c2c/analysis.h"
#include "diagnose/forecast.h"
#include "diagnose/places.h"
#include "diagnose/thresholds.h"
#include "execution/passes/samples.h"
#include "execution/passes/timeline.h"
#include "execution/replay/replay.h"
#include "lock/conclusion.h"

enum cause_kind {
	CAUSE_OF_LOCK,
	CAUSE_OF_FALSE_SHARING,
	CAUSE_OF_TRUE_SHARING,
	CAUSE_OF_SERIAL,
	CAUSE_OF_IMBALANCE,
	CAUSE_OF_IO,
	CAUSE_OF_CPU_SHORTAGE,
	CAUSE_OF_CPU_LIMIT,
	CAUSE_OF_TOO_MANY_THREADS,
	CAUSE_OF_TOO_LITTLE_LOAD,
};

struct scaling_cause {
	enum cause_kind kind;
	const char *kind_name; /* "lock", "false-sharing" and so on */
	const char *name;
	double gain_percent;
	bool is_estimated; /* The gain rests on samples, or on dependencies that were inferred. */
	u64 gain_cpus; /* It has that gain only on so many CPUs; CELL_ABSENT for those of the run.
			*/

	/* Each of these texts is NULL if it is unknown. */
	const char *process, *function, *call, *file, *source;
	const char *deed; /* What the call does there, as in "takes glibc's tzset_lock". */
	u64 line;
	struct code_ref code; /* Its binary is NULL if there is none. */

	u64 cost_ns;	  /* This is the CPU time that it wasted or left unused. */
	double percent;	  /* That is this share of the CPU time that the program could have used. */
	u64 wait_ns;	  /* All threads waited so long for it; or CELL_ABSENT. */
	u64 estimated_ns; /* This part of that was not observed. */
	const char *remedy, *command;
};

struct process_names {
	const char *of_task, *of_actor;
};

/* All zeros is empty. Once it has run, it must not move. */
struct diagnosis {
	struct analysis_input *input;
	struct lock_profile profile;
	struct lock_summary locks;
	const char *lock_doubt; /* why a lock may have been missed, or NULL */
	struct c2c_analysis sharing;
	struct sample_totals samples;
	struct execution_timeline timeline;
	struct replay replay;
	struct code_roles *roles;
	struct process_names *processes; /* by task */

	VECTOR(struct scaling_cause) causes; /* worst first */
	struct forecast forecast;
	bool may_hide_yielding; /* Threads yield CPUs that others want, in the kernel, which was not
				   seen. */
	bool also_lacks_cpus;	/* More CPUs would help too, but the causes come first. */
	double unknown_gain_percent; /* Removing the waits that are not understood would gain this.
				      */
	struct arena arena;	     /* It holds the texts of the results. */
};

/*
 * It keeps about @timeline_periods for a timeline: none if that is 0, and all if it is SIZE_MAX.
 * @diagnosis needs diagnosis__exit() even if this fails. @input outlives it.
 */
MUST_CHECK struct error *diagnosis__run(struct diagnosis *diagnosis, struct analysis_input *input,
					size_t timeline_periods);
void diagnosis__exit(struct diagnosis *diagnosis);

/* Returns the CPU time that the program could have used. */
static inline u64 diagnosis__capacity_ns(const struct diagnosis *diagnosis)
{
	return diagnosis->replay.demand.capacity * diagnosis->profile.budget.wall_ns;
}

/*
 * Returns the short command line of the task's process, or else its name. Equal texts are one
 * pointer.
 */
static inline const char *diagnosis__process(const struct diagnosis *diagnosis,
					     const struct task *task)
{
	return diagnosis->processes[task->id].of_task;
}

/* The same, for the program that the actor ran last. */
static inline const char *diagnosis__process_of(const struct diagnosis *diagnosis, u32 actor)
{
	return diagnosis->processes[actor].of_actor;
}

/* Whether the work was done by processes with more than one command line. */
bool diagnosis__has_stages(const struct diagnosis *diagnosis);

/* Text tells of each cause in a paragraph. The browser and the page have a table of them. */
enum diagnosis_audience {
	FOR_TEXT_AND_DATA,
	FOR_BROWSER,
	FOR_PAGE,
};

/* Adds all the results but the timeline, and the stacks of the waits for locks. */
void diagnosis__view(struct diagnosis *diagnosis, enum diagnosis_audience audience,
		     struct view *view);

/* Adds a lane for each thread. */
void diagnosis__view_timeline(struct diagnosis *diagnosis, struct view *view);
