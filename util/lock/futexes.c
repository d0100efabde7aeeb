// SPDX-License-Identifier: GPL-2.0-only
#include "lock/futexes.h"

#include <errno.h>
#include <linux/futex.h>

enum {
	MUTEX_CONTENDED = 2,		   /* what the waiters of nearly every futex mutex expect */
	RUST_READERS_BLOCKED = 0x7fffffff, /* an RwLock is held for writing, and readers wait */

	LONGEST_RETRY_NS = 20000000, /* allows for a turn of the scheduler */

	/* The kernel's own results for a call that it means to restart. */
	FIRST_RESTART = 512,
	LAST_RESTART = 516,

	/* Offsets in the C library's types. */
	MUTEX_OWNER = 8,
	RWLOCK_PHASE = 8,
	RWLOCK_WRITERS = 12,
	RWLOCK_WRITER = 24,
	RWLOCK_LARGEST_FLAGS = 3,
};

enum futex_action {
	ACTION_NONE,
	ACTION_WAIT,
	ACTION_WAKE,
};

static const struct futex_operation {
	enum futex_action action;
	enum lock_type type; /* if the operation alone decides it */
} operations[] = {
	[FUTEX_WAIT] = { ACTION_WAIT, LOCK_UNKNOWN },
	[FUTEX_WAIT_BITSET] = { ACTION_WAIT, LOCK_UNKNOWN },
	[FUTEX_LOCK_PI] = { ACTION_WAIT, LOCK_USER_MUTEX },
	[FUTEX_LOCK_PI2] = { ACTION_WAIT, LOCK_USER_MUTEX },
	[FUTEX_WAIT_REQUEUE_PI] = { ACTION_WAIT, LOCK_CONDITION },
	[FUTEX_WAKE] = { ACTION_WAKE, LOCK_UNKNOWN },
	[FUTEX_WAKE_BITSET] = { ACTION_WAKE, LOCK_UNKNOWN },
	[FUTEX_WAKE_OP] = { ACTION_WAKE, LOCK_UNKNOWN },
	[FUTEX_REQUEUE] = { ACTION_WAKE, LOCK_UNKNOWN },
	[FUTEX_CMP_REQUEUE] = { ACTION_WAKE, LOCK_UNKNOWN },
	[FUTEX_UNLOCK_PI] = { ACTION_WAKE, LOCK_UNKNOWN },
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

static struct futex_operation operation_of(const struct lock_event *call)
{
	size_t command = call->operation & FUTEX_CMD_MASK;

	return command < ARRAY_SIZE(operations) ? operations[command]
						: (struct futex_operation){ 0 };
}

static bool is_thread(const struct futexes *futexes, u32 tid)
{
	return tid && tid != ID_UNKNOWN &&
	       machine__task_at(futexes->sites->machine, tid, UINT64_MAX)->tid == tid;
}

static enum lock_type classify(const struct futexes *futexes, const struct lock_event *call,
			       const struct lock_site *site)
{
	if (operation_of(call).type)
		return operation_of(call).type;

	/* A condition is waited for with a bit set. A plain wait in there is for the mutex. */
	if (site->layout == LAYOUT_GLIBC_CONDITION &&
	    (call->operation & FUTEX_CMD_MASK) == FUTEX_WAIT)
		return LOCK_USER_MUTEX;

	/* A join waits on a futex that is not private, for the other's tid to be cleared. */
	if (site->type == LOCK_FUTEX && !(call->operation & FUTEX_PRIVATE_FLAG) &&
	    call->value > MUTEX_CONTENDED && is_thread(futexes, call->value))
		return LOCK_JOIN;

	/* Readers wake nobody afterwards, so without symbols only this tells them from idlers. */
	if (site->type == LOCK_FUTEX && call->value == RUST_READERS_BLOCKED)
		return LOCK_USER_READ;
	return site->type;
}

/* Finds the start of a lock that has two futex words, and remembers both for its wakes. */
static u64 lock_address(struct futexes *futexes, struct lock_id word, u32 value,
			enum lock_type type, enum futex_layout layout)
{
	u64 pair = word.address & ~7ULL, start = pair;

	if (layout == LAYOUT_PLAIN || type == LOCK_USER_MUTEX) {
		lock_by_word__remove(&futexes->lock_by_word, word);
		return word.address;
	}
	if (layout == LAYOUT_RUST_RWLOCK)
		start = pair = word.address - (type == LOCK_USER_WRITE ? sizeof(u32) : 0);
	else if (layout == LAYOUT_GLIBC_RWLOCK && value <= RWLOCK_LARGEST_FLAGS)
		start = pair - RWLOCK_PHASE;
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
	if (thread->has_last)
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

/* Whoever gets a mutex after a wait wakes the next on release. With no wake, it never had it. */
static bool goes_on(const struct futex_thread *thread, const struct wait *next)
{
	const struct wait *last = &thread->last;

	return thread->has_last && last->lock.address == next->lock.address &&
	       last->lock.space == next->lock.space && last->stack == next->stack &&
	       (thread->was_interrupted || next->type == LOCK_USER_MUTEX);
}

static void begin_wait(struct futexes *futexes, struct futex_thread *thread, struct lock_id word,
		       u64 time, const struct lock_event *call)
{
	const struct lock_site *site = sites__of(futexes->sites, call->stack, true);
	enum lock_type type = classify(futexes, call, site);
	struct wait wait = {
		.lock = { lock_address(futexes, word, call->value, type, site->layout),
			  word.space },
		.stack = call->stack,
		.task = call->task,
		.actor = call->actor,
		.type = type,
		.since = time,
		.until = time,
	};

	if (goes_on(thread, &wait)) {
		wait = thread->last;
	} else {
		enter_last(futexes, thread);
		thread->holder_tid = 0;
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
		use->owner_task = event->task;
		use->owned_as = thread->last.type;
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
	if (use->owned_since && use->owner == call->actor) {
		use->wakes_by_owner++;
		if (use->owned_as == LOCK_USER_MUTEX)
			wait_totals__add_hold(futexes->totals,
					      (struct tally_key){ lock, .task = use->owner_task,
								  .type = use->owned_as },
					      use->owned_since, time);
	}
	use->owned_since = 0;
	use->was_woken = true;
}

/* Reads the holder's tid out of the C library's lock. In any other, it finds no thread's. */
static void read_state(struct futexes *futexes, struct futex_thread *thread,
		       const struct lock_event *state)
{
	const struct wait *wait = waits__find(&futexes->waits, thread->lock, state->actor);

	if (!wait || state->address != thread->word)
		return;

	u64 within = thread->word - thread->lock.address;
	bool is_rwlock = wait->type == LOCK_USER_READ || wait->type == LOCK_USER_WRITE;
	u32 tid = state->words[((is_rwlock ? RWLOCK_WRITER : MUTEX_OWNER) -
				MIN(within, is_rwlock ? RWLOCK_WRITERS : 0)) /
			       sizeof(u32)];

	thread->holder_tid = is_thread(futexes, tid) ? tid : 0;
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
	if (event->step == STEP_FUTEX_SEEN && thread->is_waiting)
		return;

	struct lock_id word = { event->address,
				machine__task(futexes->sites->machine, event->task)->space->id };
	enum futex_action action = operation_of(event).action;
	struct wait unreturned;

	if (thread->is_waiting &&
	    waits__take(&futexes->waits, thread->lock, event->actor, time, &unreturned))
		wait_totals__add(futexes->totals, &unreturned, WAIT_BROKEN);
	thread->is_waiting = false;

	if (action == ACTION_WAIT) {
		begin_wait(futexes, thread, word, time, event);
		return;
	}
	enter_last(futexes, thread);
	if (action == ACTION_WAKE)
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

	if (futexes->cut_stacks)
		notes__warn(futexes->sites->notes,
			    "the stacks of %" PRIu64
			    " futex wait%s are cut short inside a library, "
			    "which is then blamed; record with '--call-graph dwarf,32768'",
			    futexes->cut_stacks, plural(futexes->cut_stacks));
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
