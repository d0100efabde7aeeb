// SPDX-License-Identifier: GPL-2.0-only
#include "execution/reader/owners.h"

#include "execution/stream.h"
#include "execution/thresholds.h"
#include "names/own_code.h"
#include "runtime/primitives.h"

void lock_owners__exit(struct lock_owners *owners)
{
	owner_by_lock__exit(&owners->by_lock);
	holding_stacks__exit(&owners->holding);
	stack_index__exit(&owners->known);
}

static const struct stack *outer_part(struct lock_owners *owners, const struct stack *stack,
				      size_t first)
{
	size_t depth = stack->depth - first;
	AUTO_FREE struct location *frames = xcalloc(depth, sizeof(*frames));

	for (size_t i = 0; i < depth; i++)
		frames[i] = stack->frames[first + i]->location;
	frames[0].offset -= stack->frames[first]->is_return_address;
	return stack_table__add(&owners->execution->input->stacks,
				&(struct walked_stack){ .frames = frames, .depth = depth },
				&owners->known);
}

/* Returns NULL if no function of @stack takes a lock. */
static const struct stack *holding_part(struct lock_owners *owners, const struct stack *stack)
{
	bool is_new;
	const struct stack **part = holding_stacks__claim(&owners->holding, stack, &is_new);

	for (size_t i = stack->kernel_depth; is_new && !*part && i < stack->depth; i++) {
		struct code_name code = namer__frame(&owners->execution->input->namer,
						     stack->frames[i], CODE_FUNCTION);
		AUTO_FREE source_stack functions = { 0 };

		if (!function__calls_word(code.dso, code.address, "lock"))
			continue;
		stack_expander__add_instruction(owners->execution->input->namer.expander, code.dso,
						code.address, &functions);
		if (source_stack__find_own_frame(&functions))
			*part = outer_part(owners, stack, i);
	}
	return *part;
}

const struct stack *lock_owners__find_stack(struct lock_owners *owners, const struct task *owner,
					    u64 from, u64 until)
{
	struct recent_periods recent =
		period_stream__recent(owners->execution->stream, owner, until);
	const struct period *period = &recent.period;
	const struct stack *longest = NULL;
	u64 longest_ns = 0;

	do {
		/* A sample just before a hold may be of the same code, but a sleep there is not. */
		bool is_evidence =
			period__is_on_cpu(period) ||
			(period->provenance == PROVENANCE_OBSERVED && period->end > from);
		const struct stack *part =
			period->stack && is_evidence ? holding_part(owners, period->stack) : NULL;
		u64 start = MAX(period->start, from),
		    ns = 1 + MAX(MIN(period->end, until), start) - start;

		if (part && period->start <= until && ns > longest_ns) {
			longest = part;
			longest_ns = ns;
		}
	} while (period->start + SAMPLE_REACH_NS > from && recent_periods__step_back(&recent));
	return longest;
}
