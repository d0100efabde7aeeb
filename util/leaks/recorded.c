// SPDX-License-Identifier: GPL-2.0-only
#include "leaks/recorded.h"

#include <dwarf.h>
#include <fnmatch.h>

#include "symbol/dwarf/data_type.h"

/* A word of a stack has an address, then the id of its dso, and at the top whether a probe stood
 * there. */
enum {
	ADDRESS_BITS = 47,
	GOBJECT_SIZE = 24,
	MOST_REFERENCES_OF_DEFAULT = 2, /* with more, its users probably leak it */
};

#define ENTRY_BIT (1ULL << 63)

/* GLib makes the descriptions of properties as it makes objects, but they are not GObjects. */
static const char *const property_makers[] = { "g_param_spec_internal*", NULL };

static const char *const instance_makers[] = { "g_type_create_instance", NULL };

/* What these make, they keep until the program ends. */
static const char *const default_makers[] = { "*_get_default", "g_vfs_get_local", "g_once_impl",
					      "g_type_class_ref", NULL };

struct live_object {
	u32 record;
	const struct reference_event *constructor;
	const struct stack *made_at;
	u64 born; /* the time */
};

struct stack_key {
	const struct stack *stack;
	u64 role;
};

/* What became of the objects that one stack made. */
struct site_fates {
	bool has_released, has_vanished;
};

DEFINE_MAP(live_objects, struct object_key, struct live_object);
DEFINE_MAP(id_by_stack, struct stack_key, u32);
DEFINE_MAP(fates_by_site, const struct stack *, struct site_fates);

struct replay {
	struct recorded_objects *objects;
	struct live_objects live;
	VECTOR(u32) reusable;
	struct id_by_stack stacks;
	struct fates_by_site fates;
	size_t object_size;
};

static void replay__exit(struct replay *replay)
{
	live_objects__exit(&replay->live);
	vector__exit(&replay->reusable);
	id_by_stack__exit(&replay->stacks);
	fates_by_site__exit(&replay->fates);
}

void recorded_objects__exit(struct recorded_objects *objects)
{
	tracer__exit(&objects->tracer);
	reference_calls__exit(&objects->calls);
	unfollowed_calls__exit(&objects->unfollowed);
}

static struct located_code locate(void *context, u64 word)
{
	const struct machine *machine =
		((struct recorded_objects *)context)->input->session->machine;

	return (struct located_code){
		dso__binary(machine__dso(machine, (u32)((word & ~ENTRY_BIT) >> ADDRESS_BITS))),
		word & ((1ULL << ADDRESS_BITS) - 1),
		word & ENTRY_BIT,
	};
}

/* The size of the struct that a put takes, by which the functions that return one are known. */
static size_t size_of_argument(struct located_code entry)
{
	Dwarf_Die function = code_scope__entry(
		debug_info__function_at(binary__debug_info(entry.binary), entry.address));
	Dwarf_Die child, type;

	for (int end = function.addr ? dwarf_child(&function, &child) : 1; !end;
	     end = dwarf_siblingof(&child, &child)) {
		if (dwarf_tag(&child) == DW_TAG_formal_parameter)
			return data_type__of(&child, &type) && data_type__peel(&type, &type) &&
					       data_type__of(&type, &type)
				       ? data_type__size(&type)
				       : 0;
	}
	return 0;
}

/* Every word is made to look like a return address, which is one past the place that it stands for.
 */
static u32 intern_stack(struct replay *replay, const struct stack *stack, enum reference_role role)
{
	struct recorded_objects *objects = replay->objects;
	uintptr_t words[DEEPEST_TRACED_STACK + 1] = { 0 };
	size_t depth = stack ? MIN(stack->depth, DEEPEST_TRACED_STACK) : 0;

	for (size_t i = 0; i < depth; i++) {
		struct location location = stack->frames[i]->location;
		struct dso *dso =
			machine__dso(objects->input->session->machine, (u32)location.dso_id);
		bool is_packable = location.dso_id < ENTRY_BIT >> ADDRESS_BITS;
		u64 address = dso__address(dso, location.offset) & ((1ULL << ADDRESS_BITS) - 1);

		words[i] = (is_packable ? location.dso_id << ADDRESS_BITS : 0) | MAX(address, 1);
	}
	if (role != REFERENCE_NEW && !replay->object_size)
		replay->object_size = size_of_argument(locate(objects, words[0]));
	if (role != REFERENCE_NEW)
		words[0] = (words[0] | ENTRY_BIT) + 1;

	/* A stack also tells the kind of its operation, so a constructor's can't be empty. */
	words[0] = words[0] ?: 1;
	return interner__add(&objects->tracer.stacks, words, MAX(depth, 1) * sizeof(*words))->id;
}

static u32 stack_id(struct replay *replay, const struct stack *stack, enum reference_role role)
{
	bool is_new;
	u32 *id = id_by_stack__claim(&replay->stacks, (struct stack_key){ stack, role }, &is_new);

	if (is_new)
		*id = intern_stack(replay, stack, role);
	return *id;
}

static void forget(struct replay *replay, struct object_key key)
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

/* Whether one of the first @depth frames is in a library's function that matches a pattern. */
static bool is_made_by(const struct recorded_objects *objects, const struct stack *stack,
		       size_t depth, const char *const *patterns)
{
	for (size_t i = 0; stack && i < MIN(depth, stack->depth); i++) {
		struct location code = stack->frames[i]->location;
		struct dso *dso = machine__dso(objects->input->session->machine, (u32)code.dso_id);
		const struct symbol *function =
			dso__function_at(dso, dso__address(dso, code.offset) - 1);

		for (size_t j = 0; function && strstr(dso->name, ".so") && patterns[j]; j++) {
			if (!fnmatch(patterns[j], function->raw_name, 0))
				return true;
		}
	}
	return false;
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

static void add_object(struct replay *replay, const struct reference_call *call)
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
	if (is_made_by(objects, call->stack, 1, property_makers))
		return;
	object.birth = objects->made++;
	history__add(&object.history, OPERATION_INIT, stack_id(replay, call->stack, REFERENCE_NEW),
		     1, 1);
	if (!replay->reusable.count) {
		vector__push(&replay->reusable, (u32)tracer->objects.count);
		vector__push(&tracer->objects, (struct traced_object){ 0 });
	}

	u32 record = replay->reusable.items[--replay->reusable.count];

	tracer->objects.items[record] = object;
	*live_objects__at(&replay->live, key) =
		(struct live_object){ record, call->event, call->stack, call->time };
}

static void release_object(struct replay *replay, struct object_key key,
			   const struct live_object *live)
{
	fates_by_site__at(&replay->fates, live->made_at)->has_released = true;
	forget(replay, key);
}

static void add_operation(struct replay *replay, const struct reference_call *call,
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
		     stack_id(replay, call->stack, call->role), 1, object->count);
	if (object->count)
		return;
	object_class__add_example(object->class, &object->history);
	release_object(replay, key, live);
	unfollowed_calls__see_released(&objects->unfollowed, key);
}

static void replay_call(void *context, const struct reference_call *call)
{
	struct replay *replay = context;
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

static bool may_be_released_unseen(const struct replay *replay, const struct live_object *live)
{
	const struct site_fates *fates = fates_by_site__find(&replay->fates, live->made_at);

	if (!replay->objects->vanished && !recorded_objects__lack_puts(replay->objects))
		return false;
	return !fates || !fates->has_released || fates->has_vanished;
}

static void conclude(struct replay *replay)
{
	struct recorded_objects *objects = replay->objects;

	unfollowed_calls__finish(&objects->unfollowed);
	map__for_each(live, &replay->live) {
		struct traced_object *object = &objects->tracer.objects.items[live->value.record];

		bool is_gobject = !strcmp(object->class->name, GOBJECT_CLASS);

		if (is_gobject && object->count <= MOST_REFERENCES_OF_DEFAULT &&
		    is_made_by(objects, live->value.made_at, SIZE_MAX, default_makers)) {
			object->is_released = true;
			objects->defaults++;
			continue;
		}
		object->is_part = is_gobject && is_made_by(objects, live->value.made_at, SIZE_MAX,
							   instance_makers);
		object->size = is_gobject ? GOBJECT_SIZE : replay->object_size;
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
	GUARD(replay__exit) struct replay replay = { .objects = objects };

	objects->input = input;
	objects->tracer.verbose_option = "-v option";
	TRY(reference_calls__read(&objects->calls, input, replay_call, &replay));
	conclude(&replay);
	return NULL;
}

static int compare_births(const void *left, const void *right)
{
	const struct leak *a = left, *b = right;

	return COMPARE(a->object->birth, b->object->birth);
}

static bool seems_held(const struct leak *leak)
{
	return leak->is_put_by_holders || (leak->object->is_part && leak->object->count == 1);
}

/* Which root holds a consequence is not known. The one that was made nearest in time is taken. */
static void infer_holders(struct leak *leaks, size_t count, const void *context UNUSED)
{
	AUTO_VECTOR(const struct leak *) roots = { 0 };

	qsort(leaks, count, sizeof(*leaks), compare_births);
	for (size_t i = 0; i < count; i++) {
		if (!seems_held(&leaks[i]))
			vector__push(&roots, &leaks[i]);
	}
	for (size_t i = 0, nearest = 0; roots.count && i < count; i++) {
		u64 birth = leaks[i].object->birth;

		while (nearest + 1 < roots.count &&
		       roots.items[nearest]->object->birth +
				       roots.items[nearest + 1]->object->birth <
			       2 * birth)
			nearest++;
		if (seems_held(&leaks[i]))
			leaks[i].holder = leaks[i].root = roots.items[nearest];
	}
}

struct leak_evidence recorded_objects__evidence(struct recorded_objects *objects,
						const char *suppressions)
{
	return (struct leak_evidence){
		&objects->tracer, { locate, objects }, infer_holders, NULL, suppressions
	};
}
