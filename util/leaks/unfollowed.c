// SPDX-License-Identifier: GPL-2.0-only
#include "leaks/unfollowed.h"

void unfollowed_calls__exit(struct unfollowed_calls *calls)
{
	open_calls_by_object__exit(&calls->open);
}

void unfollowed_calls__get(struct unfollowed_calls *calls, struct object_key object)
{
	struct open_calls *open = open_calls_by_object__at(&calls->open, object);

	calls->gets++;
	open->count++;
	open->surplus++;
}

void unfollowed_calls__put(struct unfollowed_calls *calls, struct object_key object)
{
	struct open_calls *open = open_calls_by_object__at(&calls->open, object);

	calls->puts++;
	open->count++;
	if (open->surplus) {
		open->surplus--;
		return;
	}

	/* This gives back a reference that nobody was seen to take, so the object is unseen. */
	calls->on_unseen += open->count;
	open_calls_by_object__remove(&calls->open, object);
}

void unfollowed_calls__see_made(struct unfollowed_calls *calls, struct object_key object)
{
	open_calls_by_object__remove(&calls->open, object);
}

void unfollowed_calls__see_released(struct unfollowed_calls *calls, struct object_key object)
{
	open_calls_by_object__at(&calls->open, object)->was_followed = true;
}

void unfollowed_calls__see_freed(struct unfollowed_calls *calls, struct object_key object)
{
	const struct open_calls *open = open_calls_by_object__find(&calls->open, object);

	if (open && !open->was_followed)
		calls->on_unseen += open->count;
	open_calls_by_object__remove(&calls->open, object);
}

void unfollowed_calls__finish(struct unfollowed_calls *calls)
{
	map__for_each(open, &calls->open) {
		calls->on_unseen += open->value.count;
		calls->unseen_held += open->value.surplus > 0;
	}
}
