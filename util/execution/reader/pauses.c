// SPDX-License-Identifier: GPL-2.0-only
#include "execution/reader/pauses.h"

#include "execution/estimate.h"

enum {
	MOST_EXAMPLES = 8192,
	MOST_REPEATS = 1000, /* of one example, which bounds the work on a damaged recording */
};

static void drop_examples(struct pauses *pauses, size_t count)
{
	struct wait *examples = pauses->examples.items;

	for (size_t i = 0; i < count; i++)
		vector__exit(&examples[i].charges);
	pauses->examples.count -= count;
	if (pauses->examples.count)
		memmove(examples, examples + count, pauses->examples.count * sizeof(*examples));
}

void pauses__exit(struct pauses *pauses)
{
	drop_examples(pauses, pauses->examples.count);
	vector__exit(&pauses->examples);
}

static struct wait copy_of(const struct wait *wait)
{
	struct wait copy = *wait;

	copy.charges = (typeof(copy.charges)){ 0 };
	vector__for_each(charge, &wait->charges)
		vector__push(&copy.charges, *charge);
	return copy;
}

void pauses__add_example(struct pauses *pauses, const struct wait *wait)
{
	if (!lock_type__spins_in_kernel(wait->key.type))
		return;
	if (pauses->examples.count == MOST_EXAMPLES) {
		drop_examples(pauses, MOST_EXAMPLES / 2);
		pauses->examples_since = pauses->examples.items->since;
	}
	pauses->examples_since = pauses->examples_since ?: wait->since;
	vector__push(&pauses->examples, copy_of(wait));
}

void pauses__end(struct pauses *pauses, struct execution *execution, u64 time)
{
	if (!pauses->since)
		return;

	u64 length = MAX(time, pauses->since) - pauses->since;
	u64 window = MAX(pauses->since - pauses->examples_since, 1);
	size_t count = pauses->examples.count;
	u64 due = MIN(estimate__in_whole((double)count, window, length), (u64)MOST_REPEATS * count);

	for (size_t i = 0; i < due; i++) {
		struct wait wait = copy_of(&pauses->examples.items[i % count]);
		u64 ns = wait.until - wait.since;

		wait.since = pauses->since + length / due * i;
		wait.until = wait.since + ns;
		wait.is_estimated = true;
		if (execution__emit_wait(execution, &wait, WAIT_FINISHED))
			execution->kernel_spin_ns += ns;
	}
	drop_examples(pauses, count);
	execution->paused_ns += length;
	pauses->examples_since = time;
	pauses->since = 0;
}
