// SPDX-License-Identifier: GPL-2.0-only
#include "lock/waits.h"

enum {
	/* A starved waiter sees endless holders. Beyond so many, one may get a second charge. */
	CHARGES_SEARCHED = 16,

	/* In a longer queue, holders differ by stack alone: pairs of threads are too many. */
	LONGEST_QUEUE_BY_THREAD = 1024,
};

void waits__exit(struct waits *waits)
{
	map__for_each(queue, &waits->queues) {
		vector__for_each(wait, &queue->value.waits)
			vector__exit(&wait->charges);
		vector__exit(&queue->value.waits);
	}
	lock_queues__exit(&waits->queues);
}

static void charge_until(struct wait *wait, struct holder holder, u64 time)
{
	struct charge *charges = wait->charges.items;
	size_t count = wait->charges.count;

	if (time <= wait->until)
		return;

	u64 ns = time - wait->until;

	wait->until = time;
	for (size_t i = count; i-- && count - i <= CHARGES_SEARCHED;) {
		if (!memcmp(&charges[i].holder, &holder, sizeof(holder))) {
			charges[i].ns += ns;
			return;
		}
	}
	vector__push(&wait->charges, (struct charge){ holder, ns });
}

static struct wait *wait_of(const struct lock_queue *queue, u32 actor)
{
	for (size_t i = 0; queue && i < queue->waits.count; i++) {
		if (queue->waits.items[i].actor == actor)
			return &queue->waits.items[i];
	}
	return NULL;
}

struct wait *waits__find(const struct waits *waits, struct lock_id lock, u32 actor)
{
	return wait_of(lock_queues__find(&waits->queues, lock), actor);
}

/* If nothing was released meanwhile, the holder is still the same, and may yet show itself. */
static void resume(struct wait *wait, u64 time)
{
	if (wait->saw_release)
		charge_until(wait, (struct holder){ .blame = BLAME_WAKING }, time);
	else if (wait->ends_unexplained)
		wait->until -= wait->charges.items[--wait->charges.count].ns;
	wait->saw_release = wait->ends_unexplained = wait->is_woken = false;
}

void waits__put(struct waits *waits, const struct wait *wait, u64 time)
{
	struct lock_queue *queue = lock_queues__at(&waits->queues, wait->lock);

	waits->in_bucket[lock_id__bucket(wait->lock)] += !queue->waits.count;
	if (queue->next_owner == wait->actor)
		queue->next_owner_since = 0;
	vector__push(&queue->waits, *wait);
	resume(vector__last(&queue->waits), time);
}

bool waits__take(struct waits *waits, struct lock_id lock, u32 actor, u64 time, struct wait *taken)
{
	struct lock_queue *queue = lock_queues__find(&waits->queues, lock);
	struct wait *wait = wait_of(queue, actor);

	if (!wait)
		return false;
	*taken = *wait;
	if (taken->saw_release) {
		charge_until(taken, (struct holder){ .blame = BLAME_WAKING }, time);
	} else if (time > taken->until) {
		vector__push(&taken->charges,
			     (struct charge){ { .blame = BLAME_UNKNOWN }, time - taken->until });
		taken->until = time;
		taken->ends_unexplained = true;
	}

	*wait = queue->waits.items[--queue->waits.count];
	if (!queue->waits.count) {
		vector__exit(&queue->waits);
		lock_queues__remove(&waits->queues, lock);
		waits->in_bucket[lock_id__bucket(lock)]--;
	}
	return true;
}

void waits__hand_over(struct waits *waits, struct lock_id lock, u32 actor, u64 time)
{
	struct lock_queue *queue = lock_queues__find(&waits->queues, lock);

	if (!queue)
		return;
	queue->next_owner = actor;
	queue->next_owner_since = time;
}

bool waits__take_any(struct waits *waits, u64 time, struct wait *taken)
{
	if (!map__count(&waits->queues))
		return false;

	const struct wait *wait = vector__last(&waits->queues.entries)->value.waits.items;

	return waits__take(waits, wait->lock, wait->actor, time, taken);
}

void waits__release(struct waits *waits, struct lock_id lock, u32 actor, struct holder holder,
		    u64 time)
{
	struct lock_queue *queue = lock_queues__find(&waits->queues, lock);

	if (!queue)
		return;
	if (queue->waits.count > LONGEST_QUEUE_BY_THREAD)
		holder.task = 0;
	vector__for_each(wait, &queue->waits) {
		if (lock_type__is_idle(wait->type))
			break;
		if (wait->is_woken)
			continue;
		if (wait->saw_release && queue->next_owner == actor)
			charge_until(wait, (struct holder){ .blame = BLAME_WAKING },
				     queue->next_owner_since);
		if (waits->listener && time > wait->until)
			waits->listener(waits->listener_context, wait, holder, time);
		charge_until(wait, holder, time);
		wait->saw_release = true;
	}
	queue->next_owner_since = 0;
}
