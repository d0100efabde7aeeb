// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/long_sleeps.h"

#include "data/side_band.h"
#include "record/clock.h"
#include "record/registers.h"
#include "record/sources/sleeper.h"

enum {
	SHORTEST_PAUSE_NS = 100 * 1000 * 1000,
	PAUSE_PER_LOOK = 100, /* a pause is so many times as long as the look before it */
};

struct seen_waiter {
	struct sleeper waiter;
	bool is_written;
};

DEFINE_MAP(waiters_by_tid, pid_t, struct seen_waiter);

struct sleep_watch {
	bool is_active;
	u32 event;		       /* its position among the events */
	pid_list processes, threads;   /* whom to watch */
	struct waiters_by_tid waiters; /* of the last look */
	u64 due_ns;
	bool was_forbidden;
};

static void sleep_watch__delete(void *state)
{
	struct sleep_watch *watch = state;

	vector__exit(&watch->processes);
	vector__exit(&watch->threads);
	waiters_by_tid__exit(&watch->waiters);
	free(watch);
}

/* /proc gives no other registers of a sleeping thread, and no call chain. */
static struct error *add_events(void *state, event_list *events,
				const struct record_settings *settings, struct notes *notes UNUSED)
{
	struct sleep_watch *watch = state;

	watch->is_active = !record_settings__is_system_wide(settings);
	if (!watch->is_active)
		return NULL;
	watch->event = event_list__add_synthesized(events, FUTEX_STATE_EVENT,
						   registers__sp_and_pc(), FUTEX_STATE_STACK_SIZE);
	return NULL;
}

/* Forgets the processes that have gone. */
static void list_threads(struct sleep_watch *watch, pid_list *tids)
{
	pid_list *processes = &watch->processes;

	vector__for_each(tid, &watch->threads)
		vector__push(tids, *tid);
	for (size_t i = processes->count; i--;) {
		size_t before = tids->count;

		procfs__add_threads(tids, processes->items[i]);
		if (tids->count == before)
			processes->items[i] = processes->items[--processes->count];
	}
}

static bool is_same_wait(const struct sleeper *a, const struct sleeper *b)
{
	return a->address == b->address && a->sleeps == b->sleeps;
}

enum look_kind {
	LOOK_FIRST, /* on attaching */
	LOOK_USUAL,
	LOOK_LAST, /* its samples show for how long the sleeps have lasted */
};

static void look(struct sleep_watch *watch, const struct source_context *context,
		 enum look_kind kind)
{
	GUARD(waiters_by_tid__exit) struct waiters_by_tid earlier = watch->waiters;
	u64 start_ns = clock__read(CLOCK_THREAD_CPUTIME_ID);
	AUTO_FREE pid_list tids = { 0 };
	AUTO_STRBUF stack = { 0 };

	watch->waiters = (struct waiters_by_tid){ 0 };
	list_threads(watch, &tids);
	vector__for_each(tid, &tids) {
		const struct seen_waiter *last = waiters_by_tid__find(&earlier, *tid);
		struct sleeper waiter;
		enum sleeper_search result = sleeper__find(&waiter, *tid);

		watch->was_forbidden |= result == SLEEPER_FORBIDDEN;
		if (result != SLEEPER_FOUND)
			continue;

		bool stays = last && is_same_wait(&last->waiter, &waiter);
		bool is_written = stays && last->is_written;

		if (!is_written && (stays || kind != LOOK_USUAL)) {
			is_written = sleeper__copy_stack(&waiter, &stack);
			if (is_written)
				sleeper__write(&waiter, &stack, context, watch->event);
		} else if (is_written &&
			   (kind == LOOK_LAST || memcmp(&last->waiter.state, &waiter.state,
							sizeof(waiter.state)) != 0)) {
			sleeper__write(&waiter, NULL, context, watch->event);
		}
		*waiters_by_tid__at(&watch->waiters, *tid) =
			(struct seen_waiter){ waiter, is_written };
	}

	u64 cost_ns = clock__read(CLOCK_THREAD_CPUTIME_ID) - start_ns;

	watch->due_ns =
		clock__read(SHARED_CLOCK) + MAX(cost_ns * PAUSE_PER_LOOK, (u64)SHORTEST_PAUSE_NS);
}

static void start(void *state, const struct source_context *context)
{
	struct sleep_watch *watch = state;

	if (!watch->is_active)
		return;

	bool inherits = record_settings__inherits(context->settings);
	bool attaches = record_settings__attaches(context->settings);

	vector__for_each(id, inherits && attaches ? context->processes : context->threads)
		vector__push(inherits ? &watch->processes : &watch->threads, *id);
	watch->due_ns = clock__read(SHARED_CLOCK) + SHORTEST_PAUSE_NS;
	if (attaches)
		look(watch, context, LOOK_FIRST);
	if (watch->was_forbidden)
		sleeper__warn_of_refusal(context->notes,
					 "waits that began earlier, as in a deadlock, are missing");
}

static void see_record(void *state, const struct record *record, const struct stamp *stamp UNUSED)
{
	struct sleep_watch *watch = state;
	struct task_record task;

	if (watch->is_active && record->type == PERF_RECORD_FORK &&
	    task_record__decode(&task, record) && task.pid != task.parent_pid &&
	    task.pid == task.tid)
		vector__push(&watch->processes, (pid_t)task.pid);
}

static u64 poll_threads(void *state, const struct source_context *context, bool is_last)
{
	struct sleep_watch *watch = state;

	if (watch->is_active && (is_last || clock__read(SHARED_CLOCK) >= watch->due_ns))
		look(watch, context, is_last ? LOOK_LAST : LOOK_USUAL);
	return UINT64_MAX;
}

struct record_source long_sleep_source(void)
{
	return (struct record_source){
		.state = xcalloc(1, sizeof(struct sleep_watch)),
		.add_events = add_events,
		.start = start,
		.see_record = see_record,
		.poll = poll_threads,
		.release = sleep_watch__delete,
	};
}
