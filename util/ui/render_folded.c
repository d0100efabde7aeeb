// SPDX-License-Identifier: GPL-2.0-only
#include "ui/outlets.h"
#include "ui/stack_set.h"

enum stack_origin {
	FROM_BASELINE,
	FROM_RECORDING,
};

static bool have_same_frames(const struct stack_sum *a, const struct stack_sum *b)
{
	return a->depth == b->depth && !memcmp(a->frames, b->frames, a->depth * sizeof(u32));
}

void stacks__render_folded(const struct stacks *stacks, FILE *out)
{
	GUARD(stack_set__exit) struct stack_set set = { .separator = ';' };

	stack_set__add(&set, stacks, FROM_RECORDING);
	if (stacks->baseline)
		stack_set__add(&set, stacks->baseline, FROM_BASELINE);
	stack_set__sort(&set);
	for (size_t next = 0; next < set.sums.count;) {
		const struct stack_sum *sum = &set.sums.items[next];
		u64 weights[] = { [FROM_BASELINE] = 0, [FROM_RECORDING] = 0 };

		for (; next < set.sums.count && have_same_frames(sum, &set.sums.items[next]);
		     next++)
			weights[set.sums.items[next].origin] = set.sums.items[next].weight;
		for (size_t i = 0; i < sum->depth; i++) {
			fputs(stack_set__name(&set, sum->frames[i]), out);
			fputc(i + 1 < sum->depth ? ';' : ' ', out);
		}
		if (stacks->baseline)
			fprintf(out, "%" PRIu64 " ", weights[FROM_BASELINE]);
		fprintf(out, "%" PRIu64 "\n", weights[FROM_RECORDING]);
	}
}
