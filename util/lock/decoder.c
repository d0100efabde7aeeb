// SPDX-License-Identifier: GPL-2.0-only
#include "lock/decoder.h"

enum {
	MOST_USER_FRAMES = 24, /* enough to pass the wrappers of an unoptimized standard library */
	MOST_FRAMES = 96,
	LARGEST_FRAME = 64 << 10,

	/* Every tracepoint's payload has these flags, which say whether it fired in an interrupt.
	 */
	COMMON_FLAGS_OFFSET = 2,
	INTERRUPT_FLAGS = 0x08 | 0x10 | 0x40,
};

void lock_decoder__init(struct lock_decoder *decoder, const struct lock_tracepoints *tracepoints,
			struct analysis_input *input, struct resolver *resolver, bool times_holds)
{
	decoder->tracepoints = tracepoints;
	decoder->architecture =
		architecture__named(machine__architecture(input->session->machine), true);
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

static u64 stack_pointer_of(const struct lock_decoder *decoder, const struct sample *sample)
{
	const struct architecture *architecture = decoder->architecture;
	u64 sp = 0;

	if (architecture && evsel__samples(sample->stamp.evsel, PERF_SAMPLE_REGS_USER))
		sample_registers__get(&sample->user_registers,
				      architecture->perf_numbers[architecture->stack_pointer], &sp);
	return sp;
}

/* A thread's registers still hold the arguments of the system call that it is in. */
static void add_call(struct lock_decoder *decoder, struct lock_event *event,
		     const struct lock_plan *plan, const struct sample *sample)
{
	u64 arguments[3] = { 0 }, sp = stack_pointer_of(decoder, sample);
	struct cursor flags = sample->raw;

	if (decoder->architecture && evsel__samples(sample->stamp.evsel, PERF_SAMPLE_REGS_USER)) {
		const struct architecture *architecture = decoder->architecture;

		for (size_t i = 0; i < ARRAY_SIZE(arguments); i++)
			sample_registers__get(
				&sample->user_registers,
				architecture->perf_numbers[architecture->arguments[i]],
				&arguments[i]);
	}
	cursor__bytes(&flags, COMMON_FLAGS_OFFSET);
	event->address = arguments[0];
	event->operation = (u16)MIN((u32)arguments[1], UINT16_MAX);
	event->value = (u32)arguments[2];
	event->kernel_tid = (u32)integer(plan, FIELD_VALUE, sample);
	event->is_on_own_stack = arguments[0] - sp < LARGEST_FRAME;
	event->is_from_interrupt = cursor__u8(&flags) & INTERRUPT_FLAGS || !sp;
}

#define UP_TO(member) offsetof(struct lock_event, member)

static const u8 event_sizes[] = {
	[STEP_WAIT] = UP_TO(name) + sizeof(void *),
	[STEP_WAITER] = UP_TO(name) + sizeof(void *),
	[STEP_SLEEP] = UP_TO(name) + sizeof(void *),
	[STEP_WAKE] = UP_TO(name) + sizeof(void *),
	[STEP_OBTAIN] = UP_TO(stack),
	[STEP_ACQUIRED] = UP_TO(name) + sizeof(void *),
	[STEP_RELEASE] = UP_TO(name),
	[STEP_FUTEX_CALL] = UP_TO(name),
	[STEP_SEEN_ASLEEP] = UP_TO(name) + sizeof(void *),
	[STEP_FUTEX_RETURN] = UP_TO(stack),
	[STEP_FUTEX_STATE] = sizeof(struct lock_event),
	[STEP_SEEN_WOKEN] = UP_TO(stack),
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
		raw = sample->raw;
		cursor__bytes(&raw, offsetof(struct futex_state, operation));
		event->address = sample->addr;
		event->operation = (u16)cursor__u32(&raw);
		event->value = cursor__u32(&raw);
		event->is_on_own_stack =
			sample->addr - stack_pointer_of(decoder, sample) < LARGEST_FRAME;
		event->stack = stack_of(decoder, event, task, sample, STACK_USER_PART);
		break;
	case STEP_SEEN_WOKEN:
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

static bool says_woken(const struct sample *sample)
{
	struct cursor raw = sample->raw;

	cursor__bytes(&raw, offsetof(struct futex_state, operation));
	return cursor__u32(&raw) == FUTEX_STATE_WOKEN;
}

void lock_decoder__visit(void *state, const struct sample *sample, struct scan_thread *thread)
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
	if (plan->step == STEP_FUTEX_STATE && decoder->tracepoints->is_polled &&
	    says_woken(sample)) {
		add_event(decoder, STEP_SEEN_WOKEN, task, sample, thread);
		return;
	}
	if (plan->step == STEP_FUTEX_STATE &&
	    evsel__samples(stamp->evsel, PERF_SAMPLE_STACK_USER) &&
	    cursor__left(&sample->user_stack))
		add_event(decoder, STEP_SEEN_ASLEEP, task, sample, thread);
	add_event(decoder, plan->step, task, sample, thread);
}

void lock_decoder__visit_record(void *state, const struct record *record, const struct stamp *stamp,
				struct scan_thread *thread)
{
	const struct lock_decoder *decoder = state;

	/* The kernel's own throttling is of one thread's event, and lasts for a tick at most. */
	if (!stamp->evsel || stamp->tid || !decoder->tracepoints->has_sleeps ||
	    decoder->tracepoints->plans[stamp->evsel->index].step != STEP_WAIT)
		return;

	struct lock_event *event = scan_thread__queue(thread, stamp->time, sizeof(*event));

	*event = (struct lock_event){
		.actor = ACTOR_CPU,
		.step = record->type == PERF_RECORD_THROTTLE ? STEP_PAUSE : STEP_RESUME,
	};
}
