// SPDX-License-Identifier: GPL-2.0-only
#include "ui/outlets.h"
#include "ui/stack_set.h"

void stacks__render_folded(const struct stacks *stacks, FILE *out)
{
	GUARD(stack_set__exit) struct stack_set set = { .separator = ';' };

	stack_set__add(&set, stacks, 0);
	stack_set__sort(&set);
	vector__for_each(sum, &set.sums) {
		for (size_t i = 0; i < sum->depth; i++) {
			fputs(stack_set__name(&set, sum->frames[i]), out);
			fputc(i + 1 < sum->depth ? ';' : ' ', out);
		}
		fprintf(out, "%" PRIu64 "\n", sum->weight);
	}
}
