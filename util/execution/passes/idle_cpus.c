// SPDX-License-Identifier: GPL-2.0-only
#include "execution/passes/idle_cpus.h"

#include "execution/thresholds.h"

/* What a thread is counted as. The claims to an unused CPU stand in the order of their ranks. */
enum thread_role {
	ROLE_NONE,
	ROLE_RUNNING,
	ROLE_RUNNABLE,
	ROLE_IDLE_SPIN,

	CLAIM_LOCK,
	CLAIM_BARRIER,
	CLAIM_DISK,
	CLAIM_UNKNOWN,
	MINOR_CLAIM_IO, /* From here on, claims hold only while nothing runs. */
	MINOR_CLAIM_LOCK,
	MINOR_CLAIM_UNKNOWN,
	THREAD_ROLES,
};

struct swept_actor {
	enum thread_role role;
	u32 object;		    /* the position of what its claim is for */
	const struct stack *sample; /* that ends its present period, or NULL */
};

/*
 * How many CPUs the program had threads for is known only at the end. Until then, the time that no
 * wait has claimed is kept by its *level*: the number of CPUs that were in use or claimed.
 */
struct level_times {
	double with_work_ns; /* for which so many threads ran, were runnable or made a claim */
	double asleep_ns;
	double unsampled_ns; /* in which something ran, since the last sample at this level */
};

struct sample_at_level {
	const struct stack *stack;
	u64 level;
};

DEFINE_MAP(time_by_level, struct sample_at_level, double);

struct cpu_sweep {
	const struct execution *execution;
	u64 thread_count;

	struct swept_actor *actors;
	s64 counts[THREAD_ROLES], threads_with_work;
	u64 now, level;

	/* What one thread would have been charged, had it made that claim from the start. */
	double charged_ns[THREAD_ROLES];
	struct level_times *levels; /* from 0 to the usable CPUs */
	struct time_by_level sampled;
};

void idle_cpus__exit(struct idle_cpus *idle)
{
	idleness_by_object__exit(&idle->by_object);
	time_by_sample__exit(&idle->by_running_stack);
	if (!idle->sweep)
		return;
	time_by_level__exit(&idle->sweep->sampled);
	free(idle->sweep->levels);
	free(idle->sweep->actors);
	free(idle->sweep);
}

static bool hangs(const struct cpu_sweep *sweep, const struct actor_summary *actor,
		  const struct period *period)
{
	return sweep->thread_count > 1 &&
	       period->start - actor->longest_sleep_start < actor->longest_sleep_ns &&
	       percent_of(actor->longest_sleep_ns, execution__wall_ns(sweep->execution)) >=
		       HANG_PERCENT;
}

/* @sleeps is how many there have been for its object so far. */
static enum thread_role claim_of(const struct cpu_sweep *sweep, const struct period *period,
				 u64 sleeps)
{
	const struct actor_summary *actor = &sweep->execution->actors[period->task->thread];
	bool works = execution__works(sweep->execution, period->task->thread);

	switch (period->purpose) {
	case PURPOSE_LOCK:
		if (sleeps >= FEWEST_REPEATS)
			return works ? CLAIM_LOCK : MINOR_CLAIM_LOCK;
		return works && percent_of(actor->on_cpu_ns,
					   execution__wall_ns(sweep->execution)) >=
					       LEAST_RUN_PERCENT
			       ? CLAIM_LOCK
			       : ROLE_NONE;
	case PURPOSE_BARRIER:
		return CLAIM_BARRIER;
	case PURPOSE_DISK:
		return works ? CLAIM_DISK : MINOR_CLAIM_IO;
	case PURPOSE_TRANSFER:
		return hangs(sweep, actor, period) ? ROLE_NONE : MINOR_CLAIM_IO;
	case PURPOSE_UNKNOWN:
		if (works)
			return CLAIM_UNKNOWN;
		return period->provenance == PROVENANCE_UNKNOWN ? MINOR_CLAIM_UNKNOWN : ROLE_NONE;
	default:
		return ROLE_NONE;
	}
}

static struct swept_actor role_in(struct idle_cpus *idle, const struct period *period)
{
	if (period->state == ACTOR_BUSY_WAITING && period->purpose == PURPOSE_EVENT)
		return (struct swept_actor){ ROLE_IDLE_SPIN, .sample = period->stack };
	if (period__is_on_cpu(period))
		return (struct swept_actor){ ROLE_RUNNING, .sample = period->stack };
	if (period->state != ACTOR_ASLEEP || period->purpose == PURPOSE_EVENT)
		return (struct swept_actor){ .role = period->state == ACTOR_RUNNABLE ? ROLE_RUNNABLE
										     : ROLE_NONE };

	u32 position = idleness_by_object__index(
		&idle->by_object, (struct awaited_object){ period->object, period->type });
	struct object_idleness *object = &idle->by_object.entries.items[position].value;

	object->sleeps += !period->is_continued;
	return (struct swept_actor){ claim_of(idle->sweep, period, object->sleeps),
				     .object = position };
}

static bool is_unknown(enum thread_role role)
{
	return role == CLAIM_UNKNOWN || role == MINOR_CLAIM_UNKNOWN;
}

static void charge_until(struct idle_cpus *idle, u64 time)
{
	struct cpu_sweep *sweep = idle->sweep;
	const s64 *counts = sweep->counts;
	s64 usable = (s64)idle->usable, working = counts[ROLE_RUNNING] + counts[ROLE_RUNNABLE];
	s64 unused = MAX(usable - working, 0);
	s64 free_cpus = usable - counts[ROLE_RUNNING] - counts[ROLE_IDLE_SPIN];
	double ns = (double)(time - sweep->now);

	idle->taken_ns += ns * (double)MAX(MIN(counts[ROLE_RUNNABLE], free_cpus), 0);
	for (enum thread_role claim = CLAIM_LOCK;
	     unused && claim < (working ? MINOR_CLAIM_IO : THREAD_ROLES); claim++) {
		s64 taken = MIN(unused, counts[claim]);

		if (!taken)
			continue;
		sweep->charged_ns[claim] += ns * (double)taken / (double)counts[claim];
		idle->unknown_ns += is_unknown(claim) ? ns * (double)taken : 0;
		unused -= taken;
	}
	sweep->now = time;
	sweep->level = (u64)(usable - unused);
	sweep->levels[MIN(sweep->threads_with_work, usable)].with_work_ns += ns;
	*(working ? &sweep->levels[sweep->level].unsampled_ns
		  : &sweep->levels[sweep->level].asleep_ns) += ns;
}

/* A sample stands for the code that ran at one level only if it was taken at that level. */
static void add_sample(struct cpu_sweep *sweep, const struct stack *stack)
{
	double *ns = &sweep->levels[sweep->level].unsampled_ns;

	*time_by_level__at(&sweep->sampled, (struct sample_at_level){ stack, sweep->level }) += *ns;
	*ns = 0;
}

/* @change is 1 when the actor takes its role, and -1 when it leaves it. */
static void count_actor(struct idle_cpus *idle, const struct swept_actor *actor, int change)
{
	struct cpu_sweep *sweep = idle->sweep;

	sweep->counts[actor->role] += change;
	sweep->threads_with_work += actor->role == ROLE_NONE ? 0 : change;
	if (actor->role < CLAIM_LOCK || is_unknown(actor->role))
		return;

	struct object_idleness *object = &idle->by_object.entries.items[actor->object].value;

	object->ns -= change * sweep->charged_ns[actor->role];
	object->stops_work |= actor->role < MINOR_CLAIM_IO;
}

static void see_period(void *context, const struct period *period)
{
	struct idle_cpus *idle = context;
	struct cpu_sweep *sweep = idle->sweep;
	struct swept_actor *actor = &sweep->actors[period->task->thread];

	if (period->start > sweep->now)
		charge_until(idle, period->start);
	if (actor->sample && sweep->level < idle->usable)
		add_sample(sweep, actor->sample);
	count_actor(idle, actor, -1);
	*actor = role_in(idle, period);
	count_actor(idle, actor, 1);
}

/* Returns the most threads that had work at once, apart from brief peaks. For one, all the CPUs. */
static u64 find_capacity(const struct idle_cpus *idle)
{
	const struct cpu_sweep *sweep = idle->sweep;
	double least_ns = (double)execution__wall_ns(sweep->execution) * PEAK_PERCENT / 100, ns = 0;
	u64 peak = idle->usable;

	while (peak > 1 && (ns += sweep->levels[peak].with_work_ns) < least_ns)
		peak--;
	return peak > 1 ? peak : idle->usable;
}

static void finish(void *context)
{
	struct idle_cpus *idle = context;
	const struct cpu_sweep *sweep = idle->sweep;

	idle->capacity = find_capacity(idle);
	for (u64 level = 0; level < idle->capacity; level++)
		idle->asleep_ns +=
			sweep->levels[level].asleep_ns * (double)(idle->capacity - level);
	map__for_each(entry, &sweep->sampled) {
		if (entry->key.level < idle->capacity)
			*time_by_sample__at(&idle->by_running_stack, entry->key.stack) +=
				entry->value * (double)(idle->capacity - entry->key.level);
	}
}

void idle_cpus__add_pass(struct idle_cpus *idle, struct execution *execution)
{
	struct cpu_sweep *sweep = idle->sweep = xmalloc(sizeof(*sweep));

	idle->usable = execution->limits.usable_cpus;
	*sweep = (struct cpu_sweep){
		execution,
		.actors = xcalloc(execution->actor_count, sizeof(*sweep->actors)),
		.now = execution->start,
		.levels = xcalloc(idle->usable + 1, sizeof(*sweep->levels)),
	};
	for (size_t i = 0; i < execution->actor_count; i++)
		sweep->thread_count += execution->actors[i].switches != 0;
	execution__add_pass(execution,
			    &(struct execution_pass){ idle, see_period, .finish = finish });
}
