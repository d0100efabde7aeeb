// SPDX-License-Identifier: GPL-2.0-only
#include "execution/reader/decoder.h"

#include "execution/sites/system_calls.h"

enum {
	MOST_USER_FRAMES = 24, /* enough to pass the wrappers of an unoptimized standard library */
	MOST_FRAMES = 96,
	LARGEST_FRAME = 64 << 10,

	/*
	 * Every tracepoint's payload has these flags, which say whether it fired in an interrupt.
	 */
	COMMON_FLAGS_OFFSET = 2,
	SOFTIRQ_FLAG = 0x10,
	INTERRUPT_FLAGS = 0x08 | 0x40,
};

void lock_decoder__init(struct lock_decoder *decoder, const struct lock_tracepoints *tracepoints,
			struct analysis_input *input, struct resolver *resolver, bool times_holds)
{
	const char *machine = machine__architecture(input->session->machine);

	decoder->tracepoints = tracepoints;
	decoder->narrow = architecture__named(machine, false);
	decoder->wide = architecture__named(machine, true);
	decoder->times_holds = times_holds;
	decoder->filter = &input->filter;
	decoder->walker = stack_walker__new(resolver, &input->stacks);
}

void lock_decoder__exit(struct lock_decoder *decoder)
{
	stack_walker__delete(decoder->walker);
	vector__exit(&decoder->renamed);
	requests_by_lock__exit(&decoder->requests);
	interner__exit(&decoder->blobs);
}

static inline u64 integer(const struct lock_plan *plan, enum lock_field field,
			  const struct sample *sample)
{
	return plan->fields[field].size ? tracepoint_field__integer(&plan->fields[field], sample)
					: 0;
}

/* Requests are most of a LOCKDEP recording, so they cost one lookup each. */
static void count_request(struct lock_decoder *decoder, struct request_key key,
			  const struct lock_plan *plan, const struct sample *sample)
{
	size_t length;
	const char *name = tracepoint_field__string(&plan->fields[FIELD_NAME], sample, &length);
	struct requests *requests = requests_by_lock__at(&decoder->requests, key);
	const struct interned *known = requests->name;

	if (unlikely(!known || known->size != length || memcmp(known->bytes, name, length) != 0)) {
		if (known)
			vector__push(&decoder->renamed,
				     (struct requests_by_lock_entry){ key, *requests });
		*requests = (struct requests){ interner__add(&decoder->blobs, name, length), 0 };
	}
	requests->count++;
}

static const struct interned *lock_name(struct lock_decoder *decoder, const struct lock_plan *plan,
					const struct sample *sample)
{
	size_t length;

	if (!plan->fields[FIELD_NAME].size)
		return NULL;

	const char *name = tracepoint_field__string(&plan->fields[FIELD_NAME], sample, &length);

	return interner__add(&decoder->blobs, name, length);
}

static inline const struct stack *kernel_stack(struct lock_decoder *decoder,
					       const struct task *task, const struct sample *sample)
{
	if (!sample->callchain.count || decoder->skips_kernel_stacks)
		return NULL;
	return stack_walker__keep(decoder->walker,
				  stack_walker__walk(decoder->walker, task, sample,
						     STACK_KERNEL_PART, DEEPEST_STACK));
}

static const struct stack *stack_of(struct lock_decoder *decoder, struct lock_event *event,
				    const struct task *task, const struct sample *sample,
				    enum stack_part part)
{
	size_t most = decoder->tracepoints->has_sleeps ? MOST_FRAMES : MOST_USER_FRAMES;
	struct walked_stack walked = stack_walker__walk(decoder->walker, task, sample, part, most);

	event->is_stack_cut = walked.is_unwound && walked.end != STACK_AT_ROOT;
	return stack_walker__keep(decoder->walker, walked);
}

/* Returns that of the sampled program, or NULL if it is unknown or the sample has no registers. */
static const struct architecture *architecture_of(const struct lock_decoder *decoder,
						  const struct sample *sample)
{
	if (!evsel__samples(sample->stamp.evsel, PERF_SAMPLE_REGS_USER))
		return NULL;
	return sample->user_registers.abi == PERF_SAMPLE_REGS_ABI_32 ? decoder->narrow
								     : decoder->wide;
}

/* Returns 0 for a register that was not sampled. */
static u64 read_register(const struct architecture *architecture, const struct sample *sample,
			 u8 number)
{
	u64 value = 0;

	sample_registers__get(&sample->user_registers, architecture->perf_numbers[number], &value);
	return architecture->word_size == sizeof(u32) ? (u32)value : value;
}

static void add_subject(struct lock_event *event, const struct lock_plan *plan,
			const struct sample *sample)
{
	struct cursor raw = sample->raw;

	cursor__bytes(&raw, COMMON_FLAGS_OFFSET);

	u8 flags = cursor__u8(&raw);

	event->kernel_tid = (u32)integer(plan, FIELD_VALUE, sample);
	event->wake_context = flags & INTERRUPT_FLAGS ? WAKE_IN_INTERRUPT
			      : flags & SOFTIRQ_FLAG  ? WAKE_IN_SOFTIRQ
						      : WAKE_IN_THREAD;
}

/* A thread's registers still hold the arguments of the system call that it is in. */
static void add_call(struct lock_decoder *decoder, struct lock_event *event,
		     const struct lock_plan *plan, const struct sample *sample)
{
	const struct architecture *architecture = architecture_of(decoder, sample);
	u64 sp =
		architecture ? read_register(architecture, sample, architecture->stack_pointer) : 0;
	u64 arguments[SYSTEM_CALL_ARGUMENTS] = { 0 };

	for (size_t i = 0; architecture && i < ARRAY_SIZE(arguments); i++)
		arguments[i] =
			read_register(architecture, sample, architecture->system_call_arguments[i]);
	add_subject(event, plan, sample);
	event->address = arguments[0];
	for (size_t i = 1; i < ARRAY_SIZE(arguments); i++)
		event->arguments[i - 1] = (u32)arguments[i];
	event->is_on_own_stack = arguments[0] - sp < LARGEST_FRAME;
	event->is_from_interrupt = event->wake_context != WAKE_IN_THREAD || !sp;
}

/* Adds what the recorder read from /proc about the call that a thread sleeps in. */
static void add_polled_call(struct lock_decoder *decoder, struct lock_event *event,
			    const struct sample *sample)
{
	const struct architecture *architecture = architecture_of(decoder, sample);
	u64 sp =
		architecture ? read_register(architecture, sample, architecture->stack_pointer) : 0;
	char wait_channel[FUTEX_STATE_CHANNEL_SIZE + 1] = { 0 };
	struct cursor raw = sample->raw;

	cursor__bytes(&raw, offsetof(struct futex_state, operation));
	event->address = sample->addr;
	event->operation = (u16)cursor__u32(&raw);
	event->value = cursor__u32(&raw);
	event->is_on_own_stack = sample->addr - sp < LARGEST_FRAME;

	u32 number = cursor__u32(&raw);

	cursor__copy(&raw, wait_channel, FUTEX_STATE_CHANNEL_SIZE);
	event->call_name = NULL;
	if (!raw.overrun && number == FUTEX_STATE_NO_CALL)
		event->call_name = PAGE_FAULT_NAME;
	else if (!raw.overrun && architecture)
		event->call_name = architecture__blocking_call(architecture, number);
	event->call_type = sample->addr ? LOCK_FUTEX
					: system_call__polled_type(event->call_name, wait_channel);
}

#define UP_TO(member) offsetof(struct lock_event, member)

static const u8 event_sizes[] = {
	[STEP_WAIT] = UP_TO(name) + sizeof(void *),
	[STEP_WAITER] = UP_TO(name) + sizeof(void *),
	[STEP_SLEEP] = sizeof(struct lock_event),
	[STEP_WAKE] = sizeof(struct lock_event),
	[STEP_BARE_WAKE] = UP_TO(arguments),
	[STEP_OBTAIN] = UP_TO(stack),
	[STEP_ACQUIRED] = UP_TO(name) + sizeof(void *),
	[STEP_RELEASE] = UP_TO(name),
	[STEP_FUTEX_CALL] = UP_TO(name),
	[STEP_SEEN_ASLEEP] = sizeof(struct lock_event),
	[STEP_FUTEX_RETURN] = UP_TO(stack),
	[STEP_FUTEX_STATE] = sizeof(struct lock_event),
	[STEP_SEEN_WOKEN] = UP_TO(stack),
	[STEP_REFUSED] = UP_TO(stack),
};

static void add_details(struct lock_decoder *decoder, struct lock_event *event,
			const struct lock_plan *plan, const struct task *task,
			const struct sample *sample)
{
	struct cursor raw;

	switch (event->step) {
	case STEP_WAIT:
		event->type = plan->fields[FIELD_FLAGS].size
				      ? lock_type__from_flags(integer(plan, FIELD_FLAGS, sample))
				      : LOCK_UNKNOWN;
		event->name = lock_name(decoder, plan, sample);
		event->stack = kernel_stack(decoder, task, sample);
		break;
	case STEP_WAITER:
		event->stack = kernel_stack(decoder, task, sample);
		event->whole_stack =
			event->stack ? stack_of(decoder, event, task, sample, STACK_WHOLE) : NULL;
		break;
	case STEP_SLEEP:
		add_call(decoder, event, plan, sample);
		event->stack = stack_of(decoder, event, task, sample, STACK_WHOLE);
		break;
	case STEP_WAKE:
		add_call(decoder, event, plan, sample);
		event->stack = event->is_from_interrupt
				       ? NULL
				       : stack_of(decoder, event, task, sample, STACK_USER_PART);
		break;
	case STEP_BARE_WAKE:
		add_subject(event, plan, sample);
		break;
	case STEP_OBTAIN:
		event->step = integer(plan, FIELD_VALUE, sample) ? STEP_GIVE_UP : STEP_OBTAIN;
		break;
	case STEP_ACQUIRED:
		event->name = decoder->times_holds ? lock_name(decoder, plan, sample) : NULL;
		break;
	case STEP_RELEASE:
		event->stack = kernel_stack(decoder, task, sample);
		break;
	case STEP_FUTEX_CALL:
		event->operation = (u16)integer(plan, FIELD_FLAGS, sample);
		event->value = (u32)integer(plan, FIELD_VALUE, sample);
		event->stack = stack_of(decoder, event, task, sample, STACK_USER_PART);
		break;
	case STEP_SEEN_ASLEEP:
		add_polled_call(decoder, event, sample);
		event->stack = stack_of(decoder, event, task, sample, STACK_USER_PART);
		break;
	case STEP_SEEN_WOKEN:
	case STEP_REFUSED:
		break;
	case STEP_FUTEX_RETURN:
		event->value = (u32)integer(plan, FIELD_VALUE, sample);
		break;
	default:
		event->address = sample->addr;
		raw = sample->raw;
		for (size_t i = 0; i < FUTEX_STATE_WORDS; i++)
			event->words[i] = cursor__u32(&raw);
	}
}

static inline void add_event(struct lock_decoder *decoder, enum lock_step step,
			     const struct task *task, const struct sample *sample,
			     struct scan_thread *thread)
{
	const struct stamp *stamp = &sample->stamp;
	const struct lock_plan *plan = &decoder->tracepoints->plans[stamp->evsel->index];
	struct lock_event *event = scan_thread__queue(thread, stamp->time, event_sizes[step]);

	event->address = integer(plan, FIELD_ADDRESS, sample);
	event->task = task->id;
	event->actor =
		stamp->tid && stamp->tid != ID_UNKNOWN ? task->thread : ACTOR_CPU | stamp->cpu;
	event->step = step;
	add_details(decoder, event, plan, task, sample);
}

/* A sample of FUTEX_STATE_EVENT is one step or two. */
static void add_polled_events(struct lock_decoder *decoder, const struct task *task,
			      const struct sample *sample, struct scan_thread *thread)
{
	struct cursor raw = sample->raw;

	cursor__bytes(&raw, offsetof(struct futex_state, operation));

	u32 operation = cursor__u32(&raw);

	if (decoder->tracepoints->is_polled && operation >= FUTEX_STATE_REFUSED) {
		add_event(decoder, operation == FUTEX_STATE_WOKEN ? STEP_SEEN_WOKEN : STEP_REFUSED,
			  task, sample, thread);
		return;
	}
	if (evsel__samples(sample->stamp.evsel, PERF_SAMPLE_STACK_USER) &&
	    cursor__left(&sample->user_stack))
		add_event(decoder, STEP_SEEN_ASLEEP, task, sample, thread);
	add_event(decoder, STEP_FUTEX_STATE, task, sample, thread);
}

static void visit_sample(void *state, const struct sample *sample, struct scan_thread *thread)
{
	struct lock_decoder *decoder = state;
	const struct stamp *stamp = &sample->stamp;
	const struct lock_plan *plan = &decoder->tracepoints->plans[stamp->evsel->index];

	if (!plan->is_used)
		return;
	if (unlikely(cursor__left(&sample->raw) < plan->payload_size)) {
		decoder->damaged++;
		return;
	}

	const struct task *task = resolver__task(&thread->resolver, stamp);

	if (plan->step == STEP_REQUEST) {
		struct request_key key = { integer(plan, FIELD_ADDRESS, sample), task->id };

		if (sample_filter__passes(decoder->filter, stamp, task))
			count_request(decoder, key, plan, sample);
		return;
	}
	if (plan->step == STEP_FUTEX_STATE)
		add_polled_events(decoder, task, sample, thread);
	else
		add_event(decoder, plan->step, task, sample, thread);
}

static void visit_record(void *state, const struct record *record, const struct stamp *stamp,
			 struct scan_thread *thread)
{
	const struct lock_decoder *decoder = state;

	/* The kernel's own throttling is of one thread's event, and lasts for a tick at most. */
	if (!stamp->evsel || stamp->tid || !decoder->tracepoints->has_sleeps)
		return;

	enum lock_step paused = decoder->tracepoints->plans[stamp->evsel->index].step;
	bool is_off = record->type == PERF_RECORD_THROTTLE;

	if (paused != STEP_WAIT && paused != STEP_BARE_WAKE)
		return;

	struct lock_event *event = scan_thread__queue(thread, stamp->time, sizeof(*event));

	*event = (struct lock_event){ .actor = ACTOR_CPU };
	if (paused == STEP_WAIT)
		event->step = is_off ? STEP_PAUSE : STEP_RESUME;
	else
		event->step = is_off ? STEP_WAKE_UPS_PAUSE : STEP_WAKE_UPS_RESUME;
}

struct scan_consumer scan_consumer__with_decoders(struct scan_consumer consumer)
{
	consumer.worker_size = sizeof(struct lock_decoder);
	consumer.visit_sample = visit_sample;

	/* These records mark the recorder's pauses. */
	consumer.record_types =
		RECORD_TYPE_BIT(PERF_RECORD_THROTTLE) | RECORD_TYPE_BIT(PERF_RECORD_UNTHROTTLE);
	consumer.visit_record = visit_record;
	return consumer;
}
