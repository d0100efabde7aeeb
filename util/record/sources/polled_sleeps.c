// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/polled_sleeps.h"

#include "data/futex_call.h"
#include "data/side_band.h"
#include "record/clock.h"
#include "record/sources/sleeper.h"
#include "record/sources/spare_stacks.h"

enum {
	SHORTEST_PAUSE_NS = 900000,
	PAUSE_PER_LOOK = 40, /* a pause is so many times as long as the look before it */
	MOST_THREADS_PER_LOOK = 8,
	MOST_LOCKS_PER_LOOK = 8,
	MOST_CHECKS_PER_LOOK = 8,

	/* After a sleep that is longer than this, the wait for a CPU matters little. */
	LONGEST_CHECKED_SLEEP_NS = 50000000,
};

struct polled_thread {
	pid_t pid;
	u64 switch_time; /* of its latest switch; the rings come in no order */
	bool is_asleep;
	bool is_refused;       /* /proc would not show it at the last look */
	bool is_due;	       /* it has gone to sleep since it was last looked at */
	struct sleeper waiter; /* its address is 0 unless it sleeps on a lock that has an owner */
};

DEFINE_MAP(polled_threads, pid_t, struct polled_thread);

struct sleep_poller {
	u32 event; /* the position of FUTEX_STATE_EVENT */
	struct polled_threads threads;
	size_t next; /* the thread that the next look starts at, so that each has its turn */
	struct strbuf stack;
	struct spare_stacks spares;
	u64 due_ns;
	bool was_forbidden;
};

static void sleep_poller__delete(void *state)
{
	struct sleep_poller *poller = state;

	polled_threads__exit(&poller->threads);
	strbuf__exit(&poller->stack);
	spare_stacks__release(&poller->spares);
	free(poller);
}

static struct error *add_events(void *state, event_list *events,
				const struct record_settings *settings UNUSED,
				struct notes *notes UNUSED)
{
	vector__for_each(event, events) {
		if (!strcmp(event->name, FUTEX_STATE_EVENT))
			((struct sleep_poller *)state)->event = (u32)(event - events->items);
	}
	event_list__add_dummy(events, POLLED_SLEEPS_EVENT);
	vector__last(events)->is_synthesized = true;
	return NULL;
}

static void see_record(void *state, const struct record *record, const struct stamp *stamp)
{
	struct sleep_poller *poller = state;
	struct task_record task;

	if (record->type == PERF_RECORD_EXIT && task_record__decode(&task, record))
		polled_threads__remove(&poller->threads, (pid_t)task.tid);
	if (record->type != PERF_RECORD_SWITCH)
		return;

	struct polled_thread *thread = polled_threads__at(&poller->threads, (pid_t)stamp->tid);
	bool sleeps = record->misc & PERF_RECORD_MISC_SWITCH_OUT &&
		      !(record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);

	/* One that sleeps briefly but often may be asleep again by the time of the look. */
	thread->is_due |= sleeps;
	thread->pid = (pid_t)stamp->pid;
	if (stamp->time < thread->switch_time)
		return;
	thread->switch_time = stamp->time;
	thread->is_asleep = sleeps;
	if (stamp->time > thread->waiter.time)
		thread->waiter.address = 0;
}

static bool may_have_owner(const struct futex_state *state)
{
	bool has_thread = false;

	for (size_t i = 0; i < FUTEX_STATE_WORDS; i++)
		has_thread |= state->words[i] > MUTEX_CONTENDED;
	return has_thread || state->value == MUTEX_CONTENDED;
}

/* Writes a sample that has nothing but @operation, such as FUTEX_STATE_WOKEN. */
static void write_notice(const struct sleep_poller *poller,
			 const struct polled_threads_entry *entry,
			 const struct source_context *context, u32 operation)
{
	const struct sleeper notice = { entry->value.pid, entry->key, clock__read(SHARED_CLOCK),
					.state.operation = operation };

	sleeper__write(&notice, NULL, context, poller->event);
}

static void note_awake(const struct sleep_poller *poller, struct polled_threads_entry *entry,
		       const struct source_context *context)
{
	if (entry->value.is_asleep)
		write_notice(poller, entry, context, FUTEX_STATE_WOKEN);
	entry->value.is_asleep = false;
}

static void sample_thread(struct sleep_poller *poller, struct polled_threads_entry *entry,
			  const struct source_context *context)
{
	struct polled_thread *thread = &entry->value;
	struct sleeper waiter;
	enum sleeper_search result =
		sleeper__sample(&waiter, thread->pid, entry->key, &poller->stack);

	thread->is_due = false;
	if (result == SLEEPER_FORBIDDEN && !poller->was_forbidden)
		sleeper__warn_of_refusal(context->notes, "some threads' waits have no stacks");
	poller->was_forbidden |= result == SLEEPER_FORBIDDEN;
	if (result == SLEEPER_FORBIDDEN && !thread->is_refused)
		write_notice(poller, entry, context, FUTEX_STATE_REFUSED);
	thread->is_refused = result == SLEEPER_FORBIDDEN;
	if (result == SLEEPER_AWAKE)
		note_awake(poller, entry, context);
	if (result == SLEEPER_MOVED_ON && waiter.changes_mappings)
		spare_stacks__supply(&poller->spares, &waiter, &poller->stack);
	else if (result != SLEEPER_FOUND)
		return;
	else if (waiter.changes_mappings)
		spare_stacks__keep(&poller->spares, &waiter, &poller->stack);
	sleeper__write(&waiter, &poller->stack, context, poller->event);
	if (may_have_owner(&waiter.state))
		thread->waiter = waiter;
}

static bool is_among(const struct sleeper *const *waiters, size_t count,
		     const struct sleeper *waiter)
{
	for (size_t i = 0; i < count; i++) {
		if (waiters[i]->address == waiter->address && waiters[i]->pid == waiter->pid)
			return true;
	}
	return false;
}

static void look(struct sleep_poller *poller, const struct source_context *context, u64 now)
{
	size_t checked = 0;
	size_t count = map__count(&poller->threads), first = poller->next, sampled = 0, locks = 0;
	const struct sleeper *followed[MOST_LOCKS_PER_LOOK];

	for (size_t i = 0; i < count; i++) {
		struct polled_threads_entry *entry =
			&poller->threads.entries.items[(first + i) % count];
		struct sleeper *waiter = &entry->value.waiter;

		if (entry->value.is_due && sampled < MOST_THREADS_PER_LOOK) {
			sample_thread(poller, entry, context);
			sampled++;
			poller->next = first + i + 1;
		} else if (entry->value.is_asleep && !poller->was_forbidden &&
			   now - entry->value.switch_time < LONGEST_CHECKED_SLEEP_NS &&
			   checked++ < MOST_CHECKS_PER_LOOK && sleeper__is_awake(entry->key)) {
			note_awake(poller, entry, context);
		} else if (entry->value.is_asleep && waiter->address &&
			   locks < MOST_LOCKS_PER_LOOK && !is_among(followed, locks, waiter)) {
			followed[locks++] = waiter;
			if (sleeper__update_state(waiter))
				sleeper__write(waiter, NULL, context, poller->event);
		}
	}
}

static u64 poll_threads(void *state, const struct source_context *context, bool is_last UNUSED)
{
	struct sleep_poller *poller = state;
	u64 now = clock__read(SHARED_CLOCK);

	if (now >= poller->due_ns) {
		u64 start_ns = clock__read(CLOCK_THREAD_CPUTIME_ID);

		look(poller, context, now);

		u64 cost_ns = clock__read(CLOCK_THREAD_CPUTIME_ID) - start_ns;

		poller->due_ns = now + MAX(cost_ns * PAUSE_PER_LOOK, (u64)SHORTEST_PAUSE_NS);
	}
	return poller->due_ns - now;
}

struct record_source polled_sleep_source(void)
{
	return (struct record_source){
		.state = xcalloc(1, sizeof(struct sleep_poller)),
		.add_events = add_events,
		.see_record = see_record,
		.poll = poll_threads,
		.release = sleep_poller__delete,
	};
}
