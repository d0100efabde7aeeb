// SPDX-License-Identifier: GPL-2.0-only
#include "stack/table.h"

#include <assert.h>

void stack_table__init(struct stack_table *table)
{
	*table = (struct stack_table){ .lock = PTHREAD_MUTEX_INITIALIZER };
}

void stack_table__exit(struct stack_table *table)
{
	frames_by_key__exit(&table->frames);
	stack_index__exit(&table->stacks);
	arena__exit(&table->arena);
}

void stack_index__exit(struct stack_index *index)
{
	vector__exit(&index->stacks);
	hash_index__exit(&index->positions);
}

static u32 hash_of(const struct walked_stack *walked)
{
	u64 state = walked->kernel_depth;

	for (size_t i = 0; i < walked->depth; i++)
		state = hash__mix(state,
				  walked->frames[i].offset + (walked->frames[i].dso_id << 40));
	return (u32)(state ^ state >> 32);
}

static bool is_same(const struct stack *stack, const struct walked_stack *walked)
{
	if (stack->depth != walked->depth || stack->kernel_depth != walked->kernel_depth)
		return false;
	for (size_t i = 0; i < walked->depth; i++) {
		if (memcmp(&stack->frames[i]->location, &walked->frames[i],
			   sizeof(struct location)) != 0)
			return false;
	}
	return true;
}

static const struct stack *stack_index__find(const struct stack_index *index,
					     const struct walked_stack *walked, u32 hash)
{
	for (const struct hash_slot *slot = NULL;
	     (slot = hash_index__next(&index->positions, hash, slot));) {
		if (is_same(index->stacks.items[slot->place - 1], walked))
			return index->stacks.items[slot->place - 1];
	}
	return NULL;
}

static void stack_index__add(struct stack_index *index, const struct stack *stack, u32 hash)
{
	hash_index__append(&index->positions, hash);
	vector__push(&index->stacks, stack);
}

static const struct frame *add_frame(struct stack_table *table, struct frame frame)
{
	struct frame_key key = { frame.location.offset, frame.location.dso_id << 2 |
								frame.is_in_kernel << 1 |
								frame.is_return_address };
	const struct frame **kept = frames_by_key__at(&table->frames, key);

	if (!*kept) {
		frame.id = (u32)map__count(&table->frames) - 1;
		*kept = arena__copy(&table->arena, &frame, sizeof(frame));
	}
	return *kept;
}

static const struct stack *add_stack(struct stack_table *table, const struct walked_stack *walked,
				     u32 hash)
{
	struct stack *stack = arena__alloc(&table->arena, 1,
					   sizeof(*stack) + walked->depth * sizeof(struct frame *));

	assert(walked->kernel_depth <= walked->depth);
	stack->id = (u32)table->stacks.stacks.count;
	stack->depth = (u32)walked->depth;
	stack->kernel_depth = (u32)walked->kernel_depth;

	/* An interrupt leaves addresses on the kernel's stack that no call precedes. */
	for (size_t i = 0; i < walked->depth; i++)
		stack->frames[i] =
			add_frame(table, (struct frame){
						 .location = walked->frames[i],
						 .is_in_kernel = i < walked->kernel_depth,
						 .is_return_address = walked->kernel_depth < i,
					 });
	stack_index__add(&table->stacks, stack, hash);
	return stack;
}

const struct stack *stack_table__add(struct stack_table *table, const struct walked_stack *walked,
				     struct stack_index *known)
{
	u32 hash = hash_of(walked);
	const struct stack *stack = stack_index__find(known, walked, hash);

	if (likely(stack))
		return stack;
	pthread_mutex_lock(&table->lock);
	stack = stack_index__find(&table->stacks, walked, hash) ?: add_stack(table, walked, hash);
	pthread_mutex_unlock(&table->lock);
	stack_index__add(known, stack, hash);
	return stack;
}

const struct frame *stack_table__add_instruction(struct stack_table *table,
						 struct location location, bool is_in_kernel)
{
	pthread_mutex_lock(&table->lock);

	const struct frame *frame =
		add_frame(table, (struct frame){ location, .is_in_kernel = is_in_kernel });

	pthread_mutex_unlock(&table->lock);
	return frame;
}

void stack_table__warn_of_cut_stacks(struct stack_table *table, struct notes *notes)
{
	if (table->has_warned || !stack_ends__total(&table->ends))
		return;
	table->has_warned = true;
	stack_ends__warn(&table->ends, notes);
}
