// SPDX-License-Identifier: GPL-2.0-only
/*
 * Says why a program does not scale. It runs the analyses of `lock` and `c2c` on one recording, and
 * ranks what they find in one unit: the CPU time that each *cause* wasted or left unused.
 *
 * Wasted time is spinning, a lock's own overhead, and time on shared cache lines. Unused time comes
 * from idle_cpus.h. Waiting for a CPU is neither, so it is a cause only if little else is wrong.
 */
#pragma once

#include "c2c/analysis.h"
#include "diagnose/phases.h"
#include "diagnose/thresholds.h"
#include "execution/passes/timeline.h"
#include "lock/conclusion.h"

enum cause_kind {
	CAUSE_OF_LOCK,
	CAUSE_OF_FALSE_SHARING,
	CAUSE_OF_TRUE_SHARING,
	CAUSE_OF_SERIAL,
	CAUSE_OF_IMBALANCE,
	CAUSE_OF_CPU_SHORTAGE,
	CAUSE_OF_IO,
};

struct scaling_cause {
	enum cause_kind kind;
	const char *kind_name; /* "lock", "false-sharing" and so on */
	const char *name;
	const char *function, *file, *source; /* each is NULL if it is unknown */
	u64 line;
	u64 cost_ns;
	u64 wait_ns; /* of all threads, if it is something that they wait for; else CELL_ABSENT */
	u64 estimated_ns; /* the part of that which was not observed */
	double percent;	  /* of the CPU time that the program could have used */
	const char *remedy, *command;
	struct code_ref code; /* its binary is NULL if there is none */
};

/* All zeros is empty. Once it has run, it must not move. */
struct diagnosis {
	struct analysis_input *input;
	struct lock_profile profile;
	struct lock_summary locks;
	const char *lock_doubt;		     /* why a lock may have been missed, or NULL */
	const struct lock_row *hidden_limit; /* that more CPUs would only queue at, or NULL */
	struct c2c_analysis sharing;
	struct idle_cpus idle;
	struct sample_totals samples;
	struct execution_timeline timeline;
	VECTOR(struct scaling_cause) causes; /* worst first */
	bool also_lacks_cpus;		     /* but the causes come first */
	struct arena arena;		     /* holds the causes' texts */
};

/*
 * It keeps about @timeline_periods for a timeline: none if that is 0, and all if it is SIZE_MAX.
 * @diagnosis needs diagnosis__exit() even if this fails. @input outlives it.
 */
MUST_CHECK struct error *diagnosis__run(struct diagnosis *diagnosis, struct analysis_input *input,
					size_t timeline_periods);
void diagnosis__exit(struct diagnosis *diagnosis);

static inline u64 diagnosis__capacity_ns(const struct diagnosis *diagnosis)
{
	return diagnosis->idle.capacity * diagnosis->profile.budget.wall_ns;
}

/* Text tells of each cause in a paragraph. The browser and the page have a table of them. */
enum diagnosis_audience {
	FOR_TEXT_AND_DATA,
	FOR_BROWSER,
	FOR_PAGE,
};

/* Adds the conclusion, the budget and the causes, and the stacks of the waits for locks. */
void diagnosis__view(struct diagnosis *diagnosis, enum diagnosis_audience audience,
		     struct view *view);

/* Adds a lane for each thread. */
void diagnosis__view_timeline(struct diagnosis *diagnosis, struct view *view);
