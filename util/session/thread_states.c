// SPDX-License-Identifier: GPL-2.0-only
#include "session/thread_states.h"

#include "data/side_band.h"

struct state_change {
	u32 task, cpu;
	enum thread_state state;
	bool is_fork;
};

bool session__has_thread_states(const struct session *session)
{
	vector__for_each(evsel, &session->data->evlist.evsels) {
		if ((*evsel)->attr.context_switch)
			return true;
	}
	return false;
}

static enum thread_state state_after(const struct record *record)
{
	if (record->type == PERF_RECORD_FORK)
		return THREAD_PREEMPTED; /* it waits for its first turn on a CPU */
	if (record->type == PERF_RECORD_EXIT)
		return THREAD_EXITED;
	if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
		return THREAD_RUNNING;
	return record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? THREAD_PREEMPTED
								  : THREAD_ASLEEP;
}

static void visit_record(void *worker UNUSED, const struct record *record,
			 const struct stamp *stamp, struct scan_thread *thread)
{
	struct stamp subject = *stamp;
	struct task_record task;

	/* A fork is stamped with the parent. */
	if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT) {
		if (!task_record__decode(&task, record))
			return;
		subject.tid = task.tid;
	}

	/* Left out are idle CPUs, and the forks that a recorder makes up for existing threads. */
	if (!subject.tid || subject.tid == ID_UNKNOWN || !stamp->time || stamp->time == UINT64_MAX)
		return;

	const struct task *changed = resolver__task(&thread->resolver, &subject);

	if (changed->tid == subject.tid)
		*(struct state_change *)scan_thread__queue(thread, stamp->time,
							   sizeof(struct state_change)) =
			(struct state_change){ changed->id, stamp->cpu, state_after(record),
					       record->type == PERF_RECORD_FORK };
}

static void change_state(struct thread_states *states, struct thread_history *thread,
			 const struct state_change *change, u64 time)
{
	/* A thread may still be switched while it exits. */
	if (thread->state == THREAD_EXITED)
		return;
	thread->task = change->task;
	if (states->listener)
		states->listener(states->listener_context, thread, change->state, time);
	if (thread->state != THREAD_UNKNOWN)
		thread->total_ns[thread->state] += time - thread->since;
	thread->state = change->state;
	thread->cpu = change->cpu;
	thread->since = time;
}

void thread_states__assume(struct thread_states *states, const struct task *task,
			   enum thread_state state)
{
	struct thread_history *thread = &states->threads[task->thread];

	if (thread->state == THREAD_UNKNOWN)
		change_state(states, thread,
			     &(struct state_change){ task->id, ID_UNKNOWN, state, false },
			     states->session->totals.first_time);
}

static struct error *consume(void *context, u64 time, const void *item, size_t size UNUSED)
{
	struct thread_states *states = context;
	const struct state_change *change = item;
	const struct task *task = machine__task(states->session->machine, change->task);

	if (!change->is_fork)
		thread_states__assume(states, task,
				      change->state == THREAD_RUNNING ? THREAD_ASLEEP
								      : THREAD_RUNNING);
	change_state(states, &states->threads[task->thread], change, time);
	return NULL;
}

static struct error *close_last_periods(void *context)
{
	struct thread_states *states = context;

	for (size_t i = 0; i < machine__task_count(states->session->machine); i++) {
		struct thread_history *thread = &states->threads[i];
		const struct state_change end = { thread->task, thread->cpu, THREAD_UNKNOWN,
						  false };

		if (thread->state != THREAD_UNKNOWN)
			change_state(states, thread, &end, states->session->totals.last_time);
	}
	return NULL;
}

void thread_states__subscribe(struct thread_states *states, struct scan *scan)
{
	states->session = scan->session;
	states->threads =
		xcalloc(machine__task_count(scan->session->machine), sizeof(*states->threads));
	if (!session__has_thread_states(scan->session))
		return;
	scan__add(scan, &(struct scan_consumer){
				.context = states,
				.record_types = RECORD_TYPE_BIT(PERF_RECORD_SWITCH) |
						RECORD_TYPE_BIT(PERF_RECORD_SWITCH_CPU_WIDE) |
						RECORD_TYPE_BIT(PERF_RECORD_FORK) |
						RECORD_TYPE_BIT(PERF_RECORD_EXIT),
				.visit_record = visit_record,
				.consume = consume,
				.end = close_last_periods,
			});
}

void thread_states__exit(struct thread_states *states)
{
	free(states->threads);
}
