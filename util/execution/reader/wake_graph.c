// SPDX-License-Identifier: GPL-2.0-only
#include "execution/reader/wake_graph.h"

#include "execution/thresholds.h"

enum {
	PAGE = 4096
};

struct stack_use {
	u64 sleeps, threads;
};

DEFINE_MAP(use_by_stack, const struct stack *, struct stack_use);

void wake_graph__exit(struct wake_graph *graph)
{
	wait_places__exit(&graph->places);
	wake_edges__exit(&graph->edges);
	insiders__exit(&graph->insiders);
	time_by_stack__exit(&graph->outsider_wakes);
	futex_words__exit(&graph->words);
	vector__exit(&graph->same_words);
}

static u32 add_place(struct wake_graph *graph, const struct sleep *sleep)
{
	struct wait_places *places = &graph->places;
	bool is_new;
	struct wait_place *place = wait_places__claim(places, sleep__place(sleep), &is_new);

	if (is_new)
		*place = (struct wait_place){ sleep->call, sleep->task->id, .time = sleep->start };
	place->has_many_waiters |=
		machine__task(graph->machine, place->task)->thread != sleep->task->thread;
	place->is_off_own_stack |= !sleep->is_on_own_stack;
	place->has_other_values |= sleep->call.value != place->call.value;
	return wait_places__index(places, sleep__place(sleep));
}

static bool was_passed_over(struct wake_graph *graph, const struct sleep *sleep)
{
	const struct task *waker = machine__task(graph->machine, sleep->waker.task);
	bool has_waker = sleep->waker.kind == WAKER_THREAD;

	if (has_waker && insiders__find(&graph->insiders,
					(struct stack_and_thread){ sleep->stack, waker->thread }))
		return false;

	u64 *latest = time_by_stack__at(&graph->outsider_wakes, sleep->stack);
	bool was_passed = *latest > sleep->start;

	*latest = has_waker ? sleep->woken : *latest;
	return was_passed;
}

static void add_times(struct wake_graph *graph, struct wait_place *place, const struct sleep *sleep,
		      u64 time)
{
	u64 *last_end = insiders__at(
		&graph->insiders, (struct stack_and_thread){ sleep->stack, sleep->task->thread });

	place->between_ns += *last_end ? sleep->start - *last_end : 0;
	if (*last_end && sleep->start - *last_end < LONGEST_RETRY_NS) {
		place->retries++;
		place->retried_ns += time - sleep->start;
	}
	*last_end = time;
	place->wakes += sleep->waker.kind == WAKER_THREAD;
	place->broadcasts +=
		sleep->waker.kind == WAKER_THREAD && sleep->wake_call.value == INT32_MAX;
	place->total_ns += time - sleep->start;
	place->passed_over_ns += was_passed_over(graph, sleep) ? time - sleep->start : 0;
}

/* That one process's wake-up ends another's sleep shows that their words are the same memory. */
static void join_shared_words(struct wake_graph *graph, const struct sleep *sleep)
{
	const struct task *waker = machine__task(graph->machine, sleep->waker.task);
	const struct lock_id theirs = { sleep->wake_call.address, waker->space->id };

	if (sleep->call.address && waker->space != sleep->task->space &&
	    (theirs.address - sleep->call.address) % PAGE == 0) {
		u32 own = futex_words__index(&graph->words, sleep__place(sleep).word);

		disjoint_sets__join(&graph->same_words, own,
				    futex_words__index(&graph->words, theirs));
	}
}

u32 wake_graph__add(struct wake_graph *graph, const struct sleep *sleep, u64 time,
		    u64 beside_work_ns)
{
	const struct wake_edge edge = { sleep->waker, add_place(graph, sleep),
					sleep->task->thread };
	u32 position = wake_edges__index(&graph->edges, edge);
	struct wait_place *place = &graph->places.entries.items[edge.place].value;

	place->beside_work_ns += beside_work_ns;
	if (sleep->call_type == LOCK_FUTEX || sleep->call_type == LOCK_TIMER)
		add_times(graph, place, sleep, time);
	hist_count__add(&graph->edges.entries.items[position].value,
			(struct hist_count){ 1, time - sleep->start });
	if (sleep->waker.kind == WAKER_THREAD)
		join_shared_words(graph, sleep);
	return position;
}

static const struct stack *stack_of(const struct wake_graph *graph, const struct wake_edge *edge)
{
	return graph->places.entries.items[edge->place].key.stack;
}

bool *wake_graph__find_recurring(const struct wake_graph *graph)
{
	GUARD(use_by_stack__exit) struct use_by_stack uses = { 0 };
	GUARD(insiders__exit) struct insiders sleepers = { 0 };
	bool *recurs = xcalloc(map__count(&graph->edges) + 1, sizeof(*recurs)), is_new;

	map__for_each(edge, &graph->edges) {
		const struct stack *stack = stack_of(graph, &edge->key);
		struct stack_use *use = use_by_stack__at(&uses, stack);

		insiders__claim(&sleepers, (struct stack_and_thread){ stack, edge->key.thread },
				&is_new);
		use->sleeps += edge->value.samples;
		use->threads += is_new;
	}
	map__for_each(edge, &graph->edges) {
		const struct stack_use *use = use_by_stack__at(&uses, stack_of(graph, &edge->key));

		recurs[edge - graph->edges.entries.items] =
			use->sleeps >= use->threads * FEWEST_WAITS_PER_THREAD;
	}
	return recurs;
}
