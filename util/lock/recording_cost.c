// SPDX-License-Identifier: GPL-2.0-only
#include "lock/recording_cost.h"

#include "base/digits.h"
#include "data/c2c_events.h"
#include "data/lock_events.h"
#include "data/side_band.h"
#include "execution/estimate.h"

/* The recorder's own records of a pause have no thread (record/sources/event_switch.h). */
static bool adds_cost(const struct record *record, const struct stamp *stamp)
{
	struct comm_record comm;

	if (record->type == PERF_RECORD_FORK)
		return stamp->time;
	if (record->type == PERF_RECORD_COMM)
		return stamp->time && comm_record__decode(&comm, record) && comm.is_exec;
	return !stamp->tid && !strcmp(stamp->evsel->name, "sched:sched_switch");
}

static void visit_record(void *worker UNUSED, const struct record *record,
			 const struct stamp *stamp, struct scan_thread *thread)
{
	if (adds_cost(record, stamp))
		*(u32 *)scan_thread__queue(thread, stamp->time, sizeof(u32)) = record->type;
}

static struct error *consume(void *context, u64 time UNUSED, const void *item, size_t size UNUSED)
{
	struct recording_cost *cost = context;
	u32 type = *(const u32 *)item;

	if (type == PERF_RECORD_FORK) {
		cost->threads++;
		cost->threads_with_tracepoints += !cost->are_tracepoints_closed;
	} else if (type == PERF_RECORD_COMM) {
		cost->execs++;
	} else {
		cost->are_tracepoints_closed = type == PERF_RECORD_THROTTLE;
	}
	return NULL;
}

void recording_cost__subscribe(struct recording_cost *cost, struct scan *scan)
{
	scan__add(scan, &(struct scan_consumer){
				.context = cost,
				.record_types = RECORD_TYPE_BIT(PERF_RECORD_FORK) |
						RECORD_TYPE_BIT(PERF_RECORD_COMM) |
						RECORD_TYPE_BIT(PERF_RECORD_THROTTLE) |
						RECORD_TYPE_BIT(PERF_RECORD_UNTHROTTLE),
				.visit_record = visit_record,
				.consume = consume,
			});
}

static u64 cost_of_samples(const struct evsel *evsel, const struct session *session)
{
	u64 each = (evsel__counts_time(evsel)		  ? TIMER_COST_NS
		    : !strcmp(evsel->name, WAKE_UP_EVENT) ? WAKE_UP_COST_NS
							  : SAMPLE_COST_NS) +
		   evsel->attr.sample_stack_user / COPIED_BYTES_PER_NS;

	return evsel__is_dummy(evsel) ? 0 : session->totals.by_event[evsel->index].samples * each;
}

static u64 cost_of_inheriting(const struct evsel *evsel, const struct recording_cost *cost)
{
	if (!evsel->attr.inherit)
		return 0;
	return evsel->attr.type == PERF_TYPE_TRACEPOINT
		       ? cost->threads_with_tracepoints * INHERITED_TRACEPOINT_COST_NS
		       : cost->threads * INHERITED_EVENT_COST_NS;
}

u64 recording_cost__estimate(const struct recording_cost *cost, const struct session *session,
			     const struct time_budget *budget)
{
	const u64 *records = session->totals.by_type;
	u64 ns = (records[PERF_RECORD_SWITCH] + records[PERF_RECORD_SWITCH_CPU_WIDE]) *
			 SWITCH_COST_NS +
		 cost->execs * EXEC_COST_NS;
	u64 on_cpu_ns = time_budget__on_cpu(budget), whole_on_cpu_ns = 0;

	/* The counts are of the whole recording, of which a filter may let only a part through. */
	for (size_t i = 0; i < budget->execution->actor_count; i++)
		whole_on_cpu_ns += budget->execution->actors[i].on_cpu_ns;

	vector__for_each(evsel, &session->data->evlist.evsels) {
		if (!strcmp((*evsel)->name, ALLOCATION_EVENT))
			ns += cost->execs * TRACER_START_COST_NS;
		ns += cost_of_samples(*evsel, session) +
		      cost_of_inheriting(*evsel, cost) * session->data->env.cpus_online;
	}
	return whole_on_cpu_ns
		       ? MIN(estimate__in_whole((double)ns, whole_on_cpu_ns, on_cpu_ns), on_cpu_ns)
		       : 0;
}

double recording_cost__percent(const struct time_budget *budget)
{
	return percent_of(budget->recording_cost_ns,
			  MAX(time_budget__on_cpu(budget), budget->wall_ns));
}

const char *recording_cost__describe(const struct time_budget *budget, struct arena *arena)
{
	AUTO_STRBUF cost = { 0 };

	digits__duration(&cost, budget->recording_cost_ns);
	return arena__printf(arena, "Recording cost an estimated %s, or %.1f%% of the %s time.",
			     cost.bytes, recording_cost__percent(budget),
			     time_budget__on_cpu(budget) >= budget->wall_ns ? "CPU" : "wall");
}
