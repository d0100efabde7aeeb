// SPDX-License-Identifier: GPL-2.0-only
#include "record/futex_watch.h"

#include "record/clock.h"

enum {
	SHORTEST_PAUSE_NS = 100 * 1000 * 1000,
	PAUSE_PER_LOOK = 100, /* a pause is so many times as long as the look before it */
};

void futex_watch__exit(struct futex_watch *watch)
{
	synthesizer__exit(&watch->samples);
	vector__exit(&watch->processes);
	vector__exit(&watch->threads);
	sighting_by_tid__exit(&watch->sightings);
}

/* Forgets the processes that have gone. */
static void list_threads(struct futex_watch *watch, pid_list *tids)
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

static void tell(struct futex_watch *watch, const struct futex_waiter *waiter,
		 const struct strbuf *stack)
{
	synthesizer__sample(&watch->samples, &(struct made_sample){
						     .id = watch->event_id,
						     .pid = (u32)waiter->pid,
						     .tid = (u32)waiter->tid,
						     .time = waiter->time,
						     .address = waiter->address,
						     .payload = &waiter->state,
						     .payload_size = sizeof(waiter->state),
						     .sp = waiter->sp,
						     .pc = waiter->pc,
						     .stack = stack,
					     });
}

static bool is_same_wait(const struct futex_waiter *a, const struct futex_waiter *b)
{
	return a->address == b->address && a->sleeps == b->sleeps;
}

static void look(struct futex_watch *watch, bool tells_all)
{
	GUARD(sighting_by_tid__exit) struct sighting_by_tid earlier = watch->sightings;
	u64 start_ns = clock__read(CLOCK_THREAD_CPUTIME_ID);
	AUTO_FREE pid_list tids = { 0 };
	AUTO_STRBUF stack = { 0 };

	watch->sightings = (struct sighting_by_tid){ 0 };
	list_threads(watch, &tids);
	vector__for_each(tid, &tids) {
		const struct sighting *last = sighting_by_tid__find(&earlier, *tid);
		struct futex_waiter waiter;
		enum waiter_search result =
			futex_waiter__find(&waiter, *tid, tells_all ? &stack : NULL);

		watch->was_forbidden |= result == WAITER_FORBIDDEN;
		if (result != WAITER_FOUND)
			continue;

		bool stays = last && is_same_wait(&last->waiter, &waiter);
		bool is_known = stays && last->is_told &&
				!memcmp(&last->waiter.state, &waiter.state, sizeof(waiter.state));

		if ((stays || tells_all) && !is_known)
			tell(watch, &waiter, tells_all ? &stack : NULL);
		*sighting_by_tid__at(&watch->sightings, *tid) =
			(struct sighting){ waiter, .is_told = stays || tells_all };
	}

	u64 cost_ns = clock__read(CLOCK_THREAD_CPUTIME_ID) - start_ns;

	watch->due_ns =
		clock__read(SHARED_CLOCK) + MAX(cost_ns * PAUSE_PER_LOOK, (u64)SHORTEST_PAUSE_NS);
}

void futex_watch__look(struct futex_watch *watch)
{
	look(watch, false);
}

void futex_watch__start(struct futex_watch *watch)
{
	watch->due_ns = watch->due_ns ?: clock__read(SHARED_CLOCK) + SHORTEST_PAUSE_NS;
}

bool futex_watch__is_due(const struct futex_watch *watch)
{
	return clock__read(SHARED_CLOCK) >= watch->due_ns;
}

void futex_watch__catch_up(struct futex_watch *watch, struct notes *notes)
{
	look(watch, true);
	if (watch->was_forbidden)
		notes__warn(notes,
			    "/proc/PID/syscall can't be read, so waits that began earlier, as in a "
			    "deadlock, are missing; use sudo, or run "
			    "'sudo sysctl kernel.yama.ptrace_scope=0'");
}
