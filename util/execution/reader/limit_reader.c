// SPDX-License-Identifier: GPL-2.0-only
#include "execution/reader/limit_reader.h"

#include <math.h>

#include "data/limit_events.h"
#include "execution/estimate.h"
#include "execution/thresholds.h"

enum {
	MOST_CPUS = 8192 /* as in the kernel */
};

struct limit_item {
	struct limit_payload payload;
	const struct task *task;
	char text[];
};

/* An affinity is an interned list of CPUs, or NULL if it is unknown. */
struct affinity_change {
	const char *affinity;
	u64 time;
};

struct actor_limits {
	VECTOR(struct affinity_change) changes; /* The first holds from the thread's start. */
	const struct address_space *space;	/* at the last of them */
	u64 cgroup;
	bool knows_cgroup;
};

/* The threads with the same limits are a *group*, and their work counts together. */
struct limit_group {
	const char *affinity;
	u64 cgroup;
};

struct cgroup_limits {
	double cpus;
	u64 throttled_at_start_ns, throttled_at_end_ns; /* of the execution */
};

DEFINE_MAP(quota_by_cgroup, u64, struct cgroup_limits);
DEFINE_MAP(work_by_group, struct limit_group, u64);
DEFINE_MAP(cgroup_set, u64, bool);

struct limit_reader {
	struct execution *execution;
	struct actor_limits *actors;
	struct quota_by_cgroup quotas;
};

static void limit_reader__delete(void *context)
{
	struct limit_reader *reader = context;

	for (size_t i = 0; i < reader->execution->actor_count; i++)
		vector__exit(&reader->actors[i].changes);
	free(reader->actors);
	quota_by_cgroup__exit(&reader->quotas);
	free(reader);
}

static bool wants_event(void *context UNUSED, const struct evsel *evsel)
{
	return evsel__is_dummy(evsel) && !strcmp(evsel->name, LIMITS_EVENT);
}

static void visit_sample(void *context, const struct sample *sample, struct scan_thread *thread)
{
	const struct machine *machine =
		((struct limit_reader *)context)->execution->session->machine;
	struct cursor raw = sample->raw;
	struct limit_payload payload;

	payload.kind = cursor__u32(&raw);
	payload.parent_pid = cursor__u32(&raw);
	payload.cgroup = cursor__u64(&raw);
	payload.quota_ns = cursor__u64(&raw);
	payload.period_ns = cursor__u64(&raw);
	payload.throttled_ns = cursor__u64(&raw);

	const char *text = cursor__string(&raw);

	if (raw.overrun)
		return;

	struct limit_item *item =
		scan_thread__queue(thread, sample->stamp.time, sizeof(*item) + strlen(text) + 1);

	item->payload = payload;
	item->task = machine__task_at(machine, sample->stamp.tid, sample->stamp.time);
	memcpy(item->text, text, strlen(text) + 1);
}

/* A new program's first affinity has held since its exec, as that is when `taskset` sets it. */
static void change_affinity(struct actor_limits *actor, const struct task *task,
			    const char *affinity, u64 time)
{
	if (actor->changes.count && task->space != actor->space)
		time = MAX(task->first_time, vector__last(&actor->changes)->time);
	actor->space = task->space;
	vector__push(&actor->changes,
		     (struct affinity_change){ affinity, actor->changes.count ? time : 0 });
}

static void update_quota(struct limit_reader *reader, const struct limit_payload *payload, u64 time)
{
	struct cgroup_limits *cgroup = quota_by_cgroup__at(&reader->quotas, payload->cgroup);

	if (time <= reader->execution->start)
		cgroup->throttled_at_start_ns = payload->throttled_ns;
	if (time <= reader->execution->end)
		cgroup->throttled_at_end_ns = payload->throttled_ns;
	if (time <= reader->execution->end || !cgroup->cpus)
		cgroup->cpus = (double)payload->quota_ns / (double)MAX(payload->period_ns, 1);
}

static struct error *consume(void *context, u64 time, const void *queued, size_t size UNUSED)
{
	struct limit_reader *reader = context;
	struct execution_limits *limits = &reader->execution->limits;
	const struct limit_item *item = queued;
	struct actor_limits *actor = &reader->actors[item->task->thread];
	const char *text = interner__string(&limits->texts, item->text);

	if (item->payload.kind == LIMIT_AFFINITY) {
		change_affinity(actor, item->task, text, time);
		limits->are_recorded = true;
	} else if (item->payload.kind == LIMIT_PROCESS) {
		*facts_by_pid__at(&limits->processes, item->task->pid) =
			(struct process_facts){ item->payload.parent_pid, text, item->task->space };
		actor->cgroup = item->payload.cgroup;
		actor->knows_cgroup = true;
	} else if (item->payload.kind == LIMIT_QUOTA) {
		update_quota(reader, &item->payload, time);
	} else if (item->payload.kind == LIMIT_MACHINE) {
		limits->knows_others = true;
		limits->others_ns = item->payload.busy_ns;
		limits->recorder_ns = item->payload.recorder_ns;
	}
	return NULL;
}

static const char *affinity_at(const struct actor_limits *actor, u64 time)
{
	size_t past =
		PARTITION_POINT(i, actor->changes.count, actor->changes.items[i].time <= time);

	return past ? actor->changes.items[past - 1].affinity : NULL;
}

/* A thread is numbered after the one that started it, so one pass is enough. */
static void inherit(struct limit_reader *reader)
{
	const struct execution *execution = reader->execution;

	for (u32 i = 0; i < execution->actor_count; i++) {
		const struct task *task = execution__task(execution, i);
		const struct actor_limits *leader =
			&reader->actors[machine__task_at(execution->session->machine, task->pid,
							 task->first_time)
						->thread];
		const struct actor_limits *parent = &reader->actors[task->parent];
		struct actor_limits *actor = &reader->actors[i];

		if (!actor->changes.count)
			change_affinity(actor, task, affinity_at(parent, task->first_time), 0);
		if (!actor->knows_cgroup)
			actor->cgroup = task->pid == task->tid ? parent->cgroup : leader->cgroup;
	}
}

/*
 * Divides the thread's work among its affinities, by the time for which it had each within the
 * execution. Returns the work that falls to all but the chief one.
 */
static u64 add_work(const struct limit_reader *reader, u32 number, struct work_by_group *groups)
{
	const struct execution *execution = reader->execution;
	const struct actor_summary *life = &execution->actors[number];
	const struct actor_limits *actor = &reader->actors[number];
	u64 total_ns = 0, most_ns = 0;

	vector__for_each(change, &actor->changes) {
		u64 next = change < vector__last(&actor->changes) ? change[1].time : UINT64_MAX;
		u64 from = MAX(change->time, MAX(life->first_time, execution->start));
		u64 until = MIN(next, MIN(life->last_time, execution->end));
		u64 ns = from < until ? estimate__in_whole((double)life->on_cpu_ns,
							   life->last_time - life->first_time,
							   until - from)
				      : 0;

		*work_by_group__at(groups,
				   (struct limit_group){ change->affinity, actor->cgroup }) += ns;
		total_ns += ns;
		most_ns = MAX(most_ns, ns);
	}
	return total_ns - most_ns;
}

/* Adds the CPUs of @affinity to @cpus. One that is unknown or damaged allows them all. */
static void add_cpus(range_list *cpus, const char *affinity)
{
	if (!affinity || !range_list__parse(cpus, affinity))
		vector__push(cpus, (struct range){ 0, MOST_CPUS - 1 });
}

/* An affinity may list CPUs that are offline. */
static u32 count_cpus(const struct execution *execution, const range_list *cpus)
{
	u32 online = MIN(MAX(execution->session->data->env.cpus_online, 1U), (u32)MOST_CPUS);
	u32 count = 0;

	for (u32 cpu = 0; cpu < MOST_CPUS && count < online; cpu++)
		count += range_list__has(cpus, cpu);
	return count ?: online;
}

/* Returns the time of the busiest thread, or of one CPU of the busiest group if that is more. */
static u64 busiest_cpu_ns(const struct execution *execution, const struct work_by_group *groups)
{
	const struct session_totals *totals = &execution->session->totals;
	u64 most_ns = estimate__in_whole((double)execution->most_on_cpu_ns,
					 totals->last_time - totals->first_time,
					 execution__wall_ns(execution));

	map__for_each(group, groups) {
		AUTO_FREE range_list cpus = { 0 };

		if (group->value <= most_ns)
			continue;
		add_cpus(&cpus, group->key.affinity);

		u64 ns = group->value / count_cpus(execution, &cpus);

		most_ns = MAX(most_ns, ns);
	}
	return most_ns;
}

static void add_quotas(const struct limit_reader *reader, const struct cgroup_set *cgroups)
{
	struct execution_limits *limits = &reader->execution->limits;
	bool is_unlimited = false;

	map__for_each(entry, cgroups) {
		const struct cgroup_limits *quota =
			quota_by_cgroup__find(&reader->quotas, entry->key);

		is_unlimited |= !quota;
		if (!quota)
			continue;
		limits->quota_cpus += quota->cpus;
		limits->throttled_ns +=
			quota->throttled_at_end_ns -
			MIN(quota->throttled_at_start_ns, quota->throttled_at_end_ns);
	}
	limits->quota_cpus = is_unlimited ? 0 : limits->quota_cpus;
}

/* The machine's load includes the program's own, and is of the whole recording. */
static void find_time_of_others(struct execution *execution)
{
	const struct session_totals *totals = &execution->session->totals;
	struct execution_limits *limits = &execution->limits;
	u64 recorded_ns = totals->last_time - totals->first_time;

	for (u32 i = 0; i < execution->actor_count; i++)
		limits->others_ns -= MIN(limits->others_ns, execution->actors[i].on_cpu_ns);
	limits->others_ns = estimate__in_whole((double)limits->others_ns, recorded_ns,
					       execution__wall_ns(execution));

	/* The load is taken to be spread evenly over the machine. */
	limits->others_ns = estimate__in_whole(
		(double)limits->others_ns,
		MAX(execution->session->data->env.cpus_online, limits->allowed_cpus),
		limits->allowed_cpus);
	limits->recorder_ns = estimate__in_whole((double)limits->recorder_ns, recorded_ns,
						 execution__wall_ns(execution));
}

static struct error *sum_up(void *context)
{
	struct limit_reader *reader = context;
	struct execution *execution = reader->execution;
	struct execution_limits *limits = &execution->limits;
	GUARD(work_by_group__exit) struct work_by_group groups = { 0 };
	GUARD(cgroup_set__exit) struct cgroup_set cgroups = { 0 };
	AUTO_FREE range_list cpus = { 0 };
	u64 changed_ns = 0;

	inherit(reader);
	for (u32 i = 0; i < execution->actor_count; i++)
		changed_ns += add_work(reader, i, &groups);

	u64 busiest_ns = busiest_cpu_ns(execution, &groups);

	map__for_each(group, &groups) {
		if (percent_of(group->value, busiest_ns) < LEAST_WORK_PERCENT)
			continue;
		add_cpus(&cpus, group->key.affinity);
		cgroup_set__at(&cgroups, group->key.cgroup);
	}
	limits->has_changed =
		changed_ns && percent_of(changed_ns, busiest_ns) >= LEAST_WORK_PERCENT;
	add_quotas(reader, &cgroups);
	limits->usable_cpus = limits->allowed_cpus = count_cpus(execution, &cpus);
	find_time_of_others(execution);
	if (limits->quota_cpus && limits->quota_cpus < limits->allowed_cpus)
		limits->usable_cpus = (u32)ceil(limits->quota_cpus);
	return NULL;
}

void limit_reader__subscribe(struct execution *execution, struct scan *scan)
{
	struct limit_reader *reader = xmalloc(sizeof(*reader));

	*reader = (struct limit_reader){ execution, .actors = xcalloc(execution->actor_count,
								      sizeof(*reader->actors)) };
	scan__add(scan, &(struct scan_consumer){
				.context = reader,
				.wants_event = wants_event,
				.visit_sample = visit_sample,
				.consume = consume,
				.end = sum_up,
				.release = limit_reader__delete,
			});
}
