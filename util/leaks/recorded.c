// SPDX-License-Identifier: GPL-2.0-only
#include "leaks/recorded.h"

#include <dwarf.h>
#include <fnmatch.h>

#include "base/str.h"
#include "session/scan.h"
#include "stack/walker.h"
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

struct recorded_call {
	const struct stack *stack;
	u64 object;
	u32 pid, event;
};

struct object_key {
	u64 pid, address;
};

struct live_object {
	u32 record;
	const struct stack *made_at;
	u64 born; /* the time */
};

struct stack_key {
	const struct stack *stack;
	u64 role;
};

DEFINE_MAP(live_objects, struct object_key, struct live_object);
DEFINE_MAP(id_by_stack, struct stack_key, u32);
DEFINE_MAP(process_set, u32, bool);

struct replay {
	struct recorded_objects *objects;
	struct live_objects live;
	VECTOR(u32) reusable;
	struct id_by_stack stacks;
	struct process_set ended;
	size_t object_size;
};

struct replay_worker {
	const struct recorded_objects *objects;
	struct stack_walker *walker;
	struct process_set ended;
};

static void replay__exit(struct replay *replay)
{
	live_objects__exit(&replay->live);
	vector__exit(&replay->reusable);
	id_by_stack__exit(&replay->stacks);
	process_set__exit(&replay->ended);
}

void recorded_objects__exit(struct recorded_objects *objects)
{
	tracer__exit(&objects->tracer);
	free(objects->events);
}

static void read_event_name(struct reference_event *event, const char *name)
{
	const char *probe =
		str__starts_with(name, REFERENCE_GROUP_PREFIX) ? strchr(name, ':') : NULL;

	for (enum reference_role role = 0; probe && role < REFERENCE_ROLES; role++) {
		const char *role_name = reference_role__name(role);
		const char *number = strchr(probe, '_'),
			   *label = number ? strchr(number + 1, '_') : NULL;

		if (label && str__starts_with(probe + 1, role_name))
			*event = (struct reference_event){ true, role, label + 1,
							   .is_inlined = number[-1] ==
									 REFERENCE_INLINED_MARK };
	}
}

static struct error *find_events(struct recorded_objects *objects)
{
	const struct perf_data *data = objects->input->session->data;
	bool has_any = false;

	objects->events = xcalloc(data->evlist.evsels.count, sizeof(*objects->events));
	vector__for_each(evsel, &data->evlist.evsels) {
		struct reference_event *event = &objects->events[(*evsel)->index];

		read_event_name(event, (*evsel)->name);
		if (event->is_probe)
			TRY(tracepoint__integer_field(data, *evsel, REFERENCE_OBJECT_FIELD,
						      &event->object));
		has_any |= event->is_probe;
	}
	return has_any ? NULL
		       : error__new(
				 "%s: has no calls that count references; record with 'perfline refcnt record'",
				 data->path);
}

static bool wants_event(void *context, const struct evsel *evsel)
{
	return ((struct replay *)context)->objects->events[evsel->index].is_probe;
}

static void start_worker(void *context, void *state, struct scan_thread *thread)
{
	struct replay_worker *worker = state;

	worker->objects = ((struct replay *)context)->objects;
	worker->walker = stack_walker__new(&thread->resolver, &worker->objects->input->stacks);
}

static void finish_worker(void *context, void *state)
{
	struct replay_worker *worker = state;

	map__for_each(process, &worker->ended)
		process_set__at(&((struct replay *)context)->ended, process->key);
	process_set__exit(&worker->ended);
	stack_walker__delete(worker->walker);
}

static void visit_sample(void *state, const struct sample *sample, struct scan_thread *thread)
{
	struct replay_worker *worker = state;
	u32 event = (u32)sample->stamp.evsel->index;
	const struct task *task = resolver__task(&thread->resolver, &sample->stamp);
	const struct recorded_call call = {
		stack_walker__keep(worker->walker,
				   stack_walker__walk(worker->walker, task, sample, STACK_USER_PART,
						      DEEPEST_TRACED_STACK)),
		tracepoint_field__integer(&worker->objects->events[event].object, sample),
		sample->stamp.pid,
		event,
	};

	if (call.object)
		memcpy(scan_thread__queue(thread, sample->stamp.time, sizeof(call)), &call,
		       sizeof(call));
}

/* Such a record starts with the ids of the process, of its parent and of the thread. */
static void visit_exit(void *state, const struct record *record, const struct stamp *stamp UNUSED,
		       struct scan_thread *thread UNUSED)
{
	struct cursor body = record__body(record);
	u32 pid = cursor__u32(&body);

	cursor__u32(&body);
	if (cursor__u32(&body) == pid)
		process_set__at(&((struct replay_worker *)state)->ended, pid);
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

static void add_object(struct replay *replay, const struct recorded_call *call, u64 time)
{
	struct recorded_objects *objects = replay->objects;
	struct tracer *tracer = &objects->tracer;
	const struct object_key key = { call->pid, call->object };
	struct traced_object object = {
		.start = (const void *)call
				 ->object, /* NOLINT(performance-no-int-to-ptr): only to print */
		.class = tracer__class(tracer, objects->events[call->event].name),
		.count = 1,
	};

	forget(replay, key);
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
	*live_objects__at(&replay->live, key) = (struct live_object){ record, call->stack, time };
}

static void add_operation(struct replay *replay, const struct recorded_call *call,
			  enum reference_role role)
{
	const struct object_key key = { call->pid, call->object };
	const struct live_object *live = live_objects__find(&replay->live, key);

	replay->objects->operations++;
	replay->objects->older_operations += !live;
	if (!live)
		return;

	struct traced_object *object = &replay->objects->tracer.objects.items[live->record];

	object->count += role == REFERENCE_GET ? 1 : -1;
	history__add(&object->history, role == REFERENCE_GET ? OPERATION_GET : OPERATION_PUT,
		     stack_id(replay, call->stack, role), 1, object->count);
	if (object->count)
		return;
	object_class__add_example(object->class, &object->history);
	forget(replay, key);
}

static struct error *consume(void *context, u64 time, const void *item, size_t size UNUSED)
{
	struct replay *replay = context;
	const struct recorded_call *call = item;
	enum reference_role role = replay->objects->events[call->event].role;

	if (role == REFERENCE_NEW)
		add_object(replay, call, time);
	else if (role == REFERENCE_FREE)
		forget(replay, (struct object_key){ call->pid, call->object });
	else
		add_operation(replay, call, role);
	return NULL;
}

static struct error *conclude(void *context)
{
	struct replay *replay = context;
	struct recorded_objects *objects = replay->objects;
	const struct session *session = objects->input->session;
	bool has_unplaced_loss =
		(session->totals.lost && !session->gaps.count) || session->data->tail_is_lost;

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
		object->is_released = has_unplaced_loss ||
				      session__has_gap(session, live->value.born, UINT64_MAX);
		objects->unjudged += object->is_released;
		objects->is_still_running |= !process_set__find(&replay->ended, (u32)live->key.pid);
	}
	return NULL;
}

struct error *recorded_objects__read(struct recorded_objects *objects, struct analysis_input *input)
{
	GUARD(replay__exit) struct replay replay = { .objects = objects };

	objects->input = input;
	objects->tracer.verbose_option = "-v option";
	TRY(find_events(objects));
	return session__scan(input->session,
			     &(struct scan_consumer){
				     .context = &replay,
				     .worker_size = sizeof(struct replay_worker),
				     .wants_event = wants_event,
				     .record_types = RECORD_TYPE_BIT(PERF_RECORD_EXIT),
				     .start_worker = start_worker,
				     .visit_sample = visit_sample,
				     .visit_record = visit_exit,
				     .consume = consume,
				     .finish_worker = finish_worker,
				     .end = conclude,
			     });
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
