// SPDX-License-Identifier: GPL-2.0-only
#include "lock/sleeps/wake_graph.h"

#include "lock/decoder.h"

enum {
	FARTHEST_MAGNITUDE = 3, /* an example may be up to about ten times longer or shorter */

	/* Polling seldom catches the shortest sleeps, so any of up to half a millisecond will do.
	 */
	FARTHEST_POLLED_MAGNITUDE = 8,
	SHORT_MAGNITUDE = 19,
	PAGE = 4096,
};

struct stack_and_thread {
	const struct stack *stack;
	u64 thread;
};

DEFINE_MAP(insiders, struct stack_and_thread, u64); /* when its last sleep there ended */
DEFINE_MAP(time_by_stack, const struct stack *, u64);

struct graph_collector {
	struct wake_graph *graph;
	struct analysis_input *input;
	const struct lock_tracepoints *tracepoints;
	struct sleep_tracker tracker;
	struct insiders insiders;
	struct time_by_stack outsider_wakes; /* the latest */
};

void wake_graph__exit(struct wake_graph *graph)
{
	wait_places__exit(&graph->places);
	wake_edges__exit(&graph->edges);
	example_pools__exit(&graph->examples);
	futex_words__exit(&graph->words);
	vector__exit(&graph->same_words);
}

static u32 magnitude_of(u64 ns)
{
	return 64 - (u32)__builtin_clzll(ns | 1);
}

/* Each of the sleeps so far is equally likely to be kept. */
static void offer_example(struct wake_graph *graph, struct example_key key,
			  struct sleep_example example)
{
	struct example_pool *pool = example_pools__at(&graph->examples, key);
	u64 at = pool->offered < MOST_EXAMPLES
			 ? pool->offered
			 : hash__mix(key.thread + 1, (u64)pool->offered << 32) %
				   (pool->offered + 1ULL);

	pool->offered++;
	if (at < MOST_EXAMPLES)
		pool->items[at] = example;
}

const struct sleep_example *wake_graph__next_example(struct wake_graph *graph, u32 thread, u64 ns)
{
	u32 farthest = graph->lacks_wakers ? FARTHEST_POLLED_MAGNITUDE : FARTHEST_MAGNITUDE;
	u32 longest = graph->lacks_wakers ? MAX(magnitude_of(ns) + 1, SHORT_MAGNITUDE) : UINT32_MAX;

	for (u32 step = 0; step <= 2 * farthest; step++) {
		u32 distance = (step + 1) / 2;
		struct example_key key = { thread,
					   magnitude_of(ns) + (step % 2 ? -distance : distance) };
		struct example_pool *pool = example_pools__find(&graph->examples, key);

		if (pool && key.magnitude <= longest)
			return &pool->items[pool->used++ % MIN(pool->offered, MOST_EXAMPLES)];
	}
	return NULL;
}

static u32 add_place(struct graph_collector *collector, const struct sleep *sleep)
{
	struct wait_places *places = &collector->graph->places;
	bool is_new;
	struct wait_place *place = wait_places__claim(places, sleep__place(sleep), &is_new);

	if (is_new)
		*place = (struct wait_place){ sleep->call, sleep->task->id, .time = sleep->start };
	place->has_many_waiters |=
		machine__task(collector->input->session->machine, place->task)->thread !=
		sleep->task->thread;
	place->is_off_own_stack |= !sleep->is_on_own_stack;
	place->has_other_values |= sleep->call.value != place->call.value;
	return wait_places__index(places, sleep__place(sleep));
}

static bool was_passed_over(struct graph_collector *collector, const struct sleep *sleep)
{
	const struct task *waker =
		machine__task(collector->input->session->machine, sleep->waker.task);
	bool has_waker = sleep->waker.kind == WAKER_THREAD;

	if (has_waker && insiders__find(&collector->insiders,
					(struct stack_and_thread){ sleep->stack, waker->thread }))
		return false;

	u64 *latest = time_by_stack__at(&collector->outsider_wakes, sleep->stack);
	bool was_passed = *latest > sleep->start;

	*latest = has_waker ? sleep->woken : *latest;
	return was_passed;
}

static void add_times(struct graph_collector *collector, struct wait_place *place,
		      const struct sleep *sleep, u64 time)
{
	u64 *last_end =
		insiders__at(&collector->insiders,
			     (struct stack_and_thread){ sleep->stack, sleep->task->thread });

	place->between_ns += *last_end ? sleep->start - *last_end : 0;
	*last_end = time;
	place->total_ns += time - sleep->start;
	place->passed_over_ns += was_passed_over(collector, sleep) ? time - sleep->start : 0;
}

/* That one process's wake-up ends another's sleep shows that their words are the same memory. */
static void join_shared_words(struct graph_collector *collector, const struct sleep *sleep)
{
	struct wake_graph *graph = collector->graph;
	const struct task *waker =
		machine__task(collector->input->session->machine, sleep->waker.task);
	const struct lock_id theirs = { sleep->wake_call.address, waker->space->id };

	if (sleep->call.address && waker->space != sleep->task->space &&
	    (theirs.address - sleep->call.address) % PAGE == 0) {
		u32 own = futex_words__index(&graph->words, sleep__place(sleep).word);

		disjoint_sets__join(&graph->same_words, own,
				    futex_words__index(&graph->words, theirs));
	}
}

static void add_sleep(void *context, const struct sleep *sleep, u64 time, bool is_finished)
{
	struct graph_collector *collector = context;
	struct wake_graph *graph = collector->graph;
	u64 ns = time - sleep->start;

	if (!sleep->stack || sleep__is_for_kernel_lock(sleep))
		return;

	const struct wake_edge edge = { sleep->waker, add_place(collector, sleep),
					sleep->task->thread };
	u32 position = wake_edges__index(&graph->edges, edge);
	u64 blocked_ns = (sleep->woken ?: time) - sleep->start;

	if (sleep->call_type == LOCK_FUTEX)
		add_times(collector, &graph->places.entries.items[edge.place].value, sleep, time);
	hist_count__add(&graph->edges.entries.items[position].value, (struct hist_count){ 1, ns });
	if (sleep->waker.kind == WAKER_THREAD)
		join_shared_words(collector, sleep);
	if (is_finished && ns)
		offer_example(graph, (struct example_key){ edge.thread, magnitude_of(ns) },
			      (struct sleep_example){ position, (float)blocked_ns / (float)ns });
}

static bool wants_event(void *context, const struct evsel *evsel)
{
	const struct lock_plan *plan =
		&((const struct graph_collector *)context)->tracepoints->plans[evsel->index];

	return plan->is_used && plan->step != STEP_REQUEST && plan->step != STEP_WAITER;
}

static void start_worker(void *context, void *worker, struct scan_thread *thread)
{
	struct graph_collector *collector = context;
	struct lock_decoder *decoder = worker;

	lock_decoder__init(decoder, collector->tracepoints, collector->input, &thread->resolver,
			   false);
	decoder->skips_kernel_stacks = true;
}

static void finish_worker(void *context UNUSED, void *decoder)
{
	lock_decoder__exit(decoder);
}

static struct error *consume(void *context, u64 time, const void *event, size_t size UNUSED)
{
	sleep_tracker__step(&((struct graph_collector *)context)->tracker, time, event);
	return NULL;
}

struct error *wake_graph__collect(struct wake_graph *graph, struct analysis_input *input,
				  const struct lock_tracepoints *tracepoints, struct sites *sites)
{
	struct graph_collector collector = {
		graph,
		input,
		tracepoints,
		.tracker = { { &collector, .end = add_sleep }, .sites = sites },
	};
	AUTO_SCAN scan = { .session = input->session };

	graph->lacks_wakers = tracepoints->is_polled;
	sleep_tracker__subscribe(&collector.tracker, &scan);
	scan__add(&scan, &(struct scan_consumer){
				 .context = &collector,
				 .worker_size = sizeof(struct lock_decoder),
				 .wants_event = wants_event,
				 .record_types = LOCK_RECORD_TYPES,
				 .visit_record = lock_decoder__visit_record,
				 .start_worker = start_worker,
				 .visit_sample = lock_decoder__visit,
				 .consume = consume,
				 .finish_worker = finish_worker,
			 });

	struct error *error = scan__run(&scan);

	sleep_tracker__exit(&collector.tracker);
	insiders__exit(&collector.insiders);
	time_by_stack__exit(&collector.outsider_wakes);
	return error;
}
