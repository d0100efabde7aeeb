// SPDX-License-Identifier: GPL-2.0-only
#include "execution/reader/queues.h"

enum {
	/*
	 * A wait that goes on may meet a holder again. Beyond so many, that gets a second charge.
	 */
	CHARGES_SEARCHED = 16,

	/*
	 * Beyond so many waiters or holders, holders differ by stack alone. Pairs would be too
	 * many.
	 */
	MOST_HOLDERS_BY_THREAD = 512,
};

static const struct holder while_waking = { .blame = BLAME_WAKING };

static void lock_queue__exit(struct lock_queue *queue)
{
	vector__exit(&queue->new_waiters);
	holder_ledger__exit(&queue->ledger);
}

void lock_queues__exit(struct lock_queues *queues)
{
	map__for_each(queue, &queues->queues)
		lock_queue__exit(&queue->value);
	map__for_each(open, &queues->waits) {
		vector__exit(&open->value.wait.charges);
		vector__exit(&open->value.ledger_copy);
	}
	queue_by_lock__exit(&queues->queues);
	wait_by_waiter__exit(&queues->waits);
}

/* Searches the last few of the first @earlier charges for the same holder. */
static void add_charge(struct wait *wait, struct charge charge, size_t earlier)
{
	struct charge *charges = wait->charges.items;

	wait->until += charge.ns;
	for (size_t i = earlier; i-- && earlier - i <= CHARGES_SEARCHED;) {
		if (!memcmp(&charges[i].holder, &charge.holder, sizeof(charge.holder))) {
			charges[i].ns += charge.ns;
			return;
		}
	}
	vector__push(&wait->charges, charge);
}

static void charge_until(struct wait *wait, struct holder holder, u64 time)
{
	if (time > wait->until)
		add_charge(wait, (struct charge){ holder, time - wait->until },
			   wait->charges.count);
}

struct open_wait *lock_queues__find(const struct lock_queues *queues, struct lock_id lock,
				    u32 actor)
{
	return wait_by_waiter__find(&queues->waits, (struct waiter_key){ lock, actor });
}

/* If nothing was released meanwhile, the holder is still the same, and may yet show itself. */
static void resume(struct open_wait *open, u64 time)
{
	struct wait *wait = &open->wait;

	if (open->saw_release)
		charge_until(wait, while_waking, time);
	else if (open->ends_unexplained)
		wait->until -= wait->charges.items[--wait->charges.count].ns;
	open->saw_release = open->ends_unexplained = false;
}

void lock_queues__put(struct lock_queues *queues, const struct open_wait *open, u64 time)
{
	struct lock_id lock = open->wait.key.lock;
	struct lock_queue *queue = queue_by_lock__at(&queues->queues, lock);
	struct open_wait *kept =
		wait_by_waiter__at(&queues->waits, (struct waiter_key){ lock, open->actor });

	queues->in_bucket[lock_id__bucket(lock)] += !queue->length++;
	queue->last_arrival = MAX(queue->last_arrival, open->wait.until);
	queue->is_spinlock = lock_type__spins_in_kernel(open->wait.key.type);
	if (queue->next_owner == open->actor)
		queue->next_owner_since = 0;
	*kept = *open;
	kept->standing = STANDING_NEW;
	kept->new_position = (u32)queue->new_waiters.count;
	vector__push(&queue->new_waiters, open->actor);
	resume(kept, time);
	queue->last_arrival = MAX(queue->last_arrival, kept->wait.until);
}

u64 lock_queues__charged_until(const struct lock_queues *queues, const struct open_wait *open)
{
	if (open->standing != STANDING_ON_LEDGER)
		return open->wait.until;
	return queue_by_lock__find(&queues->queues, open->wait.key.lock)->last_release;
}

static void enter_ledger(struct lock_queue *queue, struct open_wait *open)
{
	open->standing = STANDING_ON_LEDGER;
	open->saw_release = true;
	queue->on_ledger++;
	vector__reserve(&open->ledger_copy, map__count(&queue->ledger));
	map__for_each(entry, &queue->ledger)
		vector__push(&open->ledger_copy, entry->value);
}

static void leave_ledger(struct lock_queue *queue, struct open_wait *open)
{
	size_t earlier = open->wait.charges.count;

	for (size_t i = 0; i < map__count(&queue->ledger); i++) {
		const struct holder_ledger_entry *entry = &queue->ledger.entries.items[i];
		u64 ns = entry->value -
			 (i < open->ledger_copy.count ? open->ledger_copy.items[i] : 0);

		if (ns)
			add_charge(&open->wait, (struct charge){ entry->key, ns }, earlier);
	}
	vector__exit(&open->ledger_copy);
	if (!--queue->on_ledger)
		holder_ledger__exit(&queue->ledger);
}

static void stop_charging(struct lock_queues *queues, struct lock_queue *queue,
			  struct open_wait *open)
{
	if (open->standing == STANDING_ON_LEDGER) {
		leave_ledger(queue, open);
	} else if (open->standing == STANDING_NEW) {
		u32 last = queue->new_waiters.items[--queue->new_waiters.count];

		queue->new_waiters.items[open->new_position] = last;
		lock_queues__find(queues, open->wait.key.lock, last)->new_position =
			open->new_position;
	}
	open->standing = STANDING_WOKEN;
}

/*
 * A wake-up that overtook its sleep is told only when the sleep ends. What has been charged for the
 * time after it is then taken back.
 */
void lock_queues__wake(struct lock_queues *queues, struct open_wait *open, u64 time)
{
	struct wait *wait = &open->wait;

	stop_charging(queues, queue_by_lock__find(&queues->queues, wait->key.lock), open);
	while (wait->until > time && wait->charges.count) {
		struct charge *last = vector__last(&wait->charges);
		u64 excess = MIN(last->ns, wait->until - time);

		last->ns -= excess;
		wait->until -= excess;
		wait->charges.count -= !last->ns;
	}
}

bool lock_queues__take(struct lock_queues *queues, struct lock_id lock, u32 actor, u64 time,
		       struct open_wait *taken)
{
	struct open_wait *open = lock_queues__find(queues, lock, actor);

	if (!open)
		return false;

	struct lock_queue *queue = queue_by_lock__find(&queues->queues, lock);

	stop_charging(queues, queue, open);
	*taken = *open;
	wait_by_waiter__remove(&queues->waits, (struct waiter_key){ lock, actor });
	if (!--queue->length) {
		lock_queue__exit(queue);
		queue_by_lock__remove(&queues->queues, lock);
		queues->in_bucket[lock_id__bucket(lock)]--;
	}

	struct wait *wait = &taken->wait;

	if (taken->saw_release) {
		charge_until(wait, while_waking, time);
	} else if (time > wait->until) {
		add_charge(wait, (struct charge){ { .blame = BLAME_UNKNOWN }, time - wait->until },
			   0);
		taken->ends_unexplained = true;
	}
	return true;
}

bool lock_queues__take_any(struct lock_queues *queues, u64 time, struct open_wait *taken)
{
	if (!map__count(&queues->waits))
		return false;

	const struct waiter_key key = vector__last(&queues->waits.entries)->key;

	return lock_queues__take(queues, key.lock, (u32)key.actor, time, taken);
}

void lock_queues__hand_over(struct lock_queues *queues, struct lock_id lock, u32 actor, u64 time)
{
	struct lock_queue *queue = queue_by_lock__find(&queues->queues, lock);

	if (!queue)
		return;
	queue->next_owner = actor;
	queue->next_owner_since = time;
}

/* @acquired is when the holder got the lock, or 0 if that is unknown. */
static void charge_ledger(struct lock_queue *queue, struct hold *hold, u64 acquired)
{
	u64 since = MAX(queue->last_release, acquired);

	if (!queue->on_ledger || hold->until < since)
		return;
	if (since > queue->last_release)
		*holder_ledger__at(&queue->ledger, while_waking) += since - queue->last_release;
	*holder_ledger__at(&queue->ledger, hold->holder) += hold->until - since;
	hold->since = since;
	hold->waiting_ns = (hold->until - since) * queue->on_ledger;
}

/*
 * A thread that finds a lock of the kernel's taken proves that someone holds it. One that goes to
 * sleep in user space does not: the lock may be on its way to a waiter that has been woken.
 */
static void charge_new_waiter(struct open_wait *open, struct hold *hold, u64 acquired)
{
	struct wait *wait = &open->wait;

	if (lock_type__is_user(wait->key.type))
		charge_until(wait, while_waking, acquired);
	if (hold->until > wait->until) {
		hold->since = MIN(hold->since, wait->until);
		hold->waiting_ns += hold->until - wait->until;
	}
	charge_until(wait, hold->holder, hold->until);
}

void lock_queues__release(struct lock_queues *queues, struct lock_id lock, u32 actor,
			  struct holder holder, u64 time)
{
	struct lock_queue *queue = queue_by_lock__find(&queues->queues, lock);

	if (!queue || time < MAX(queue->last_release, queue->last_arrival))
		return;

	u64 acquired = queue->next_owner == actor ? MIN(queue->next_owner_since, time) : 0;
	struct hold hold = { lock, holder, time, time,
			     .is_certain = acquired && acquired >= queue->last_release };

	if (MAX((size_t)queue->length, map__count(&queue->ledger)) > MOST_HOLDERS_BY_THREAD)
		hold.holder.task = 0;
	charge_ledger(queue, &hold, acquired);
	vector__for_each(waiter, &queue->new_waiters) {
		struct open_wait *open = lock_queues__find(queues, lock, *waiter);

		charge_new_waiter(open, &hold, acquired);
		enter_ledger(queue, open);
	}
	queue->new_waiters.count = 0;
	queue->next_owner_since = 0;
	queue->last_release = time;
	hold.holder = holder;
	if (hold.waiting_ns && holder.blame == BLAME_HOLDER && !queue->is_spinlock)
		execution__emit_hold(queues->execution, &hold);
}

bool lock_queues__emit(struct lock_queues *queues, struct open_wait *taken,
		       enum wait_outcome outcome)
{
	if (!taken->is_left_out)
		return execution__emit_wait(queues->execution, &taken->wait, outcome);
	vector__exit(&taken->wait.charges);
	return false;
}
