// SPDX-License-Identifier: GPL-2.0-only
#include "stack/source_stack.h"

#include "code/tail_calls.h"
#include "symbol/demangle.h"

/* Without a callee, it stands for the frames of an instruction; with one, for the tail calls. */
struct expansion_key {
	struct dso *dso, *callee_dso;
	u64 address, callee_address;
};

/* A range of the expander's frames. */
struct expansion {
	size_t first, count;
	const char *callee_name; /* as the caller knows it, or NULL */
};

DEFINE_MAP(expansions, struct expansion_key, struct expansion);

struct stack_expander {
	const struct machine *machine;
	struct file_names *files;
	struct expansions expansions;
	source_stack frames;
	struct interner names;
};

struct stack_expander *stack_expander__new(const struct machine *machine, struct file_names *files)
{
	struct stack_expander *expander = xmalloc(sizeof(*expander));

	*expander = (struct stack_expander){ .machine = machine, .files = files };
	return expander;
}

void stack_expander__delete(struct stack_expander *expander)
{
	expansions__exit(&expander->expansions);
	vector__exit(&expander->frames);
	interner__exit(&expander->names);
	free(expander);
}

static void add_frames(struct stack_expander *expander, struct dso *dso, const frame_list *found)
{
	vector__for_each(frame, found)
		file_names__add(expander->files, frame->source.file);
	vector__for_each(frame, found)
		vector__push(&expander->frames, (struct stack_frame){ .function = frame->function,
								      .source = frame->source,
								      .dso = dso,
								      .address = frame->address,
								      .scope = frame->scope });
}

static void add_instruction(struct stack_expander *expander, struct code_place place)
{
	AUTO_FREE frame_list found = { 0 };

	frames__at(dso__binary(place.dso), place.address, &found);
	add_frames(expander, place.dso, &found);
}

static void add_hop(struct stack_expander *expander, const struct tail_hop *hop)
{
	if (hop->is_elsewhere)
		vector__push(&expander->frames,
			     (struct stack_frame){ .dso = hop->place.dso,
						   .address = hop->place.address });
	else
		add_instruction(expander, hop->place);
	if (hop->import)
		vector__last(&expander->frames)->function =
			demangle_briefly(hop->import, &expander->names);
}

/* DWARF may know where a call through a register leads, and knows every architecture. */
static void add_call_sites(struct stack_expander *expander, struct code_place call,
			   struct code_place callee)
{
	const struct symbol *function = dso__function_at(callee.dso, callee.address);
	AUTO_FREE frame_list found = { 0 };

	frames__of_tail_calls(
		dso__binary(call.dso), call.address,
		function ? demangle_briefly(function->raw_name, &expander->names) : "", &found);
	add_frames(expander, call.dso, &found);
}

/* Returns the name that the callee was imported by, or NULL. */
static const char *add_tail_calls(struct stack_expander *expander, struct code_place call,
				  struct code_place callee)
{
	struct tail_path path;

	if (!tail_path__find(&path, call, callee)) {
		add_call_sites(expander, call, callee);
		return NULL;
	}
	for (size_t i = 0; i < path.count; i++)
		add_hop(expander, &path.hops[i]);
	return path.callee_import ? demangle_briefly(path.callee_import, &expander->names) : NULL;
}

static struct expansion expand(struct stack_expander *expander, struct code_place place,
			       struct code_place callee)
{
	struct expansion_key key = { place.dso, callee.dso, place.address, callee.address };
	bool is_new;
	struct expansion *expansion = expansions__claim(&expander->expansions, key, &is_new);

	if (!is_new)
		return *expansion;
	expansion->first = expander->frames.count;
	if (callee.dso)
		expansion->callee_name = add_tail_calls(expander, place, callee);
	else
		add_instruction(expander, place);
	expansion->count = expander->frames.count - expansion->first;
	return *expansion;
}

enum frame_origin {
	FRAME_OF_INSTRUCTION,
	FRAME_OF_CALL,
	FRAME_OF_TAIL_CALL,
};

static void append(source_stack *frames, const struct stack_expander *expander,
		   struct expansion expansion, u32 depth, enum frame_origin origin)
{
	for (size_t i = 0; i < expansion.count; i++) {
		vector__push(frames, expander->frames.items[expansion.first + i]);
		vector__last(frames)->depth = depth;
		vector__last(frames)->is_call = origin == FRAME_OF_CALL;
		vector__last(frames)->is_tail_call = origin == FRAME_OF_TAIL_CALL;
	}
}

/* All of a function's instructions are reached in the same way. */
static struct code_place start_of_function(struct code_place place)
{
	const struct symbol *function = dso__function_at(place.dso, place.address);

	return (struct code_place){ place.dso, function ? function->start : place.address };
}

void stack_expander__add_instruction(struct stack_expander *expander, struct dso *dso, u64 address,
				     source_stack *frames)
{
	append(frames, expander,
	       expand(expander, (struct code_place){ dso, address }, (struct code_place){ 0 }), 0,
	       FRAME_OF_INSTRUCTION);
}

void stack_expander__add_stack(struct stack_expander *expander, const struct stack *stack,
			       u32 first, source_stack *frames)
{
	struct code_place callee = { 0 };

	for (u32 depth = first; depth < stack->depth; depth++) {
		const struct frame *frame = stack->frames[depth];
		struct dso *dso = machine__dso(expander->machine, (u32)frame->location.dso_id);
		struct code_place place = { dso, dso__address(dso, frame->location.offset) };

		if (frame->is_return_address) {
			struct expansion between =
				expand(expander, place, start_of_function(callee));

			/* A library's own name for a function is often an alias. */
			if (between.callee_name)
				vector__last(frames)->function = between.callee_name;
			append(frames, expander, between, depth, FRAME_OF_TAIL_CALL);
			place.address = dso__call_before(dso, place.address);
		}
		append(frames, expander, expand(expander, place, (struct code_place){ 0 }), depth,
		       frame->is_return_address ? FRAME_OF_CALL : FRAME_OF_INSTRUCTION);
		callee = place;
	}
}
