// SPDX-License-Identifier: GPL-2.0-only
#include "diagnose/code_roles.h"

#include "diagnose/diagnosis.h"
#include "names/own_code.h"
#include "runtime/runtime.h"

/* One function, as the threads of one command line run it. */
struct staged_function {
	const char *name, *process;
};

struct function_runner {
	u32 actor;
	u64 samples;
	bool starts_there; /* It is the outermost of the program's functions in that thread. */
};

struct function_use {
	VECTOR(struct function_runner) runners;
};

struct actor_and_function {
	u64 actor, function; /* The second is a position among the functions. */
};

struct peer_use {
	bool is_parallel;
	bool is_rare;	   /* It has too few samples to count as serial by itself. */
	bool is_outermost; /* It is the outermost function of some peer. */
};

/* The frames of a stack that are the program's, up to the next library's, by their positions. */
struct expanded_stack {
	source_stack all;
	VECTOR(u32) own;
	VECTOR(const char *) names; /* of those */
	bool starts_threads;
};

DEFINE_MAP(function_uses, struct staged_function, struct function_use);
DEFINE_MAP(runner_positions, struct actor_and_function, u32);
DEFINE_MAP(peer_uses, struct actor_and_function, struct peer_use);
DEFINE_MAP(expanded_stacks, const struct stack *, struct expanded_stack);

struct code_roles {
	const struct diagnosis *diagnosis;
	struct namer *namer;
	struct expanded_stacks stacks;
	struct function_uses functions;
	struct peer_uses verdicts;
};

void code_roles__delete(struct code_roles *roles)
{
	if (!roles)
		return;
	map__for_each(stack, &roles->stacks) {
		vector__exit(&stack->value.all);
		vector__exit(&stack->value.own);
		vector__exit(&stack->value.names);
	}
	map__for_each(function, &roles->functions)
		vector__exit(&function->value.runners);
	expanded_stacks__exit(&roles->stacks);
	function_uses__exit(&roles->functions);
	peer_uses__exit(&roles->verdicts);
	free(roles);
}

/* In a stripped program, the function's start tells it from the others. */
static const char *name_of(struct namer *namer, const struct stack_frame *frame)
{
	struct symbol bounds = { 0 };

	if (frame->function)
		return namer__function(namer, frame);
	if (frame->dso->identity.kind == DSO_FILE)
		binary__function_around(dso__binary(frame->dso), frame->address, &bounds);
	return namer__address(namer, frame->dso, bounds.start);
}

/* Inlined code of a library's, as in an iterator, does not part a function from its caller. */
static void find_own_frames(struct namer *namer, struct expanded_stack *stack)
{
	const source_stack *all = &stack->all;
	const struct stack_frame *first = source_stack__own_frame(all);

	for (const struct stack_frame *frame = all->items; frame <= first; frame++)
		stack->starts_threads |= runtimes__match(THREAD_MANAGEMENT, frame->function);
	for (const struct stack_frame *frame = first;
	     frame <= vector__last(all) &&
	     (frame->dso == first->dso || !stack_frame__is_library(frame));
	     frame++) {
		if (frame != first && stack_frame__is_library(frame))
			continue;
		vector__push(&stack->own, (u32)(frame - all->items));
		vector__push(&stack->names, name_of(namer, frame));
	}
}

/* The result lasts until the next call. */
static const struct expanded_stack *expand(struct code_roles *roles, const struct stack *stack)
{
	bool is_new;
	struct expanded_stack *expanded = expanded_stacks__claim(&roles->stacks, stack, &is_new);

	if (is_new)
		namer__expand_user_stack(roles->namer, stack, &expanded->all);
	if (is_new && expanded->all.count)
		find_own_frames(roles->namer, expanded);
	return expanded;
}

static u32 number_of(struct code_roles *roles, const char *name, u32 actor)
{
	return function_uses__index(
		&roles->functions,
		(struct staged_function){ name, diagnosis__process_of(roles->diagnosis, actor) });
}

static void count_samples(struct code_roles *roles, struct runner_positions *positions,
			  const struct sample_totals_entry *samples)
{
	const struct expanded_stack *stack = expand(roles, samples->key.stack);
	u32 actor = (u32)samples->key.actor;
	bool is_new;

	vector__for_each(name, &stack->names) {
		u32 number = number_of(roles, *name, actor);
		struct function_use *use = &roles->functions.entries.items[number].value;
		u32 *position = runner_positions__claim(
			positions, (struct actor_and_function){ actor, number }, &is_new);

		if (is_new) {
			*position = (u32)use->runners.count;
			vector__push(&use->runners, (struct function_runner){ .actor = actor });
		}
		use->runners.items[*position].samples += samples->value;
		use->runners.items[*position].starts_there |=
			name == vector__last(&stack->names) &&
			stack_frame__starts_thread(vector__last(&stack->all));
	}
}

struct code_roles *code_roles__new(const struct diagnosis *diagnosis)
{
	GUARD(runner_positions__exit) struct runner_positions positions = { 0 };
	struct code_roles *roles = xmalloc(sizeof(*roles));

	*roles = (struct code_roles){ diagnosis, .namer = &diagnosis->input->namer };
	map__for_each(samples, &diagnosis->samples)
		count_samples(roles, &positions, samples);
	return roles;
}

enum {
	MOST_COMPARED_PEERS = 256
};

static struct peer_use judge_function(struct code_roles *roles, const char *name, u32 actor)
{
	const struct actor_summary *lives = roles->diagnosis->profile.execution.actors;
	u32 number = number_of(roles, name, actor);
	u64 own_samples = 0, peer_samples = 0, peers = 0;
	bool is_new;
	struct peer_use *verdict = peer_uses__claim(
		&roles->verdicts, (struct actor_and_function){ actor, number }, &is_new);

	if (!is_new)
		return *verdict;
	vector__for_each(runner, &roles->functions.entries.items[number].value.runners) {
		const struct actor_summary *life = &lives[runner->actor];

		/*
		 * So many peers settle it, and all pairs of thousands of threads would take long.
		 */
		if (peers == MOST_COMPARED_PEERS)
			break;
		if (runner->actor == actor) {
			own_samples = runner->samples;
		} else if (life->first_time < lives[actor].last_time &&
			   lives[actor].first_time < life->last_time) {
			peers++;
			peer_samples += runner->samples;
			verdict->is_outermost |= runner->starts_there;
		}
	}
	verdict->is_parallel =
		percent_of(peer_samples, own_samples + peer_samples) >= LEAST_PARALLEL_PERCENT;
	verdict->is_rare = own_samples + peer_samples < FEWEST_SERIAL_SAMPLES;
	return *verdict;
}

/*
 * Returns the position among the stack's own frames of the first that is serial, or their number.
 */
static size_t find_serial_frame(struct code_roles *roles, const struct expanded_stack *stack,
				u32 actor)
{
	size_t count = stack->names.count, inner = 0; /* So many frames lie within parallel code. */

	for (size_t i = 0; i < count; i++) {
		struct peer_use use = judge_function(roles, stack->names.items[i], actor);

		if (use.is_parallel && use.is_outermost)
			return count;
		if (!use.is_parallel && !use.is_rare)
			break;
		inner = use.is_parallel ? i + 1 : inner;
	}

	/* The main thread may join the workers in their work, and so have one frame more. */
	return inner > 1 && inner + 1 == count ? count : inner;
}

struct judged_work code_roles__judge(struct code_roles *roles, const struct task *task,
				     const struct stack *stack)
{
	const struct expanded_stack *expanded = expand(roles, stack);

	if (!expanded->own.count)
		return (struct judged_work){ .role = ROLE_SERIAL };

	size_t serial = find_serial_frame(roles, expanded, task->thread);
	bool is_serial = serial < expanded->own.count;
	const struct stack_frame *first =
		expanded->all.items + (is_serial && serial ? expanded->own.items[serial] : 0);

	return (struct judged_work){ expanded->starts_threads ? ROLE_STARTS_THREADS
				     : is_serial	      ? ROLE_SERIAL
							      : ROLE_PARALLEL,
				     user_place__of_frames(roles->namer, &expanded->all, first) };
}
