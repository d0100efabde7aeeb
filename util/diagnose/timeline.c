// SPDX-License-Identifier: GPL-2.0-only
/* The history of a run as the lanes of a timeline. */
#include "base/radix_sort.h"
#include "diagnose/diagnosis.h"

enum {
	BRIEF_PERCENT = 2
};

struct lane_period {
	u64 thread;
	const struct thread_period *period;
};

static struct span span_of(const struct diagnosis *diagnosis, const struct thread_period *period)
{
	u64 first_time = MIN(diagnosis->input->session->totals.first_time, period->start);
	struct span span = { period->start - first_time, period->end - first_time,
			     .state = period->kind == PERIOD_RUNNING ? SPAN_RUNNING
								     : SPAN_RUNNABLE };

	if (period->kind != PERIOD_WAITING)
		return span;

	struct wait_subject subject = wait_index__subject(&diagnosis->waits, period);
	struct lock_profile *profile = diagnosis->locks.profile;

	span.state = subject.state;
	span.subject = subject.row ? subject.row->name : NULL;
	span.function = sites__of(&profile->sites, period->stack, true)->function;
	if (period->holder)
		span.holder = interner__printf(&diagnosis->input->namer.texts, "%s %u",
					       period->holder->comm, period->holder->tid);
	return span;
}

static bool is_brief(const struct lane *lane, u64 wall_ns)
{
	return percent_of(lane->spans[lane->span_count - 1].end - lane->spans->start, wall_ns) <
	       BRIEF_PERCENT;
}

/* Threads that came and went at once would push the others out of sight. */
static int compare_lanes(const void *left, const void *right, void *wall_ns)
{
	const struct lane *a = left, *b = right;

	return ORDER_BY(COMPARE(is_brief(a, *(u64 *)wall_ns), is_brief(b, *(u64 *)wall_ns)),
			COMPARE(a->spans, b->spans));
}

void diagnosis__view_timeline(const struct diagnosis *diagnosis, struct view *view)
{
	const struct machine *machine = diagnosis->input->session->machine;
	AUTO_VECTOR(struct lane_period) periods = { 0 };

	/* The sort keeps each thread's periods in their order. */
	vector__for_each(period, &diagnosis->history.periods) {
		if (period->kind != PERIOD_IDLE_SPIN)
			vector__push(&periods, (struct lane_period){
						       machine__task(machine, period->task)->thread,
						       period });
	}
	RADIX_SORT(periods.items, periods.count, thread);

	struct span *spans = arena__new(&view->arena, struct span, periods.count + 1);

	for (size_t i = 0; i < periods.count; i++) {
		const struct task *task = machine__task(machine, periods.items[i].period->task);

		if (!i || periods.items[i].thread != periods.items[i - 1].thread)
			vector__push(&view->lanes, (struct lane){ .pid = task->pid,
								  .tid = task->tid,
								  .spans = spans + i });
		vector__last(&view->lanes)->name = task->comm;
		vector__last(&view->lanes)->span_count++;
		spans[i] = span_of(diagnosis, periods.items[i].period);
	}

	u64 wall_ns = diagnosis->profile.budget.wall_ns;

	vector__sort_with(&view->lanes, compare_lanes, &wall_ns);
}
