// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/spare_stacks.h"

enum {
	/* So many stacks take 4 MB at most. Beyond that the recorder starts afresh. */
	MOST_SPARES = 256
};

static struct sleep_position position_of(const struct sleeper *waiter)
{
	return (struct sleep_position){ (u64)waiter->tid, waiter->sp, waiter->pc };
}

void spare_stacks__release(struct spare_stacks *spares)
{
	map__for_each(spare, spares)
		strbuf__exit(&spare->value);
	spare_stacks__exit(spares);
	*spares = (struct spare_stacks){ 0 };
}

void spare_stacks__keep(struct spare_stacks *spares, const struct sleeper *waiter,
			const struct strbuf *stack)
{
	if (!stack->length)
		return;
	if (map__count(spares) == MOST_SPARES)
		spare_stacks__release(spares);

	struct strbuf *spare = spare_stacks__at(spares, position_of(waiter));

	strbuf__truncate(spare, 0);
	strbuf__add(spare, stack->bytes, stack->length);
}

void spare_stacks__supply(const struct spare_stacks *spares, const struct sleeper *waiter,
			  struct strbuf *stack)
{
	const struct strbuf *spare = spare_stacks__find(spares, position_of(waiter));
	const u64 no_caller = 0;

	strbuf__truncate(stack, 0);
	if (spare)
		strbuf__add(stack, spare->bytes, spare->length);
	else
		strbuf__add(stack, &no_caller, sizeof(no_caller));
}
