// SPDX-License-Identifier: GPL-2.0-only
#include "lock/futexes.h"

#include <errno.h>

enum {
	LONGEST_RETRY_NS = 20000000, /* allows for a turn of the scheduler */
	LONGEST_PREEMPTED_RETRY_NS = 5000000,
	LONGEST_MUTEX_RETRY_NS = 20000, /* of a mutex that is not known to wake after every wait */

	/* The kernel's own results for a call that it means to restart. */
	FIRST_RESTART = 512,
	LAST_RESTART = 516,
};

void futexes__exit(struct futexes *futexes)
{
	map__for_each(thread, &futexes->threads) {
		vector__exit(&thread->value.last.charges);
		vector__exit(&thread->value.timed_out.charges);
	}
	futex_threads__exit(&futexes->threads);
	futex_uses__exit(&futexes->uses);
	lock_by_word__exit(&futexes->lock_by_word);
	waits__exit(&futexes->waits);
}

static struct futex_call call_of(const struct lock_event *event)
{
	return (struct futex_call){ event->address, event->operation, event->value };
}

/* Finds the start of a lock that has two futex words, and remembers both for its wakes. */
static u64 lock_address(struct futexes *futexes, struct lock_id word, const struct futex_call *call,
			enum lock_type type, enum futex_layout layout)
{
	u64 start = futex_call__lock_address(call, type, layout);
	u64 pair = layout == LAYOUT_RUST_RWLOCK ? start : word.address & ~7ULL;

	if (layout == LAYOUT_PLAIN || (type == LOCK_USER_MUTEX && start == word.address)) {
		lock_by_word__remove(&futexes->lock_by_word, word);
		return word.address;
	}
	*lock_by_word__at(&futexes->lock_by_word, (struct lock_id){ pair, word.space }) = start;
	*lock_by_word__at(&futexes->lock_by_word,
			  (struct lock_id){ pair + sizeof(u32), word.space }) = start;
	return start;
}

static bool is_in_doubt(enum lock_type type)
{
	return type == LOCK_FUTEX || type == LOCK_USER_SEMAPHORE;
}

static void note_wait(struct futex_use *use, const struct lock_event *call)
{
	use->rounds += use->was_woken;
	use->same_value += use->was_woken && call->value == use->last_value;
	use->last_value = call->value;
	use->was_woken = false;
	use->is_unlike_mutex |= call->value != MUTEX_CONTENDED;
	if (use->owner == call->actor)
		use->owned_since = 0;
}

/* A condition variable's futex counts up, whereas a lock's comes back to the same value. */
static enum lock_type verdict(const struct futexes *futexes, struct lock_id lock,
			      enum lock_type type)
{
	const struct futex_use *use =
		is_in_doubt(type) ? futex_uses__find(&futexes->uses, lock) : NULL;

	if (!use)
		return type;

	bool is_released = use->wakes_by_owner && use->wakes_by_owner * 10 >= use->waits_ended;

	if (type == LOCK_USER_SEMAPHORE)
		return is_released ? type : LOCK_SIGNAL;
	if (!use->is_unlike_mutex && (is_released || !use->waits_ended))
		return LOCK_USER_MUTEX;
	return is_released && use->same_value * 2 > use->rounds ? type : LOCK_UNCLASSIFIED;
}

static void enter_last(struct futexes *futexes, struct futex_thread *thread)
{
	if (thread->has_last && !thread->has_slept)
		vector__exit(&thread->last.charges);
	else if (thread->has_last)
		wait_totals__add(futexes->totals, &thread->last, WAIT_FINISHED);
	thread->has_last = false;
}

static void enter_timed_out(struct futexes *futexes, struct futex_thread *thread)
{
	if (thread->has_timed_out)
		wait_totals__add(futexes->totals, &thread->timed_out, WAIT_FINISHED);
	thread->has_timed_out = false;
}

static bool is_retry(const struct futex_thread *thread, const struct wait *next)
{
	return thread->has_timed_out && next->stack == thread->timed_out.stack &&
	       next->since - thread->timed_out.until <= LONGEST_RETRY_NS;
}

/*
 * In glibc's mutex and its like, whoever gets the lock after a wait wakes the next on release. With
 * no wake, it never had the lock, and may just have been preempted before it tried again. Other
 * mutexes wake only if someone is queued, so there a second call belongs to the same wait only if
 * it comes at once.
 */
static bool goes_on(const struct futex_thread *thread, const struct wait *next, u32 value)
{
	const struct wait *last = &thread->last;
	bool is_retry =
		next->since - last->until <
		(value == MUTEX_CONTENDED ? LONGEST_PREEMPTED_RETRY_NS : LONGEST_MUTEX_RETRY_NS);

	return thread->has_last && last->lock.address == next->lock.address &&
	       last->lock.space == next->lock.space && last->stack == next->stack &&
	       (thread->was_interrupted || (next->type == LOCK_USER_MUTEX && is_retry));
}

static void begin_wait(struct futexes *futexes, struct futex_thread *thread, struct lock_id word,
		       u64 time, const struct lock_event *call)
{
	const struct lock_site *site = sites__of(futexes->sites, call->stack, true);
	const struct futex_call arguments = call_of(call);
	enum lock_type type =
		futex_call__type(&arguments, site->primitive, futexes->sites->namer->machine);
	struct wait wait = {
		.lock = { lock_address(futexes, word, &arguments, type, site->primitive.layout),
			  word.space },
		.stack = call->stack,
		.task = call->task,
		.actor = call->actor,
		.type = type,
		.since = time,
		.until = time,
	};

	if (goes_on(thread, &wait, call->value)) {
		wait = thread->last;
	} else {
		enter_last(futexes, thread);
		thread->holder_tid = 0;
		thread->has_slept = false;
	}
	if (is_retry(thread, &wait)) {
		wait = thread->timed_out;
		thread->timed_out = (struct wait){ 0 };
		thread->has_timed_out = false;
	}
	thread->is_waiting = true;
	thread->lock = wait.lock;
	thread->word = word.address;
	thread->has_last = thread->was_interrupted = false;
	thread->last = (struct wait){ 0 };
	if (!lock_type__is_idle(type)) {
		note_wait(futex_uses__at(&futexes->uses, wait.lock), call);
		futexes->cut_stacks += call->is_stack_cut && site->is_in_library;
	}
	waits__put(&futexes->waits, &wait, time);
}

static void end_wait(struct futexes *futexes, struct futex_thread *thread, u64 time,
		     const struct lock_event *event)
{
	int errnum = (int)-event->value;

	thread->is_waiting = false;
	thread->has_last =
		waits__take(&futexes->waits, thread->lock, event->actor, time, &thread->last);
	thread->has_slept |= errnum != EAGAIN;
	thread->was_interrupted =
		errnum == EINTR || (errnum >= FIRST_RESTART && errnum <= LAST_RESTART);

	struct futex_use *use = futex_uses__find(&futexes->uses, thread->lock);

	/* A lock that it timed out on is not its own, and its next wait is a new one. */
	if (errnum == ETIMEDOUT && thread->last.type == LOCK_GIL) {
		enter_timed_out(futexes, thread);
		thread->timed_out = thread->last;
		thread->has_timed_out = thread->has_last;
		thread->last = (struct wait){ 0 };
		thread->has_last = false;
	} else if (errnum == ETIMEDOUT) {
		enter_last(futexes, thread);
	} else if (use && !thread->was_interrupted) {
		waits__hand_over(&futexes->waits, thread->lock, event->actor, time);
		use->waits_ended++;
		use->owner = event->actor;
		use->owned_since = time;
	}
}

static void wake(struct futexes *futexes, struct futex_thread *thread, struct lock_id word,
		 u64 time, const struct lock_event *call)
{
	const u64 *start = lock_by_word__find(&futexes->lock_by_word, word);
	struct lock_id lock = { start ? *start : word.address, word.space };
	struct futex_use *use = futex_uses__find(&futexes->uses, lock);

	if (thread->timed_out.lock.address == lock.address)
		enter_timed_out(futexes, thread);
	waits__release(&futexes->waits, lock, call->actor,
		       (struct holder){ call->stack, call->task, BLAME_HOLDER }, time);
	if (!use)
		return;
	use->wakes_by_owner += use->owned_since && use->owner == call->actor;
	use->owned_since = 0;
	use->was_woken = true;
}

static void read_state(struct futexes *futexes, struct futex_thread *thread,
		       const struct lock_event *state)
{
	const struct wait *wait = waits__find(&futexes->waits, thread->lock, state->actor);

	if (wait && state->address == thread->word)
		thread->holder_tid = futex_state__owner(
			state->words, thread->word - thread->lock.address, wait->type,
			sites__of(futexes->sites, wait->stack, true)->primitive,
			futexes->sites->namer->machine);
}

void futexes__step(struct futexes *futexes, u64 time, const struct lock_event *event)
{
	struct futex_thread *thread = futex_threads__at(&futexes->threads, event->actor);

	if (event->step == STEP_FUTEX_STATE) {
		read_state(futexes, thread, event);
		return;
	}
	if (event->step == STEP_FUTEX_RETURN) {
		if (thread->is_waiting)
			end_wait(futexes, thread, time, event);
		return;
	}
	if (event->step == STEP_SEEN_ASLEEP && (thread->is_waiting || !event->address))
		return;

	struct lock_id word = {
		event->address,
		machine__task(futexes->sites->namer->machine, event->task)->space->id
	};
	const struct futex_call call = call_of(event);
	struct wait unreturned;

	if (thread->is_waiting &&
	    waits__take(&futexes->waits, thread->lock, event->actor, time, &unreturned))
		wait_totals__add(futexes->totals, &unreturned, WAIT_BROKEN);
	thread->is_waiting = false;

	if (futex_call__waits(&call)) {
		begin_wait(futexes, thread, word, time, event);
		return;
	}
	enter_last(futexes, thread);
	if (futex_call__wakes(&call))
		wake(futexes, thread, word, time, event);
}

/* A thread that is killed comes out of its wait as if to restart it. */
static void conclude_thread(struct futexes *futexes, u32 actor, struct futex_thread *thread,
			    u64 time)
{
	bool never_ended = thread->has_last && thread->was_interrupted;

	enter_timed_out(futexes, thread);
	if (thread->is_waiting)
		never_ended = thread->has_last =
			waits__take(&futexes->waits, thread->lock, actor, time, &thread->last);
	if (!never_ended ||
	    lock_type__is_idle(verdict(futexes, thread->last.lock, thread->last.type)))
		enter_last(futexes, thread);
	else if (wait_totals__add(futexes->totals, &thread->last, WAIT_UNFINISHED) ==
		 WAIT_UNFINISHED)
		vector__last(&futexes->totals->stuck)->holder_tid = thread->holder_tid;
}

void futexes__conclude(struct futexes *futexes, u64 time)
{
	struct wait_totals *totals = futexes->totals;

	map__for_each(thread, &futexes->threads)
		conclude_thread(futexes, thread->key, &thread->value, time);
	map__for_each(tally, &totals->tallies) {
		bool was_counted = !lock_type__is_idle(tally->key.type);

		tally->key.type = verdict(futexes, tally->key.lock, tally->key.type);
		if (was_counted && lock_type__is_idle(tally->key.type))
			totals->outcomes[WAIT_FINISHED] -= tally->value.waits.count;
	}
	vector__for_each(stuck, &totals->stuck)
		stuck->key.type = verdict(futexes, stuck->key.lock, stuck->key.type);
}
