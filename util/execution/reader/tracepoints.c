// SPDX-License-Identifier: GPL-2.0-only
#include "execution/reader/tracepoints.h"

enum event_set {
	SET_LOCKDEP,
	SET_CONTENTION,
	SET_FUTEX,
	SET_SLEEPS,
	EVENT_SETS,
};

static const struct known_event {
	const char *name;
	enum event_set set;
	enum lock_step step;
	const char *fields[LOCK_FIELDS];
} known_events[] = {
	{ "lock:lock_acquire", SET_LOCKDEP, STEP_REQUEST, { "lockdep_addr", "name" } },
	{ "lock:lock_contended", SET_LOCKDEP, STEP_WAIT, { "lockdep_addr", "name" } },
	{ "lock:lock_acquired", SET_LOCKDEP, STEP_ACQUIRED, { "lockdep_addr", "name" } },
	{ "lock:lock_release", SET_LOCKDEP, STEP_RELEASE, { "lockdep_addr" } },
	{ "lock:contention_begin", SET_CONTENTION, STEP_WAIT, { "lock_addr", NULL, "flags" } },
	{ "lock:contention_end", SET_CONTENTION, STEP_OBTAIN, { "lock_addr", NULL, NULL, "ret" } },
	{ "lock:contended_release", SET_CONTENTION, STEP_RELEASE, { "lock_addr" } },
	{ "syscalls:sys_enter_futex", SET_FUTEX, STEP_FUTEX_CALL, { "uaddr", NULL, "op", "val" } },
	{ "syscalls:sys_exit_futex", SET_FUTEX, STEP_FUTEX_RETURN, { NULL, NULL, NULL, "ret" } },
	{ "sched:sched_switch", SET_SLEEPS, STEP_SLEEP, { NULL, NULL, NULL, "prev_pid" } },
	{ "sched:sched_waking", SET_SLEEPS, STEP_WAKE, { NULL, NULL, NULL, "pid" } },
};

static const struct evsel *find_event(const struct perf_data *data, const char *name)
{
	for (size_t i = 0; i < data->evlist.evsels.count; i++) {
		const struct evsel *evsel = data->evlist.evsels.items[i];

		if (evsel->attr.type == PERF_TYPE_TRACEPOINT && tracepoint__is(evsel, name) &&
		    strcmp(evsel->name, KERNEL_WAITER_EVENT) != 0 &&
		    strcmp(evsel->name, WAKE_UP_EVENT) != 0)
			return evsel;
	}
	return NULL;
}

static bool has_both(const struct perf_data *data, const char *first, const char *second)
{
	return find_event(data, first) && find_event(data, second);
}

static struct error *compile(struct lock_plan *plan, const struct perf_data *data,
			     const struct evsel *evsel, const struct known_event *known)
{
	const u64 needed = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW;

	if ((evsel->attr.sample_type & needed) != needed)
		return error__new("%s: %s was recorded without its thread, time or payload; "
				  "record it with 'perfline lock record -- COMMAND'",
				  data->path, known->name);

	*plan = (struct lock_plan){ .is_used = true, .step = known->step };
	for (enum lock_field i = 0; i < LOCK_FIELDS; i++) {
		struct tracepoint_field *field = &plan->fields[i];

		if (!known->fields[i])
			continue;
		TRY(i == FIELD_NAME
			    ? tracepoint__string_field(data, evsel, known->fields[i], field)
			    : tracepoint__integer_field(data, evsel, known->fields[i], field));
		plan->payload_size = MAX(plan->payload_size, (size_t)field->offset + field->size);
	}
	return NULL;
}

static struct error *no_lock_events(const struct perf_data *data)
{
	for (size_t i = 0; data->tail_is_lost && i < data->evlist.evsels.count; i++) {
		const struct evsel *evsel = data->evlist.evsels.items[i];

		if (evsel->attr.type == PERF_TYPE_TRACEPOINT && !evsel->tracepoint)
			return error__new("%s: its tracepoint formats were lost with its tail; "
					  "record again with 'perfline lock record -- COMMAND'",
					  data->path);
	}
	return error__new(
		"%s: has no lock events; record them with 'perfline lock record -- COMMAND'",
		data->path);
}

static bool is_polled(const struct perf_data *data)
{
	vector__for_each(evsel, &data->evlist.evsels) {
		if (!strcmp((*evsel)->name, POLLED_SLEEPS_EVENT))
			return true;
	}
	return false;
}

static bool has_sleeps(const struct perf_data *data)
{
	const struct evsel *sleeps = find_event(data, "sched:sched_switch");
	bool has_switches = false;

	vector__for_each(evsel, &data->evlist.evsels)
		has_switches |= (*evsel)->attr.context_switch;
	return has_switches &&
	       (is_polled(data) || (sleeps && evsel__samples(sleeps, PERF_SAMPLE_REGS_USER) &&
				    find_event(data, "sched:sched_waking")));
}

static struct error *choose_sets(const struct perf_data *data, bool *is_read, struct notes *notes)
{
	is_read[SET_LOCKDEP] = has_both(data, "lock:lock_contended", "lock:lock_acquired");
	is_read[SET_CONTENTION] = !is_read[SET_LOCKDEP] &&
				  has_both(data, "lock:contention_begin", "lock:contention_end");
	is_read[SET_SLEEPS] = has_sleeps(data);
	is_read[SET_FUTEX] = !is_read[SET_SLEEPS] &&
			     has_both(data, "syscalls:sys_enter_futex", "syscalls:sys_exit_futex");
	if (is_read[SET_LOCKDEP] || is_read[SET_CONTENTION])
		return NULL;

	is_read[SET_LOCKDEP] = find_event(data, "lock:lock_acquire");
	if (is_read[SET_LOCKDEP])
		notes__warn(notes,
			    "%s: shows no waits in the kernel, because it lacks lock_contended or "
			    "lock_acquired; they need CONFIG_LOCK_STAT",
			    data->path);
	return is_read[SET_LOCKDEP] || is_read[SET_FUTEX] || is_read[SET_SLEEPS]
		       ? NULL
		       : no_lock_events(data);
}

/* A second copy of a tracepoint has the fields of the first. */
static void plan_copy(struct lock_tracepoints *tracepoints, const struct evsel *copy,
		      const struct evsel *original, enum lock_step step)
{
	if (!original || original->attr.config != copy->attr.config ||
	    !evsel__samples(copy, PERF_SAMPLE_RAW))
		return;
	tracepoints->plans[copy->index] = tracepoints->plans[original->index];
	tracepoints->plans[copy->index].step = step;
}

static void plan_own_event(struct lock_tracepoints *tracepoints, const struct perf_data *data,
			   const struct evsel *evsel)
{
	const char *wait =
		tracepoints->is_lockdep ? "lock:lock_contended" : "lock:contention_begin";

	if (!strcmp(evsel->name, FUTEX_STATE_EVENT))
		tracepoints->plans[evsel->index] =
			(struct lock_plan){ true, STEP_FUTEX_STATE,
					    .payload_size = FUTEX_STATE_WORDS * sizeof(u32) };
	else if (!strcmp(evsel->name, KERNEL_WAITER_EVENT))
		plan_copy(tracepoints, evsel, find_event(data, wait), STEP_WAITER);
	else if (!strcmp(evsel->name, WAKE_UP_EVENT))
		plan_copy(tracepoints, evsel, find_event(data, "sched:sched_waking"),
			  STEP_BARE_WAKE);
}

void lock_tracepoints__init_empty(struct lock_tracepoints *tracepoints,
				  const struct perf_data *data)
{
	tracepoints->plans = xcalloc(data->evlist.evsels.count, sizeof(*tracepoints->plans));
}

struct error *lock_tracepoints__init(struct lock_tracepoints *tracepoints,
				     const struct perf_data *data, struct notes *notes)
{
	bool is_read[EVENT_SETS];

	TRY(choose_sets(data, is_read, notes));
	tracepoints->is_lockdep = is_read[SET_LOCKDEP];
	tracepoints->has_futexes = is_read[SET_FUTEX];
	tracepoints->has_sleeps = is_read[SET_SLEEPS];
	tracepoints->is_polled = tracepoints->has_stacks = is_read[SET_SLEEPS] && is_polled(data);
	lock_tracepoints__init_empty(tracepoints, data);

	for (size_t i = 0; i < ARRAY_SIZE(known_events); i++) {
		const struct known_event *known = &known_events[i];
		const struct evsel *evsel = find_event(data, known->name);

		if (!evsel || !is_read[known->set])
			continue;
		TRY(compile(&tracepoints->plans[evsel->index], data, evsel, known));
		if (known->step == STEP_WAIT || known->step == STEP_FUTEX_CALL ||
		    known->step == STEP_SLEEP)
			tracepoints->has_stacks |= evsel__has_stacks(evsel);
	}
	vector__for_each(evsel, &data->evlist.evsels) {
		plan_own_event(tracepoints, data, *evsel);
		tracepoints->has_wake_ups |=
			tracepoints->plans[(*evsel)->index].step == STEP_BARE_WAKE;
	}
	return NULL;
}

void lock_tracepoints__exit(struct lock_tracepoints *tracepoints)
{
	free(tracepoints->plans);
}
