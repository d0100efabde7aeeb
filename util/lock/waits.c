// SPDX-License-Identifier: GPL-2.0-only
#include "lock/waits.h"

void waits__exit(struct waits *waits)
{
	open_waits__exit(&waits->open);
	time_by_actor__exit(&waits->last_ended);
}

static void close_wait(struct waits *waits, const struct wait *wait, u64 time,
		       enum wait_outcome outcome)
{
	if (session__has_gap(waits->session, wait->since, time))
		outcome = WAIT_VOIDED;
	waits->outcomes[outcome]++;
	waits->close(waits->context, wait, time, outcome);
}

static u32 *bucket_of(struct waits *waits, struct wait_key key)
{
	return &waits->open_in_bucket[hash__mix(key.address, key.actor) % WAIT_BUCKETS];
}

static void begin(struct waits *waits, struct wait_key key, u64 time,
		  const struct lock_event *event)
{
	const struct wait *earlier = open_waits__find(&waits->open, key);

	if (earlier) {
		/* A mutex begins again each time that it turns from spinning to sleep, or back. */
		if (event->type == LOCK_MUTEX &&
		    !session__has_gap(waits->session, earlier->since, time))
			return;
		close_wait(waits, earlier, time, WAIT_BROKEN);
	} else {
		++*bucket_of(waits, key);
	}
	*open_waits__at(&waits->open, key) = (struct wait){ *event, time };
}

/* Returns whether there was such a wait. */
static bool end(struct waits *waits, struct wait_key key, u64 time, enum wait_outcome outcome)
{
	const struct wait *wait = open_waits__find(&waits->open, key);

	if (!wait)
		return false;
	close_wait(waits, wait, time, outcome);
	--*bucket_of(waits, key);
	return open_waits__remove(&waits->open, key);
}

/* For the events that come only after a wait, so that a missing start needs explaining. */
static void end_for_certain(struct waits *waits, struct wait_key key, u64 time,
			    enum wait_outcome outcome)
{
	u64 *last_ended = time_by_actor__at(&waits->last_ended, (u32)key.actor);

	if (!end(waits, key, time, outcome)) {
		if (session__has_gap(waits->session, *last_ended, time))
			waits->outcomes[WAIT_VOIDED]++;
		else
			waits->outcomes[*last_ended ? WAIT_BROKEN : WAIT_UNFINISHED]++;
	}
	*last_ended = time;
}

void waits__step(struct waits *waits, u64 time, const struct lock_event *event)
{
	struct wait_key key = { event->address, event->actor };

	switch (event->step) {
	case STEP_WAIT:
		begin(waits, key, time, event);
		break;
	case STEP_OBTAIN:
		end_for_certain(waits, key, time, WAIT_FINISHED);
		break;
	case STEP_GIVE_UP:
		end_for_certain(waits, key, time, WAIT_FAILED);
		break;
	default:
		if (unlikely(*bucket_of(waits, key)))
			end(waits, key, time,
			    event->step == STEP_ACQUIRED ? WAIT_FINISHED : WAIT_FAILED);
	}
}

void waits__conclude(struct waits *waits)
{
	map__for_each(entry, &waits->open)
		close_wait(waits, &entry->value, UINT64_MAX, WAIT_UNFINISHED);
	open_waits__exit(&waits->open);
}
