// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/timer_accesses.h"

#include "arch/architecture.h"
#include "stack/unwinder.h"

/* The stack of a sample from @depth on, with its first frame moved to an access. */
struct access_place {
	const struct stack *stack;
	u64 depth, code_offset;
};

DEFINE_MAP(line_numbers, struct c2c_memory, bool);
DEFINE_MAP(stack_by_place, struct access_place, const struct stack *);

struct timer_accesses {
	struct evidence *evidence;
	const struct architecture *architecture; /* or NULL */
	struct address_recovery *recovery;
	struct resolver resolver;
	struct unwinder *unwinder;
	struct line_numbers lines; /* a line's position is its number */
	struct stack_by_place stacks;
	struct stack_index known_stacks;

	/* Of the present sample. */
	size_t first_line_sample;
	struct barrier_stall stall;
	size_t pending_count;
};

struct timer_accesses *timer_accesses__new(struct evidence *evidence)
{
	struct timer_accesses *accesses = xcalloc(1, sizeof(*accesses));
	const struct session *session = evidence->input->session;

	accesses->evidence = evidence;
	accesses->architecture = architecture__named(machine__architecture(session->machine), true);
	accesses->recovery = address_recovery__new(session->notes);
	resolver__init(&accesses->resolver, session->machine);
	accesses->unwinder = unwinder__new(&accesses->resolver);
	return accesses;
}

void timer_accesses__delete(struct timer_accesses *accesses)
{
	address_recovery__delete(accesses->recovery);
	unwinder__delete(accesses->unwinder);
	line_numbers__exit(&accesses->lines);
	stack_by_place__exit(&accesses->stacks);
	stack_index__exit(&accesses->known_stacks);
	free(accesses);
}

static const struct stack *stack_of(struct timer_accesses *accesses, struct access_place place)
{
	if (!place.stack || place.stack->depth <= place.depth + 1)
		return NULL;

	const struct stack **stack = stack_by_place__at(&accesses->stacks, place);
	AUTO_VECTOR(struct location) frames = { 0 };

	if (*stack)
		return *stack;
	vector__push(&frames, place.stack->frames[place.depth]->location);
	frames.items->offset = place.code_offset;
	for (size_t i = place.depth + 1; i < place.stack->depth; i++)
		vector__push(&frames, place.stack->frames[i]->location);
	return *stack = stack_table__add(
		       &accesses->evidence->input->stacks,
		       &(struct walked_stack){ frames.items, frames.count,
					       .kernel_depth = place.stack->kernel_depth },
		       &accesses->known_stacks);
}

static void add_line_sample(struct timer_accesses *accesses, const struct timer_sample *sample,
			    const struct use_key *key, const struct access *access)
{
	line_sample_list *samples = &accesses->evidence->line_samples;
	byte_set bytes = byte_set__of(key->offset, key->size);
	size_t at = accesses->first_line_sample;

	while (at < samples->count && samples->items[at].line != key->line)
		at++;
	if (at == samples->count)
		vector__push(samples, (struct line_sample){ .time = sample->time,
							    .line = key->line,
							    .thread = sample->task->thread,
							    .cpu = sample->cpu,
							    .is_parallel = sample->is_parallel });
	samples->items[at].used |= bytes;
	samples->items[at].written |= access->writes ? bytes : 0;
	samples->items[at].is_repeated |= access->is_repeated;
	samples->items[at].has_cost |= access->is_blamed || access->is_pending;
}

/* Of several stores to one line, the latest stands for all. */
static void add_pending(struct timer_accesses *accesses, u32 use)
{
	const struct uses_entry *uses = accesses->evidence->uses.entries.items;

	for (size_t i = 0; i < accesses->pending_count; i++) {
		if (uses[accesses->stall.stores[i]].key.line == uses[use].key.line)
			return;
	}
	if (accesses->pending_count < MOST_PENDING_STORES)
		accesses->stall.stores[accesses->pending_count++] = use;
}

/* The access was made by the function at @depth of the sample's stack, which is in @dso_id. */
static void add_access(struct timer_accesses *accesses, const struct timer_sample *sample,
		       const struct access *access, u32 dso_id, size_t depth)
{
	struct evidence *evidence = accesses->evidence;
	const struct address_space *space = sample->task->space;
	u64 offset = access->address % evidence->line_size, start = access->address - offset;
	const struct mapping *mapping =
		resolver__mapping(&accesses->resolver, space, start, sample->time);
	const struct use_key key = {
		stack_of(accesses,
			 (struct access_place){ sample->stack, depth, access->code_offset }),
		access->code_offset,
		dso_id,
		line_numbers__index(&accesses->lines, c2c_memory__at(space, mapping, start)),
		sample->task->id,
		(u16)offset,
		(u16)MIN(access->size, evidence->line_size - offset),
	};
	u32 use = uses__index(&evidence->uses, key);

	use__add(&evidence->uses.entries.items[use].value,
		 &(struct use){
			 .address = access->address,
			 .time = sample->time,
			 .observations = 1,
			 .writes = access->writes,
			 .cost = access->is_blamed,
			 /* The store buffer hides a plain store, so it proves no cost. */
			 .stalls = access->has_stalled && (access->reads || access->is_atomic),
			 .reads = access->reads,
			 .is_atomic = access->is_atomic,
		 });
	if (access->is_blamed) {
		evidence->timer.with_address++;
		accesses->stall.atomic = use;
	}
	if (access->is_pending)
		add_pending(accesses, use);
	add_line_sample(accesses, sample, &key, access);
}

static bool add_frame(struct timer_accesses *accesses, const struct timer_sample *sample,
		      const struct sampled_instruction *instruction, u32 dso_id, size_t depth,
		      enum recovery_outcome *outcome)
{
	struct recovered_accesses found;

	address_recovery__run(accesses->recovery, instruction, &found);
	for (size_t i = 0; i < found.count; i++)
		add_access(accesses, sample, &found.items[i], dso_id, depth);
	if (!depth)
		*outcome = found.outcome;
	return found.waits_for_caller;
}

enum recovery_outcome timer_accesses__add(struct timer_accesses *accesses,
					  const struct timer_sample *sample)
{
	const struct machine *machine = accesses->resolver.machine;
	const struct architecture *architecture = accesses->architecture;
	const struct sample copy = { .stamp.time = sample->time,
				     .user_registers = sample->registers,
				     .user_stack = sample->user_stack };
	struct sampled_instruction instruction = {
		machine__dso(machine, (u32)sample->code.dso_id),
		sample->code.offset,
		sample->ip,
		sample->task->id,
		&sample->registers,
		.stack = sample->user_stack,
	};
	struct unwound_caller caller = { .return_address = sample->code };
	enum recovery_outcome outcome = RECOVERY_COMPLETE;

	if (architecture)
		sample_registers__get(&sample->registers,
				      architecture->perf_numbers[architecture->stack_pointer],
				      &instruction.stack_address);
	accesses->first_line_sample = accesses->evidence->line_samples.count;
	accesses->pending_count = 0;
	memset(&accesses->stall, 0xff, sizeof(accesses->stall));
	for (size_t depth = 0;
	     add_frame(accesses, sample, &instruction, (u32)caller.return_address.dso_id, depth,
		       &outcome) &&
	     ++depth <= DEEPEST_CALLER && !sample->is_in_kernel &&
	     unwinder__caller(accesses->unwinder, sample->task, &copy, depth, &caller);) {
		instruction.dso = machine__dso(machine, (u32)caller.return_address.dso_id);
		instruction.offset = caller.return_address.offset;
		instruction.ip = caller.ip;
		instruction.registers = &caller.registers;
		instruction.is_caller = true;
	}
	if (accesses->pending_count)
		++*barrier_stalls__at(&accesses->evidence->barrier_stalls, accesses->stall);
	return outcome;
}
