// SPDX-License-Identifier: GPL-2.0-only
#include "leaks/recorded.h"

#include "leaks/gobjects.h"
#include "leaks/holders.h"
#include "leaks/packed_stacks.h"

struct live_object {
	u32 record;
	const struct reference_event *constructor;
	const struct stack *made_at;
	u64 born; /* the time */
};

/* What became of the objects that one stack made. */
struct site_fates {
	bool has_released, has_vanished;
};

DEFINE_MAP(live_objects, struct object_key, struct live_object);
DEFINE_MAP(fates_by_site, const struct stack *, struct site_fates);

struct count_replay {
	struct recorded_objects *objects;
	struct live_objects live;
	VECTOR(u32) reusable;
	struct packed_stacks stacks;
	struct fates_by_site fates;
};

static void count_replay__exit(struct count_replay *replay)
{
	live_objects__exit(&replay->live);
	vector__exit(&replay->reusable);
	packed_stacks__exit(&replay->stacks);
	fates_by_site__exit(&replay->fates);
}

void recorded_objects__exit(struct recorded_objects *objects)
{
	tracer__exit(&objects->tracer);
	reference_calls__exit(&objects->calls);
	unfollowed_calls__exit(&objects->unfollowed);
}

static void forget(struct count_replay *replay, struct object_key key)
{
	const struct live_object *live = live_objects__find(&replay->live, key);

	if (!live)
		return;

	struct traced_object *object = &replay->objects->tracer.objects.items[live->record];

	object->is_released = true;
	history__exit(&object->history);
	vector__push(&replay->reusable, live->record);
	live_objects__remove(&replay->live, key);
}

static bool may_have_lost(const struct session *session, u64 from, u64 until)
{
	return (session->totals.lost && !session->gaps.count) || session->data->tail_is_lost ||
	       session__has_gap(session, from, until);
}

/* Whether @call only hands on what another constructor, or a deeper call of itself, has made. */
static bool hands_on(const struct reference_call *call, const struct live_object *live)
{
	if (call->event != live->constructor)
		return true;
	for (size_t i = 1; call->stack && live->made_at && i < live->made_at->depth; i++) {
		struct location caller = live->made_at->frames[i]->location;

		if (!memcmp(&caller, &call->stack->frames[0]->location, sizeof(caller)))
			return true;
	}
	return false;
}

static void add_object(struct count_replay *replay, const struct reference_call *call)
{
	struct recorded_objects *objects = replay->objects;
	struct tracer *tracer = &objects->tracer;
	const struct object_key key = { call->pid, call->object };
	const struct live_object *earlier = live_objects__find(&replay->live, key);
	struct traced_object object = {
		.start = (const void *)call
				 ->object, /* NOLINT(performance-no-int-to-ptr): only to print */
		.class = tracer__class(tracer, call->event->name),
		.count = 1,
	};

	if (earlier && !hands_on(call, earlier) &&
	    !may_have_lost(objects->input->session, earlier->born, call->time)) {
		objects->vanished++;
		fates_by_site__at(&replay->fates, earlier->made_at)->has_vanished = true;
	}
	forget(replay, key);
	unfollowed_calls__see_made(&objects->unfollowed, key);
	if (gobject__is_property(objects->input->session->machine, call->stack))
		return;
	object.birth = objects->made++;
	history__add(&object.history, OPERATION_INIT,
		     packed_stacks__id(&replay->stacks, call->stack, REFERENCE_NEW), 1, 1);
	if (!replay->reusable.count) {
		vector__push(&replay->reusable, (u32)tracer->objects.count);
		vector__push(&tracer->objects, (struct traced_object){ 0 });
	}

	u32 record = replay->reusable.items[--replay->reusable.count];

	tracer->objects.items[record] = object;
	*live_objects__at(&replay->live, key) =
		(struct live_object){ record, call->event, call->stack, call->time };
}

static void release_object(struct count_replay *replay, struct object_key key,
			   const struct live_object *live)
{
	fates_by_site__at(&replay->fates, live->made_at)->has_released = true;
	forget(replay, key);
}

static void add_operation(struct count_replay *replay, const struct reference_call *call,
			  const struct live_object *live)
{
	struct recorded_objects *objects = replay->objects;
	struct traced_object *object = &objects->tracer.objects.items[live->record];
	const struct object_key key = { call->pid, call->object };
	bool is_get = call->role == REFERENCE_GET;

	objects->gets += is_get;
	objects->puts += !is_get;
	object->count += is_get ? 1 : -1;
	history__add(&object->history, is_get ? OPERATION_GET : OPERATION_PUT,
		     packed_stacks__id(&replay->stacks, call->stack, call->role), 1, object->count);
	if (object->count)
		return;
	object_class__add_example(object->class, &object->history);
	release_object(replay, key, live);
	unfollowed_calls__see_released(&objects->unfollowed, key);
}

static void replay_call(void *context, const struct reference_call *call)
{
	struct count_replay *replay = context;
	struct unfollowed_calls *unfollowed = &replay->objects->unfollowed;
	const struct object_key key = { call->pid, call->object };
	const struct live_object *live = live_objects__find(&replay->live, key);

	if (call->role == REFERENCE_NEW)
		add_object(replay, call);
	else if (live && call->role == REFERENCE_FREE)
		release_object(replay, key, live);
	else if (live)
		add_operation(replay, call, live);
	else if (call->role == REFERENCE_FREE)
		unfollowed_calls__see_freed(unfollowed, key);
	else if (call->role == REFERENCE_GET)
		unfollowed_calls__get(unfollowed, key);
	else
		unfollowed_calls__put(unfollowed, key);
}

static bool may_be_released_unseen(const struct count_replay *replay,
				   const struct live_object *live)
{
	const struct site_fates *fates = fates_by_site__find(&replay->fates, live->made_at);

	if (!replay->objects->vanished && !recorded_objects__lack_puts(replay->objects))
		return false;
	return !fates || !fates->has_released || fates->has_vanished;
}

static void conclude(struct count_replay *replay)
{
	struct recorded_objects *objects = replay->objects;
	const struct machine *machine = objects->input->session->machine;

	unfollowed_calls__finish(&objects->unfollowed);
	map__for_each(live, &replay->live) {
		struct traced_object *object = &objects->tracer.objects.items[live->value.record];

		bool is_gobject = !strcmp(object->class->name, GOBJECT_CLASS);

		if (is_gobject &&
		    gobject__is_default(machine, live->value.made_at, object->count)) {
			object->is_released = true;
			objects->defaults++;
			continue;
		}
		object->is_part = is_gobject && gobject__is_part(machine, live->value.made_at);
		object->size = is_gobject ? GOBJECT_SIZE : replay->stacks.object_size;
		objects->is_still_running |=
			!process_set__find(&objects->calls.ended, (u32)live->key.pid);
		if (may_have_lost(objects->input->session, live->value.born, UINT64_MAX)) {
			object->is_released = true;
			objects->lost_track++;
		} else if (may_be_released_unseen(replay, &live->value)) {
			object->is_released = true;
			objects->doubtful++;
		}
	}
}

struct error *recorded_objects__read(struct recorded_objects *objects, struct analysis_input *input)
{
	GUARD(count_replay__exit)
	struct count_replay replay = { objects, .stacks = { input->session->machine,
							    .interned = &objects->tracer.stacks } };

	objects->input = input;
	objects->tracer.verbose_option = "-v option";
	TRY(reference_calls__read(&objects->calls, input, replay_call, &replay));
	conclude(&replay);
	return NULL;
}

struct leak_evidence recorded_objects__evidence(struct recorded_objects *objects,
						const char *suppressions)
{
	return (struct leak_evidence){ &objects->tracer,
				       { packed_stacks__locate, objects->input->session->machine },
				       leaks__infer_holders,
				       NULL,
				       suppressions };
}
