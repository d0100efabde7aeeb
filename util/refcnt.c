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

#include "refcnt/report.h"

/* So many released objects are remembered, to explain a use after the last put. */
enum {
	QUARANTINE = 1 << 14,
	OWN_FRAMES = 4, /* the most of ours that a backtrace starts with */
};

DEFINE_MAP(stack_id_set, u32, bool);

static struct {
	pthread_mutex_t lock;
	struct tracer tracer;
	u32 quarantine[QUARANTINE]; /* a ring of released records */
	u64 releases;
	VECTOR(u32) reusable;
	u64 births;
	bool was_misused;
	struct stack_id_set misusing_stacks;
} state = { .lock = PTHREAD_MUTEX_INITIALIZER };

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
	struct tracer *tracer = &state.tracer;
	const struct interned *known = interner__add(&tracer->class_names, name, strlen(name));

	if (known->id == tracer->classes.count) {
		struct object_class *class = xcalloc(1, sizeof(*class));
		const char *filter = getenv("PERF_REFCNT_DEBUG_FILTER");

		class->name = known->bytes;
		class->is_traced = !filter || !*filter || !fnmatch(filter, name, 0);
		vector__push(&tracer->classes, class);
	}
	return tracer->classes.items[known->id];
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

static void release(struct traced_object *object)
{
	u32 *place = &state.quarantine[state.releases % QUARANTINE];

	if (state.releases++ >= QUARANTINE)
		vector__push(&state.reusable, *place);
	*place = (u32)(object - state.tracer.objects.items);
	object->is_released = true;
	object->count = 0;
	history__exit(&object->history);
}

/* Some programs do it on purpose and often, so each stack is reported once. */
static void report_misuse(const struct traced_object *object, const char *misuse, u32 stack)
{
	bool is_new;

	state.was_misused = true;
	stack_id_set__claim(&state.misusing_stacks, stack, &is_new);
	if (is_new)
		tracer__report_misuse(&state.tracer, object, misuse, stack, stderr);
}

void refcnt__trace_init(refcnt_t *counter, int count, const char *class_name, const void *object,
			size_t size)
{
	CRITICAL_SECTION();
	struct tracer *tracer = &state.tracer;
	struct object_class *class = class_named(class_name);

	*counter = (refcnt_t){ .count = count };
	if (!class->is_traced)
		return;

	if (!state.reusable.count) {
		vector__push(&state.reusable, (u32)tracer->objects.count);
		vector__push(&tracer->objects, (struct traced_object){ 0 });
	}
	counter->trace = state.reusable.items[--state.reusable.count] + 1;

	struct traced_object *record = &tracer->objects.items[counter->trace - 1];

	*record = (struct traced_object){
		.counter = counter,
		.start = object,
		.size = size,
		.class = class,
		.count = count,
		.process = tracer->process,
		.birth = state.births++,
	};
	history__add(&record->history, OPERATION_INIT, CALLERS_STACK(), (u64)MAX(count, 0), count);
}

void refcnt__trace_get(refcnt_t *counter)
{
	CRITICAL_SECTION();
	struct traced_object *object = record_of(counter);
	u32 stack = CALLERS_STACK();

	REFCNT_INCREMENT(counter);
	if (!object || object->is_released) {
		report_misuse(object, "get after zero", stack);
		if (object)
			object->count++; /* so that the put that answers it is no second misuse */
		return;
	}
	object->count = counter->count;
	history__add(&object->history, OPERATION_GET, stack, 1, object->count);
}

bool refcnt__trace_put(refcnt_t *counter)
{
	CRITICAL_SECTION();
	struct traced_object *object = record_of(counter);
	u32 stack = CALLERS_STACK();
	bool is_last = REFCNT_DECREMENT(counter);

	if (!object || object->is_released) {
		if (object && object->count > 0)
			object->count--;
		else
			report_misuse(object, "put below zero", stack);
		return is_last;
	}
	object->count = counter->count;
	if (object->count < 0) {
		report_misuse(object, "put below zero", stack);
		return false;
	}
	history__add(&object->history, OPERATION_PUT, stack, 1, object->count);
	object->last_put = stack + 1;
	if (is_last) {
		object_class__add_example(object->class, &object->history);
		release(object);
	}
	return is_last;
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

		report_misuse(object, misuse, CALLERS_STACK());
	}
	release(object);
}

void refcnt__be_verbose(void)
{
	CRITICAL_SECTION();

	state.tracer.is_verbose = true;
}

/* What a child inherits is its parent's to release. */
static void start_child(void)
{
	state.tracer.process++;
	state.was_misused = false;
	unlock_state();
}

__attribute__((constructor(101))) static void watch_forks(void)
{
	pthread_atfork(lock_state, unlock_state, start_child);
}

static int number_in(const char *variable)
{
	return (int)strtol(getenv(variable) ?: "", NULL, 10);
}

/* This runs after the program's own destructors and exit handlers, which may still put. */
__attribute__((destructor(101))) static void report_at_exit(void)
{
	CRITICAL_SECTION();
	int failure = number_in("PERF_REFCNT_DEBUG_EXITCODE");

	state.tracer.is_verbose |= number_in("PERF_REFCNT_DEBUG_VERBOSE") != 0;
	if ((tracer__report_leaks(&state.tracer, stderr) || state.was_misused) && failure) {
		fflush(NULL);
		_exit(failure);
	}
}
