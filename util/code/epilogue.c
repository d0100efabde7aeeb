// SPDX-License-Identifier: GPL-2.0-only
#include "code/epilogue.h"

#include "base/map.h"
#include "code/function.h"

enum {
	BLOCK_BYTES = 256, /* that are decoded at a time */
	LONGEST_INSTRUCTION = 15,
	MOST_BLOCKS = 128,
};

/* One way through the code, as far as it has been followed. */
struct epilogue_path {
	u64 address;
	struct frame_position stack, frame; /* the values of those two registers */
	struct frame_layout layout;
};

DEFINE_MAP(visited_blocks, u64, bool);

struct epilogue_search {
	struct binary *binary;
	const struct architecture *architecture;
	VECTOR(struct epilogue_path) paths; /* a queue, so that the nearest return is found first */
	struct visited_blocks visited;
};

static struct frame_position sum_of(const struct epilogue_search *search,
				    const struct epilogue_path *path, const struct effect *effect)
{
	bool is_move = effect->base == REGISTER_NONE && effect->scale == 1;
	u8 source = is_move ? effect->index : effect->base;
	struct frame_position sum = { 0 };

	if (!is_move && effect->index != REGISTER_NONE)
		return sum;
	if (source == search->architecture->stack_pointer)
		sum = path->stack;
	else if (source == search->architecture->frame_pointer)
		sum = path->frame;
	sum.offset += effect->displacement;
	return sum;
}

static void apply(const struct epilogue_search *search, struct epilogue_path *path,
		  const struct effect *effect)
{
	const struct architecture *architecture = search->architecture;
	const struct frame_position sum = sum_of(search, path, effect), unknown = { 0 };
	bool has_result = effect->kind == EFFECT_SUM || effect->kind == EFFECT_LOAD;
	u32 written = effect->clobbered | (has_result ? register__bit(effect->data) : 0);

	if (effect->kind == EFFECT_LOAD && effect->data == architecture->frame_pointer)
		path->layout.saved_frame_pointer = sum;
	if (effect->kind == EFFECT_LOAD && !architecture->pushed_by_call &&
	    effect->data == architecture->link_register)
		path->layout.return_address = sum;
	if (written & register__bit(architecture->stack_pointer))
		path->stack = effect->kind == EFFECT_SUM ? sum : unknown;
	if (written & register__bit(architecture->frame_pointer))
		path->frame = effect->kind == EFFECT_SUM ? sum : unknown;
}

static void queue(struct epilogue_search *search, struct epilogue_path path, u64 address)
{
	bool *is_visited = visited_blocks__at(&search->visited, address);

	path.address = address;
	if (!*is_visited)
		vector__push(&search->paths, path);
	*is_visited = true;
}

static u64 end_of_code(const struct binary *binary, u64 address)
{
	vector__for_each(segment, &binary->segments) {
		if (segment->is_code && address - segment->address < segment->size)
			return segment->address + segment->size;
	}
	return address;
}

/* Follows @path to the next jump. Returns true if it comes to a return instead. */
static bool follow(struct epilogue_search *search, struct epilogue_path *path)
{
	u64 end = MIN(end_of_code(search->binary, path->address),
		      path->address + BLOCK_BYTES + LONGEST_INSTRUCTION + 1);
	AUTO_DECODED_FUNCTION code = { 0 };

	if (end > path->address)
		decoded_function__read(&code, search->binary,
				       &(struct symbol){ .start = path->address, .end = end });
	for (size_t i = 0; code.has_data_flow && i < code.effects.count; i++) {
		const struct effect *effect = &code.effects.items[i];

		if (effect->is_return)
			return path->stack.is_known;
		if (effect->address >= path->address + BLOCK_BYTES) {
			queue(search, *path, effect->address);
			break;
		}
		if (effect__is_jump(effect) && effect->target)
			queue(search, *path, effect->target);
		if (!effect__falls_through(effect))
			break;
		apply(search, path, effect);
	}
	return false;
}

bool epilogue__find_layout(struct binary *binary, u64 address, struct frame_layout *layout)
{
	const struct architecture *architecture = architecture__of_machine(binary->machine);
	struct epilogue_search search = { binary, .architecture = architecture };
	struct epilogue_path path = { 0 };
	bool is_found = false;

	if (!architecture)
		return false;
	path.stack = (struct frame_position){ true, architecture->stack_pointer, 0 };
	path.frame = (struct frame_position){ true, architecture->frame_pointer, 0 };
	queue(&search, path, address);
	for (size_t i = 0; !is_found && i < MIN(search.paths.count, (size_t)MOST_BLOCKS); i++) {
		path = search.paths.items[i];
		is_found = follow(&search, &path);
	}
	vector__exit(&search.paths);
	visited_blocks__exit(&search.visited);

	*layout = path.layout;
	layout->caller_stack = path.stack;
	layout->caller_stack.offset += architecture->pushed_by_call;
	if (architecture->pushed_by_call)
		layout->return_address = path.stack;
	return is_found;
}
