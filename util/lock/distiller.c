// SPDX-License-Identifier: GPL-2.0-only
#include "lock/distiller.h"

/* Enough to pass the wrappers of an unoptimized standard library. */
enum {
	MOST_USER_FRAMES = 24
};

void distiller__init(struct distiller *distiller, const struct lock_tracepoints *tracepoints,
		     const struct machine *machine, bool times_holds)
{
	distiller->tracepoints = tracepoints;
	distiller->times_holds = times_holds;
	resolver__init(&distiller->resolver, machine);
	distiller->unwinder = unwinder__new(&distiller->resolver);
}

void distiller__exit(struct distiller *distiller)
{
	unwinder__delete(distiller->unwinder);
	vector__exit(&distiller->renamed);
	requests_by_lock__exit(&distiller->requests);
	interner__exit(&distiller->blobs);
}

static inline u64 integer(const struct lock_plan *plan, enum lock_field field,
			  const struct sample *sample)
{
	return plan->fields[field].size ? tracepoint_field__integer(&plan->fields[field], sample)
					: 0;
}

/* Requests are most of a LOCKDEP recording, so they cost one lookup each. */
static void count_request(struct distiller *distiller, struct request_key key,
			  const struct lock_plan *plan, const struct sample *sample)
{
	size_t length;
	const char *name = tracepoint_field__string(&plan->fields[FIELD_NAME], sample, &length);
	struct requests *requests = requests_by_lock__at(&distiller->requests, key);
	const struct interned *known = requests->name;

	if (unlikely(!known || known->size != length || memcmp(known->bytes, name, length) != 0)) {
		if (known)
			vector__push(&distiller->renamed,
				     (struct requests_by_lock_entry){ key, *requests });
		*requests = (struct requests){ interner__add(&distiller->blobs, name, length), 0 };
	}
	requests->count++;
}

static const struct interned *lock_name(struct distiller *distiller, const struct lock_plan *plan,
					const struct sample *sample)
{
	size_t length;

	if (!plan->fields[FIELD_NAME].size)
		return NULL;

	const char *name = tracepoint_field__string(&plan->fields[FIELD_NAME], sample, &length);

	return interner__add(&distiller->blobs, name, length);
}

static inline const struct interned *kernel_stack(struct distiller *distiller,
						  const struct sample_words *chain)
{
	size_t end = 1;

	if (!chain->count || chain->words[0] != PERF_CONTEXT_KERNEL)
		return NULL;
	while (end < chain->count && chain->words[end] < PERF_CONTEXT_MAX)
		end++;
	return interner__add(&distiller->blobs, chain->words + 1, (end - 1) * sizeof(u64));
}

static void add_user_stack(struct distiller *distiller, struct lock_event *event,
			   const struct task *task, const struct sample *sample)
{
	struct location frames[MOST_USER_FRAMES];
	size_t count =
		unwinder__user_stack(distiller->unwinder, task, sample, frames, ARRAY_SIZE(frames));

	event->stack =
		count ? interner__add(&distiller->blobs, frames, count * sizeof(*frames)) : NULL;
	event->is_stack_cut = unwinder__end(distiller->unwinder) != STACK_AT_ROOT;
}

#define UP_TO(member) offsetof(struct lock_event, member)

static const u8 event_sizes[] = {
	[STEP_WAIT] = UP_TO(name) + sizeof(void *),
	[STEP_OBTAIN] = UP_TO(stack),
	[STEP_ACQUIRED] = UP_TO(name) + sizeof(void *),
	[STEP_RELEASE] = UP_TO(name),
	[STEP_FUTEX_CALL] = UP_TO(name),
	[STEP_FUTEX_SEEN] = UP_TO(name),
	[STEP_FUTEX_RETURN] = UP_TO(stack),
	[STEP_FUTEX_STATE] = sizeof(struct lock_event),
};

static void add_details(struct distiller *distiller, struct lock_event *event,
			const struct lock_plan *plan, const struct task *task,
			const struct sample *sample)
{
	struct cursor raw;

	switch (event->step) {
	case STEP_WAIT:
		event->type = plan->fields[FIELD_FLAGS].size
				      ? lock_type__from_flags(integer(plan, FIELD_FLAGS, sample))
				      : LOCK_UNKNOWN;
		event->name = lock_name(distiller, plan, sample);
		event->stack = kernel_stack(distiller, &sample->callchain);
		break;
	case STEP_OBTAIN:
		event->step = integer(plan, FIELD_VALUE, sample) ? STEP_GIVE_UP : STEP_OBTAIN;
		break;
	case STEP_ACQUIRED:
		event->name = distiller->times_holds ? lock_name(distiller, plan, sample) : NULL;
		break;
	case STEP_RELEASE:
		event->stack = kernel_stack(distiller, &sample->callchain);
		break;
	case STEP_FUTEX_CALL:
		event->operation = (u16)integer(plan, FIELD_FLAGS, sample);
		event->value = (u32)integer(plan, FIELD_VALUE, sample);
		add_user_stack(distiller, event, task, sample);
		break;
	case STEP_FUTEX_SEEN:
		raw = sample->raw;
		cursor__bytes(&raw, offsetof(struct futex_state, operation));
		event->address = sample->addr;
		event->operation = (u16)cursor__u32(&raw);
		event->value = cursor__u32(&raw);
		add_user_stack(distiller, event, task, sample);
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

static inline void add_event(struct distiller *distiller, enum lock_step step,
			     const struct task *task, const struct sample *sample,
			     struct digest *digest)
{
	const struct stamp *stamp = &sample->stamp;
	const struct lock_plan *plan = &distiller->tracepoints->plans[stamp->evsel->index];
	struct lock_event *event = digest__add(digest, stamp->time, event_sizes[step]);

	event->address = integer(plan, FIELD_ADDRESS, sample);
	event->task = task->id;
	event->actor =
		stamp->tid && stamp->tid != ID_UNKNOWN ? task->thread : ACTOR_CPU | stamp->cpu;
	event->step = step;
	add_details(distiller, event, plan, task, sample);
}

void distiller__distil(void *state, const struct sample *sample, struct digest *digest)
{
	struct distiller *distiller = state;
	const struct stamp *stamp = &sample->stamp;
	const struct lock_plan *plan = &distiller->tracepoints->plans[stamp->evsel->index];

	if (!plan->is_used)
		return;
	if (unlikely(cursor__left(&sample->raw) < plan->payload_size)) {
		distiller->damaged++;
		return;
	}

	const struct task *task = resolver__task(&distiller->resolver, stamp);

	if (plan->step == STEP_REQUEST) {
		struct request_key key = { integer(plan, FIELD_ADDRESS, sample), task->id };

		count_request(distiller, key, plan, sample);
		return;
	}
	if (plan->step == STEP_FUTEX_STATE &&
	    evsel__samples(stamp->evsel, PERF_SAMPLE_STACK_USER) &&
	    cursor__left(&sample->user_stack))
		add_event(distiller, STEP_FUTEX_SEEN, task, sample, digest);
	add_event(distiller, plan->step, task, sample, digest);
}
