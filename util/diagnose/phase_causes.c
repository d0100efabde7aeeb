// SPDX-License-Identifier: GPL-2.0-only
/*
 * The causes that are work which ran while CPUs were spare. If its code is serial, that is a
 * *serial phase*, and if it is parallel, an *imbalance*. A fix is taken to divide that work evenly
 * among all the CPUs that the program has threads for.
 */
#include "diagnose/phases.h"
#include "runtime/runtime.h"

DEFINE_MAP(samples_by_region, struct code_address, u64);

/*
 * gcc gives the call that ends a parallel region no useful line, but the region starts at its
 * pragma.
 */
static void locate_parallel_region(struct diagnosis *diagnosis, struct scaling_cause *cause,
				   const struct task *task)
{
	GUARD(samples_by_region__exit) struct samples_by_region regions = { 0 };
	struct namer *namer = &diagnosis->input->namer;
	AUTO_FREE source_stack frames = { 0 };
	struct code_address busiest = { 0 };
	u64 most = 0;

	map__for_each(sample, &diagnosis->samples) {
		for (size_t i = 0; i < sample->key.stack->depth; i++) {
			struct code_name code =
				namer__frame(namer, sample->key.stack->frames[i], CODE_FUNCTION);

			if (!code.symbol ||
			    !runtimes__match(PARALLEL_REGIONS, code.symbol->raw_name))
				continue;

			struct code_address region = { code.dso, code.symbol->start };
			u64 count = *samples_by_region__at(&regions, region) += sample->value;

			busiest = count > most ? region : busiest;
			most = MAX(most, count);
		}
	}
	if (!most)
		return;
	stack_expander__add_instruction(namer->expander, busiest.dso, busiest.address, &frames);
	diagnosis__locate(diagnosis, cause,
			  (struct user_place){ cause->function, vector__last(&frames)->source,
					       .code = { busiest.dso, busiest.address } },
			  task);
	cause->name = cause->source ?: cause->name;
}

static void describe_barrier(struct diagnosis *diagnosis, struct scaling_cause *cause,
			     const struct phase *phase, const struct lock_row *barrier)
{
	const char *late = phase->place.function
				   ? TEXT(diagnosis, ", which are still in %s",
					  diagnosis__brief(diagnosis, phase->place.function))
				   : "";

	cause->name = barrier->name;
	diagnosis__describe_waits(diagnosis, cause, barrier);
	if (barrier->lock_type == LOCK_TEAM_BARRIER)
		locate_parallel_region(diagnosis, cause, phase->task);
	cause->remedy = TEXT(
		diagnosis,
		"Some threads wait here long for others%s, so divide the work more evenly, or hand it out in small pieces as threads become free.",
		late);
}

static const char *remedy_for(struct diagnosis *diagnosis, const struct phase *phase,
			      enum code_role role)
{
	const char *process =
		diagnosis__brief_process(diagnosis, diagnosis__process(diagnosis, phase->task));
	const char *subject = phase->place.function
				      ? diagnosis__brief(diagnosis, phase->place.function)
				      : process;

	if (role == ROLE_PARALLEL)
		return TEXT(
			diagnosis,
			"Some threads are still in %s when the others have run out of work, so hand it out in smaller pieces.",
			subject);
	if (diagnosis__has_stages(diagnosis) && !phase->place.source.file)
		return TEXT(
			diagnosis,
			"The rest waits for %s, which keeps only one CPU busy, so give it more threads or workers, run other work beside it, or use a faster program.",
			process);
	return TEXT(
		diagnosis,
		"Only one thread runs %s while the others have nothing to do, so divide that work among them, overlap it with theirs, or make it faster.",
		subject);
}

struct times {
	double before_ns, after_ns;
};

static struct times replay_division(struct diagnosis *diagnosis, struct scenario *scenario,
				    const float *shares, double share_of_spare)
{
	scenario->cpus = MIN(scenario->cpus, scenario->width);

	double before_ns = replay__time(&diagnosis->replay, scenario);

	for (size_t i = 0; i < diagnosis->profile.execution.actor_count; i++)
		scenario->changes[i].spare_divided = shares[i];

	/* Threads that spin for want of work would do a part of the divided work instead. */
	diagnosis__remove_idle_spinning(diagnosis, scenario, share_of_spare,
					SPINNING_WITH_FREE_CPUS);
	return (struct times){ before_ns, replay__time(&diagnosis->replay, scenario) };
}

/*
 * A lock that lets one thread get ahead leaves the others to finish alone. That is the lock's
 * doing, so a phase gains no more than it still would once the locks are gone.
 */
static double gain_of(struct diagnosis *diagnosis, const struct work_profile *spare,
		      enum code_role role)
{
	AUTO_SCENARIO locked = replay__scenario(&diagnosis->replay);
	AUTO_SCENARIO unlocked = replay__scenario(&diagnosis->replay);
	AUTO_FREE float *shares = diagnosis__shares_of_role(diagnosis, spare, role);
	double role_ns = 0, total_ns = 0;

	map__for_each(work, spare) {
		total_ns += work->value;
		role_ns += diagnosis__role_of(diagnosis, &work->key) == role ? work->value : 0;
	}
	if (!(role_ns > 0))
		return 0;
	diagnosis__remove_locks(diagnosis, &unlocked);

	const struct times with = replay_division(diagnosis, &locked, shares, role_ns / total_ns);
	const struct times without =
		replay_division(diagnosis, &unlocked, shares, role_ns / total_ns);

	return gain_between(
		with.before_ns,
		MAX(with.after_ns, with.before_ns - (without.before_ns - without.after_ns)));
}

/* Of the work that could be divided, that on the critical path matters. */
static void add_phase(struct diagnosis *diagnosis, const struct work_profile *spare,
		      const struct work_profile *critical, enum code_role role)
{
	struct phase phase = phase__of(diagnosis, critical, role);

	if (!phase.task)
		phase = phase__of(diagnosis, spare, role);
	if (!phase.task)
		return;

	const struct lock_row *barrier = diagnosis__row_of(diagnosis, phase.barrier);
	struct scaling_cause *cause = diagnosis__add_cause(
		diagnosis, role == ROLE_SERIAL ? CAUSE_OF_SERIAL : CAUSE_OF_IMBALANCE, phase.name,
		gain_of(diagnosis, spare, role));

	if (cause && barrier) {
		describe_barrier(diagnosis, cause, &phase, barrier);
	} else if (cause) {
		diagnosis__locate(diagnosis, cause, phase.place, phase.task);
		cause->remedy = remedy_for(diagnosis, &phase, role);
		cause->command =
			diagnosis__command(diagnosis, "report --sort tid,symbol", NULL, NULL);
	}
}

void diagnosis__add_phase_causes(struct diagnosis *diagnosis)
{
	AUTO_WORK_PROFILE spare = diagnosis__work(diagnosis, WORK_SPARE);
	AUTO_WORK_PROFILE critical = diagnosis__work(diagnosis, WORK_SPARE | WORK_CRITICAL);

	add_phase(diagnosis, &spare, &critical, ROLE_SERIAL);
	add_phase(diagnosis, &spare, &critical, ROLE_PARALLEL);
}
