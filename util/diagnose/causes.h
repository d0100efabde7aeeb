// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the causes. Each kind of suspect has a file, which changes a scenario as a fix would change
 * the program, and words the remedy. What they share is here.
 *
 * No time counts for two causes. Work is divided only where CPUs were spare, and the CPUs that a
 * lock leaves idle are not (execution/replay/demand.h). Traffic on a lock's memory is that lock's,
 * and so is the I/O that its holder waits for.
 */
#pragma once

#include "diagnose/diagnosis.h"
#include "diagnose/work_profile.h"

/* As printf(), for a text that lasts as long as the diagnosis. */
#define TEXT(diagnosis, ...) arena__printf(&(diagnosis)->arena, __VA_ARGS__)

/* Fills in the causes, once the replay has been prepared. */
void diagnosis__find_causes(struct diagnosis *diagnosis);

/* These are its parts. Those for CPUs depend on what the others have found. */
void diagnosis__add_lock_causes(struct diagnosis *diagnosis);
void diagnosis__add_sharing_causes(struct diagnosis *diagnosis);
void diagnosis__add_io_causes(struct diagnosis *diagnosis);
void diagnosis__add_phase_causes(struct diagnosis *diagnosis);
void diagnosis__add_thread_causes(struct diagnosis *diagnosis);
void diagnosis__add_cpu_causes(struct diagnosis *diagnosis);

/* Returns the share of the wall time that @scenario saves. */
double diagnosis__gain(const struct diagnosis *diagnosis, const struct scenario *scenario);

/* Returns the share of @before_ns that is saved if the work takes @after_ns. */
static inline double gain_between(double before_ns, double after_ns)
{
	return before_ns > 0 ? 100 * MAX(1 - after_ns / before_ns, 0) : 0;
}

/* Returns NULL if the gain is too small. The cause lasts until the next is added. */
struct scaling_cause *diagnosis__add_cause(struct diagnosis *diagnosis, enum cause_kind kind,
					   const char *name, double gain_percent);

/* Sets the cost, where that is not just the CPU time that the gain stands for. */
void diagnosis__set_cost(const struct diagnosis *diagnosis, struct scaling_cause *cause, double ns);

void diagnosis__locate(struct diagnosis *diagnosis, struct scaling_cause *cause,
		       struct user_place place, const struct task *task);

/* Takes the place, the waiting and the command from the row. Returns that place. */
struct user_place diagnosis__describe_waits(struct diagnosis *diagnosis,
					    struct scaling_cause *cause,
					    const struct lock_row *row);

/* Returns the row of the waits for an object of the windows, or NULL. */
const struct lock_row *diagnosis__row_of(const struct diagnosis *diagnosis, u32 object);

/* Returns the number of what the tally's thread waited for, or NO_OBJECT. */
u32 diagnosis__object_of(const struct diagnosis *diagnosis, const struct wait_key *key);

/* Takes @ns of CPU time off the work of the task's thread. */
void diagnosis__remove_work(const struct diagnosis *diagnosis, struct scenario *scenario, u32 task,
			    double ns);

/* Removes the waits for all locks, and the CPU time that they cost. */
void diagnosis__remove_locks(const struct diagnosis *diagnosis, struct scenario *scenario);

/* Returns the costliest lock that is the program's doing, or NULL. */
const struct lock_row *diagnosis__costliest_lock(const struct diagnosis *diagnosis);

/* A thread that has nothing to do may spin in either of these situations. */
enum idle_spinning {
	SPINNING_WITH_FREE_CPUS,
	SPINNING_ON_WANTED_CPUS,
};

/*
 * Returns the share of the spinning at @key that is of the second kind. It is 0 for a lock that
 * threads also sleep on.
 */
double diagnosis__share_of_wanted_cpus(const struct diagnosis *diagnosis,
				       const struct wait_key *key);

/* Removes @share of that spinning. */
void diagnosis__remove_idle_spinning(const struct diagnosis *diagnosis, struct scenario *scenario,
				     double share, enum idle_spinning which);

/* Returns the user's lock that the shared memory belongs to, or NULL. */
const struct lock_row *diagnosis__lock_of_finding(const struct diagnosis *diagnosis,
						  const struct finding *finding);

/* Removes @share of the CPU time that the threads spent on the shared memory. */
void diagnosis__remove_sharing(const struct diagnosis *diagnosis, struct scenario *scenario,
			       const struct finding *finding, double share);

const char *diagnosis__remedy_for_lock(struct diagnosis *diagnosis, const struct lock_row *row,
				       struct user_place taker);

/* Returns the command @words for this recording. @option is left out if it or @value is NULL. */
const char *diagnosis__command(struct diagnosis *diagnosis, const char *words, const char *option,
			       const char *value);

/* Returns @name, short enough for a sentence. */
const char *diagnosis__brief(struct diagnosis *diagnosis, const char *name);

/* Returns the short command line, or just its program if it is too long for a sentence. */
const char *diagnosis__brief_process(struct diagnosis *diagnosis, const char *process);

/* The times of a damaged recording can add up to anything. */
static inline u64 whole_ns(double ns)
{
	return (u64)MIN(MAX(ns, 0), 1e18);
}
