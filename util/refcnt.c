// SPDX-License-Identifier: GPL-2.0-only
/*
 * The tracing side of the REFCNT_DEBUG debugger: util/refcnt/ has its memory and its reports.
 *
 * Tracing only watches. Even after a misuse, each count is what it would be in an untraced program.
 *
 * One lock covers every traced operation, unwinding included. That gives each object an exact
 * history, and lets fork() wait until no thread is inside the unwinder.
 */
#include "refcnt.h"

#define UNW_LOCAL_ONLY
#include <errno.h>
#include <fnmatch.h>
#include <libunwind.h>
#include <pthread.h>
#include <unistd.h>

#include "refcnt/process/growth.h"
#include "refcnt/process/holders.h"
#include "refcnt/process/modules.h"

/* So many released objects are remembered, to explain a use after the last put. */
enum {
	QUARANTINE = 1 << 14,
	SEARCH_BUDGET = 128 << 20, /* the bytes of globals that are read while the program runs */
	OWN_FRAMES = 4,		   /* the most of ours that a backtrace starts with */
};

DEFINE_MAP(stack_id_set, u32, bool);
DEFINE_MAP(record_by_address, const void *, u32);

static struct {
	pthread_mutex_t lock;
	struct tracer tracer;
	u32 quarantine[QUARANTINE]; /* a ring of released records */
	u64 releases;
	VECTOR(u32) reusable;
	struct record_by_address noted; /* the objects whose counter is the program's own */
	struct growth_baseline baseline;
	u64 births;
	size_t search_budget;
	bool was_misused;
	struct stack_id_set misusing_stacks;
} state = { .lock = PTHREAD_MUTEX_INITIALIZER, .search_budget = SEARCH_BUDGET };

static const struct memory_range own_memory = { (uintptr_t)&state, sizeof(state) };

static void lock_state(void)
{
	pthread_mutex_lock(&state.lock);
}

static void unlock_state(void)
{
	pthread_mutex_unlock(&state.lock);
}

/* Nor may the debugger change errno, or be cancelled while it reports. */
struct critical_section {
	int errnum, cancel_state;
};

static struct critical_section critical_section__enter(void)
{
	struct critical_section section = { .errnum = errno };

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &section.cancel_state);
	lock_state();
	return section;
}

static void critical_section__leave(const struct critical_section *section)
{
	unlock_state();
	pthread_setcancelstate(section->cancel_state, NULL);
	errno = section->errnum;
}

#define CRITICAL_SECTION()             \
	GUARD(critical_section__leave) \
	const struct critical_section section UNUSED = critical_section__enter()

static u32 intern_stack(void *caller)
{
	void *returns[OWN_FRAMES + DEEPEST_TRACED_STACK];
	size_t depth = (size_t)unw_backtrace(returns, ARRAY_SIZE(returns)), own = 0;

	while (own < depth && returns[own] != caller)
		own++;
	if (own == depth)
		return interner__add(&state.tracer.stacks, &caller, sizeof(caller))->id;
	return interner__add(&state.tracer.stacks, returns + own, (depth - own) * sizeof(caller))
		->id;
}

#define CALLERS_STACK() intern_stack(__builtin_return_address(0))

static struct object_class *class_named(const char *name)
{
	struct object_class *class = tracer__class(&state.tracer, name);

	if (!class->is_known) {
		const char *filter = getenv("PERF_REFCNT_DEBUG_FILTER");

		class->is_traced = !filter || !*filter || !fnmatch(filter, name, 0);
		class->is_known = true;
	}
	return class;
}

/* The record of an object, live or released. It may have been moved, or freed and overwritten. */
static struct traced_object *record_of(const refcnt_t *counter)
{
	struct traced_object *objects = state.tracer.objects.items;
	struct traced_object *named = counter->trace - 1 < state.tracer.objects.count
					      ? &objects[counter->trace - 1]
					      : NULL;

	if (likely(named && named->counter == counter))
		return named;
	if (named && !named->is_released && named->count == counter->count) {
		named->start = (const char *)counter -
			       ((const char *)named->counter - (const char *)named->start);
		named->counter = counter;
		return named;
	}
	for (u64 age = 1; age <= MIN(state.releases, QUARANTINE); age++) {
		struct traced_object *released =
			&objects[state.quarantine[(state.releases - age) % QUARANTINE]];

		if (released->counter == counter)
			return released;
	}
	return NULL;
}

static struct traced_object *noted_record_of(const void *object)
{
	const u32 *record = record_by_address__find(&state.noted, object);

	return record ? &state.tracer.objects.items[*record] : NULL;
}

static void forget(u32 record)
{
	const struct traced_object *object = &state.tracer.objects.items[record];

	if (!object->counter && noted_record_of(object->start) == object)
		record_by_address__remove(&state.noted, object->start);
	vector__push(&state.reusable, record);
}

static void release(struct traced_object *object)
{
	u32 *place = &state.quarantine[state.releases % QUARANTINE];

	if (state.releases++ >= QUARANTINE)
		forget(*place);
	*place = (u32)(object - state.tracer.objects.items);
	object->is_released = true;
	object->count = 0;
	history__exit(&object->history);
}

static int number_in(const char *variable)
{
	return (int)strtol(getenv(variable) ?: "", NULL, 10);
}

static struct report_request report_request(struct modules *modules)
{
	return (struct report_request){
		.evidence = { &state.tracer, modules__locator(modules), leaks__find_holders,
			      &own_memory, getenv("PERF_REFCNT_DEBUG_SUPPRESS") },
		.is_verbose = state.tracer.is_verbose || number_in("PERF_REFCNT_DEBUG_VERBOSE"),
		.out = stderr,
	};
}

/* Some programs do it on purpose and often, so each stack is reported once. */
static void note_misuse(const struct traced_object *object, const char *misuse, u32 stack)
{
	AUTO_MODULES(modules);
	bool is_new;

	stack_id_set__claim(&state.misusing_stacks, stack, &is_new);
	if (is_new)
		state.was_misused |= report_misuse(report_request(&modules), object, misuse, stack);
}

/* Returns the number of a new record, which has @object's counter, bounds, class and count. */
static u32 add_record(struct traced_object object, u32 stack)
{
	struct tracer *tracer = &state.tracer;

	if (!state.reusable.count) {
		vector__push(&state.reusable, (u32)tracer->objects.count);
		vector__push(&tracer->objects, (struct traced_object){ 0 });
	}

	u32 record = state.reusable.items[--state.reusable.count];

	object.process = tracer->process;
	object.birth = state.births++;
	history__add(&object.history, OPERATION_INIT, stack, (u64)MAX(object.count, 0),
		     object.count);
	tracer->objects.items[record] = object;
	return record;
}

/* These follow an operation that left @count. @object is NULL if it has been forgotten. */
static void add_get(struct traced_object *object, int count, u32 stack)
{
	if (!object || object->is_released) {
		note_misuse(object, "get after zero", stack);
		if (object)
			object->count++; /* so that the put that answers it is no second misuse */
		return;
	}
	bool is_new;
	bool *is_from_global =
		flag_by_stack__claim(&state.tracer.gets_from_globals, stack, &is_new);

	if (is_new)
		*is_from_global =
			memory__is_in_global(object->start, own_memory, &state.search_budget);
	object->count = count;
	history__add(&object->history, OPERATION_GET, stack, 1, count);
}

static void add_put(struct traced_object *object, int count, u32 stack)
{
	if (!object || object->is_released) {
		if (object && object->count > 0)
			object->count--;
		else
			note_misuse(object, "put below zero", stack);
		return;
	}
	object->count = count;
	if (count < 0) {
		note_misuse(object, "put below zero", stack);
		return;
	}
	history__add(&object->history, OPERATION_PUT, stack, 1, count);
	object->last_put = stack + 1;
	if (!count) {
		object_class__add_example(object->class, &object->history);
		release(object);
	}
}

void refcnt__trace_init(refcnt_t *counter, int count, const char *class_name, const void *object,
			size_t size)
{
	CRITICAL_SECTION();
	struct object_class *class = class_named(class_name);

	*counter = (refcnt_t){ .count = count };
	if (class->is_traced)
		counter->trace = 1 + add_record((struct traced_object){ counter, object, size,
									class, .count = count },
						CALLERS_STACK());
}

void refcnt__trace_get(refcnt_t *counter)
{
	CRITICAL_SECTION();
	struct traced_object *object = record_of(counter);

	REFCNT_INCREMENT(counter);
	add_get(object, counter->count, CALLERS_STACK());
}

bool refcnt__trace_get_unless_zero(refcnt_t *counter)
{
	CRITICAL_SECTION();
	struct traced_object *object = record_of(counter);
	bool is_got = refcnt__increment_unless_zero(counter);

	if (is_got)
		add_get(object, counter->count, CALLERS_STACK());
	return is_got;
}

bool refcnt__trace_put(refcnt_t *counter)
{
	CRITICAL_SECTION();
	struct traced_object *object = record_of(counter);
	bool is_last = REFCNT_DECREMENT(counter);

	add_put(object, counter->count, CALLERS_STACK());
	return is_last;
}

void refcnt__trace_noted_init(const void *object, size_t size, const char *class_name)
{
	CRITICAL_SECTION();
	struct object_class *class = class_named(class_name);
	struct traced_object *earlier = noted_record_of(object);

	/* Its memory is in use again, so it was freed without a word. */
	if (earlier && !earlier->is_released)
		release(earlier);
	record_by_address__remove(&state.noted, object);
	if (!class->is_traced)
		return;

	u32 record = add_record((struct traced_object){ NULL, object, size, class, .count = 1 },
				CALLERS_STACK());

	*record_by_address__at(&state.noted, object) = record;
}

/* An object that was never noted, such as a static one, is not traced. */
void refcnt__trace_noted_get(const void *object)
{
	CRITICAL_SECTION();
	struct traced_object *record = noted_record_of(object);

	if (record)
		add_get(record, record->count + 1, CALLERS_STACK());
}

void refcnt__trace_noted_put(const void *object)
{
	CRITICAL_SECTION();
	struct traced_object *record = noted_record_of(object);

	if (record)
		add_put(record, record->count - 1, CALLERS_STACK());
}

void refcnt__note_free(const void *object)
{
	CRITICAL_SECTION();
	struct traced_object *record = noted_record_of(object);

	if (record && !record->is_released)
		release(record);
}

void refcnt__trace_exit(refcnt_t *counter)
{
	CRITICAL_SECTION();
	struct traced_object *object = record_of(counter);

	if (!object || object->is_released)
		return;
	if (object->count) {
		AUTO_FREE char *misuse = xasprintf("exit while %d reference%s", object->count,
						   object->count == 1 ? " remains" : "s remain");

		note_misuse(object, misuse, CALLERS_STACK());
	}
	release(object);
}

void refcnt__be_verbose(void)
{
	CRITICAL_SECTION();

	state.tracer.is_verbose = true;
}

void refcnt__name_verbose_option(const char *text)
{
	CRITICAL_SECTION();
	state.tracer.verbose_option = text;
}

void refcnt__report(void)
{
	CRITICAL_SECTION();

	AUTO_MODULES(modules);

	report_growth(report_request(&modules), &state.baseline);
}

/* What a child inherits is its parent's to release. */
static void start_child(void)
{
	state.tracer.process++;
	state.was_misused = false;
	stack_id_set__exit(&state.misusing_stacks);
	growth_baseline__exit(&state.baseline);
	unlock_state();
}

__attribute__((constructor(101))) static void watch_forks(void)
{
	pthread_atfork(lock_state, unlock_state, start_child);
}

static bool report_final_leaks(void)
{
	AUTO_MODULES(modules);

	return report_leaks(report_request(&modules));
}

/* This runs after the program's own destructors and exit handlers, which may still put. */
__attribute__((destructor(101))) static void report_at_exit(void)
{
	CRITICAL_SECTION();
	int failure = number_in("PERF_REFCNT_DEBUG_EXITCODE");

	if ((report_final_leaks() || state.was_misused) && failure) {
		fflush(NULL);
		_exit(failure);
	}
}
