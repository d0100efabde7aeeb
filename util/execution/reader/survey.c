// SPDX-License-Identifier: GPL-2.0-only
#include "execution/reader/survey.h"

#include "execution/reader/decoder.h"
#include "execution/reader/limit_reader.h"
#include "execution/reader/retried_locks.h"
#include "execution/reader/sleep_source.h"

/* Each of these has run only while at least so many threads were on a CPU. */
struct running_clocks {
	u64 one_ns, two_ns;
};

struct surveyor {
	struct survey *survey;
	struct execution *execution;
	const struct lock_tracepoints *tracepoints;
	struct sleep_source source;

	u32 running;
	u64 now;
	struct running_clocks clocks;
	struct running_clocks *at_last_change; /* by actor */
};

void survey__exit(struct survey *survey)
{
	wake_graph__exit(&survey->graph);
	wait_classes__exit(&survey->classes);
	stand_ins__exit(&survey->stand_ins);
	vector__exit(&survey->first_states);
}

/* A thread that is older than the recording is told of late, with the time of the start. */
static void advance_clocks(struct surveyor *surveyor, u64 time)
{
	u64 ns = MAX(time, surveyor->now) - surveyor->now;

	surveyor->clocks.one_ns += surveyor->running >= 1 ? ns : 0;
	surveyor->clocks.two_ns += surveyor->running >= 2 ? ns : 0;
	surveyor->now += ns;
}

static void see_change(void *context, const struct task *task, enum thread_state state, u64 time)
{
	struct surveyor *surveyor = context;
	struct actor_summary *actor = &surveyor->execution->actors[task->thread];

	if (!surveyor->execution->has_states)
		return;

	const struct thread_history *history =
		thread_states__of(&surveyor->source.tracker.states, task);

	if (!actor->switches++) {
		actor->first_time = time;
		if (time == surveyor->execution->session->totals.first_time &&
		    state != THREAD_PREEMPTED)
			vector__push(&surveyor->survey->first_states,
				     (struct first_state){ task, state });
	}
	advance_clocks(surveyor, time);
	if (history->state == THREAD_RUNNING) {
		actor->on_cpu_ns += time - history->since;
		actor->accompanied_ns +=
			surveyor->clocks.two_ns - surveyor->at_last_change[task->thread].two_ns;
	}
	surveyor->running += (state == THREAD_RUNNING) - (history->state == THREAD_RUNNING);
	surveyor->at_last_change[task->thread] = surveyor->clocks;
	actor->last_time = time;
	actor->ends_in_exit = state == THREAD_EXITED;
	surveyor->execution->most_on_cpu_ns =
		MAX(surveyor->execution->most_on_cpu_ns, actor->on_cpu_ns);
}

static void see_sleep(void *context, const struct sleep *sleep, u64 time, enum sleep_end end)
{
	struct surveyor *surveyor = context;
	struct survey *survey = surveyor->survey;
	u64 ns = time - sleep->start;

	if (!sleep->is_seen || sleep__is_for_kernel_lock(sleep) || end == SLEEP_AVERTED)
		return;

	advance_clocks(surveyor, time);

	u32 edge = wake_graph__add(&survey->graph, sleep, time,
				   surveyor->clocks.one_ns -
					   surveyor->at_last_change[sleep->task->thread].one_ns);
	u64 blocked_ns = (sleep->woken ?: time) - sleep->start;

	if (end == SLEEP_FINISHED && ns && surveyor->execution->has_sleeps)
		stand_ins__offer(
			&survey->stand_ins, sleep->task->thread, sleep->start,
			(struct stand_in){ edge, (float)ns, (float)blocked_ns / (float)ns });
}

static bool wants_event(void *context, const struct evsel *evsel)
{
	const struct surveyor *surveyor = context;
	const struct lock_plan *plan = &surveyor->tracepoints->plans[evsel->index];

	/* Only the tracker needs to know when a thread waits for a lock of the kernel's. */
	if (plan->step < STEP_FUTEX_CALL && !surveyor->execution->has_sleeps)
		return false;
	return plan->is_used && plan->step != STEP_REQUEST && plan->step != STEP_WAITER;
}

static void start_worker(void *context, void *worker, struct scan_thread *thread)
{
	struct surveyor *surveyor = context;
	struct lock_decoder *decoder = worker;

	lock_decoder__init(decoder, surveyor->tracepoints, surveyor->execution->input,
			   &thread->resolver, false);
	decoder->skips_kernel_stacks = true;
}

static void finish_worker(void *context UNUSED, void *decoder)
{
	lock_decoder__exit(decoder);
}

static struct error *consume(void *context, u64 time, const void *event, size_t size UNUSED)
{
	sleep_source__step(&((struct surveyor *)context)->source, time, event);
	return NULL;
}

static struct error *scan_sleeps(struct surveyor *surveyor)
{
	AUTO_SCAN scan = { .session = surveyor->execution->session };

	sleep_source__subscribe(&surveyor->source, surveyor->execution,
				&(struct sleep_listener){ surveyor, see_change, .end = see_sleep },
				&scan);

	const struct scan_consumer consumer = scan_consumer__with_decoders((struct scan_consumer){
		.context = surveyor,
		.wants_event = wants_event,
		.start_worker = start_worker,
		.consume = consume,
		.finish_worker = finish_worker,
	});

	scan__add(&scan, &consumer);
	limit_reader__subscribe(surveyor->execution, &scan);

	struct error *error = scan__run(&scan);

	sleep_source__finish(&surveyor->source);
	sleep_source__exit(&surveyor->source);
	return error;
}

struct error *survey__run(struct survey *survey, struct execution *execution,
			  const struct lock_tracepoints *tracepoints)
{
	const struct session_totals *totals = &execution->session->totals;
	AUTO_FREE struct running_clocks *clocks = xcalloc(execution->actor_count, sizeof(*clocks));

	survey->graph = (struct wake_graph){ execution->session->machine,
					     .lacks_wakers = execution->is_polled };
	stand_ins__init(&survey->stand_ins, totals->first_time, totals->last_time,
			execution->is_polled);
	TRY(scan_sleeps(
		&(struct surveyor){ survey, execution, tracepoints, .at_last_change = clocks }));
	wake_graph__find_retried_locks(&survey->graph, execution);

	/* Polling catches few sleeps, so one that it caught just once is still likely to recur. */
	if (!execution->is_polled) {
		AUTO_FREE bool *recurs = wake_graph__find_recurring(&survey->graph);

		stand_ins__keep(&survey->stand_ins, recurs);
	}
	wait_classes__init(&survey->classes, &survey->graph, &execution->sites);
	return NULL;
}
