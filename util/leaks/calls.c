// SPDX-License-Identifier: GPL-2.0-only
#include "leaks/calls.h"

#include "base/str.h"
#include "refcnt/history.h"
#include "session/scan.h"
#include "stack/walker.h"

/* No two calls that are under way at one time agree in all of these. */
struct call_identity {
	u64 tid, frame, caller;
};

struct probe_hit {
	struct call_identity call; /* of a start or a return */
	const struct stack *stack;
	u64 object;
	u32 pid, event;
};

DEFINE_MAP(started_calls, struct call_identity, struct probe_hit);

struct call_reader {
	struct reference_calls *calls;
	struct analysis_input *input;
	reference_visitor *visit;
	void *context;
	struct started_calls started; /* the constructors that have not returned yet */
};

struct call_worker {
	const struct reference_event *events;
	struct stack_walker *walker;
	struct process_set ended;
};

void reference_calls__exit(struct reference_calls *calls)
{
	free(calls->events);
	process_set__exit(&calls->ended);
}

static bool is_start(enum reference_probe probe)
{
	return probe == PROBE_START || probe == PROBE_OPEN_START;
}

static void read_event_name(struct reference_event *event, const char *name)
{
	const char *kind =
		str__starts_with(name, REFERENCE_GROUP_PREFIX) ? strchr(name, ':') : NULL;
	const char *number = kind ? strchr(kind, '_') : NULL;
	const char *label = number ? strchr(number + 1, '_') : NULL;

	for (enum reference_probe probe = 0; label && probe < REFERENCE_PROBES; probe++) {
		if (str__starts_with(kind + 1, reference_probe__name(probe)))
			*event = (struct reference_event){ true, probe, label + 1,
							   .is_inlined = number[-1] ==
									 REFERENCE_INLINED_MARK };
	}
}

static struct error *find_fields(struct reference_event *event, const struct perf_data *data,
				 const struct evsel *evsel)
{
	if (!is_start(event->probe))
		TRY(tracepoint__integer_field(data, evsel, REFERENCE_OBJECT_FIELD, &event->object));
	if (event->probe == PROBE_RETURN)
		TRY(tracepoint__integer_field(data, evsel, REFERENCE_POPPED_FIELD, &event->popped));
	else if (!is_start(event->probe))
		return NULL;
	TRY(tracepoint__integer_field(data, evsel, REFERENCE_FRAME_FIELD, &event->frame));
	return tracepoint__integer_field(data, evsel, REFERENCE_CALLER_FIELD, &event->caller);
}

static struct error *find_events(struct reference_calls *calls, const struct perf_data *data)
{
	bool has_any = false;

	calls->event_count = data->evlist.evsels.count;
	calls->events = xcalloc(calls->event_count, sizeof(*calls->events));
	vector__for_each(evsel, &data->evlist.evsels) {
		struct reference_event *event = &calls->events[(*evsel)->index];

		read_event_name(event, (*evsel)->name);
		if (event->is_probe)
			TRY(find_fields(event, data, *evsel));
		has_any |= event->is_probe;
	}
	return has_any ? NULL
		       : error__new(
				 "%s: has no calls that count references; record with 'perfline refcnt record'",
				 data->path);
}

static bool wants_event(void *context, const struct evsel *evsel)
{
	return ((struct call_reader *)context)->calls->events[evsel->index].is_probe;
}

static void start_worker(void *context, void *state, struct scan_thread *thread)
{
	const struct call_reader *reader = context;
	struct call_worker *worker = state;

	worker->events = reader->calls->events;
	worker->walker = stack_walker__new(&thread->resolver, &reader->input->stacks);
}

static void finish_worker(void *context, void *state)
{
	struct call_worker *worker = state;

	map__for_each(process, &worker->ended)
		process_set__at(&((struct call_reader *)context)->calls->ended, process->key);
	process_set__exit(&worker->ended);
	stack_walker__delete(worker->walker);
}

static const struct stack *stack_of(struct call_worker *worker, enum reference_probe probe,
				    const struct sample *sample, struct scan_thread *thread)
{
	bool is_in_constructor = probe == PROBE_MADE || is_start(probe);
	struct walked_stack walked = stack_walker__walk(
		worker->walker, resolver__task(&thread->resolver, &sample->stamp), sample,
		STACK_USER_PART, DEEPEST_TRACED_STACK + is_in_constructor);

	if (is_in_constructor && walked.depth) {
		walked.frames++;
		walked.depth--;
	}
	return stack_walker__keep(worker->walker, walked);
}

/* A field that the event does not have reads as 0. */
static u64 value_of(const struct tracepoint_field *field, const struct sample *sample)
{
	return field->size ? tracepoint_field__integer(field, sample) : 0;
}

static void visit_sample(void *state, const struct sample *sample, struct scan_thread *thread)
{
	struct call_worker *worker = state;
	const struct reference_event *event = &worker->events[sample->stamp.evsel->index];
	const struct probe_hit hit = {
		.call = { sample->stamp.tid,
			  value_of(&event->frame, sample) - value_of(&event->popped, sample),
			  value_of(&event->caller, sample) },
		.stack = event->probe == PROBE_RETURN
				 ? NULL
				 : stack_of(worker, event->probe, sample, thread),
		.object = value_of(&event->object, sample),
		.pid = sample->stamp.pid,
		.event = (u32)sample->stamp.evsel->index,
	};

	memcpy(scan_thread__queue(thread, sample->stamp.time, sizeof(hit)), &hit, sizeof(hit));
}

/* Such a record starts with the ids of the process, of its parent and of the thread. */
static void visit_exit(void *state, const struct record *record, const struct stamp *stamp UNUSED,
		       struct scan_thread *thread UNUSED)
{
	struct cursor body = record__body(record);
	u32 pid = cursor__u32(&body);

	cursor__u32(&body);
	if (cursor__u32(&body) == pid)
		process_set__at(&((struct call_worker *)state)->ended, pid);
}

static enum reference_role role_of(enum reference_probe probe)
{
	switch (probe) {
	case PROBE_GET:
		return REFERENCE_GET;
	case PROBE_PUT:
		return REFERENCE_PUT;
	case PROBE_FREE:
		return REFERENCE_FREE;
	default:
		return REFERENCE_NEW;
	}
}

static void hand_over(const struct call_reader *reader, const struct probe_hit *hit, u64 object,
		      u64 time)
{
	const struct reference_event *event = &reader->calls->events[hit->event];

	if (object)
		reader->visit(reader->context,
			      &(struct reference_call){ role_of(event->probe), event, hit->stack,
							object, time, hit->pid });
}

/* Where all returns have probes, a call that never returned threw an exception and made nothing. */
static void give_up(const struct call_reader *reader, const struct probe_hit *start)
{
	struct reference_event *event = &reader->calls->events[start->event];

	event->missed_returns += event->probe == PROBE_OPEN_START;
}

static void start_call(struct call_reader *reader, const struct probe_hit *hit)
{
	bool is_new;
	struct probe_hit *start = started_calls__claim(&reader->started, hit->call, &is_new);

	/* One constructor has jumped to another, and the first gives the object its class. */
	if (!is_new && start->event != hit->event)
		return;
	if (!is_new)
		give_up(reader, start);
	*start = *hit;
}

static void finish_call(struct call_reader *reader, const struct probe_hit *hit, u64 time)
{
	const struct probe_hit *start = started_calls__find(&reader->started, hit->call);

	if (!start)
		return;
	hand_over(reader, start, hit->object, time);
	started_calls__remove(&reader->started, hit->call);
}

static struct error *consume(void *context, u64 time, const void *item, size_t size UNUSED)
{
	struct call_reader *reader = context;
	const struct probe_hit *hit = item;
	enum reference_probe probe = reader->calls->events[hit->event].probe;

	if (is_start(probe))
		start_call(reader, hit);
	else if (probe == PROBE_RETURN)
		finish_call(reader, hit, time);
	else
		hand_over(reader, hit, hit->object, time);
	return NULL;
}

struct error *reference_calls__read(struct reference_calls *calls, struct analysis_input *input,
				    reference_visitor *visit, void *context)
{
	struct call_reader reader = { calls, input, visit, .context = context };

	TRY(find_events(calls, input->session->data));

	struct error *error = session__scan(
		input->session, &(struct scan_consumer){
					.context = &reader,
					.worker_size = sizeof(struct call_worker),
					.wants_event = wants_event,
					.record_types = RECORD_TYPE_BIT(PERF_RECORD_EXIT),
					.start_worker = start_worker,
					.visit_sample = visit_sample,
					.visit_record = visit_exit,
					.consume = consume,
					.finish_worker = finish_worker,
				});

	map__for_each(start, &reader.started)
		give_up(&reader, &start->value);
	started_calls__exit(&reader.started);
	return error;
}
