// SPDX-License-Identifier: GPL-2.0-only
#include "leaks/holders.h"

static int compare_births(const void *left, const void *right)
{
	const struct leak *a = left, *b = right;

	return COMPARE(a->object->birth, b->object->birth);
}

static bool seems_held(const struct leak *leak)
{
	return leak->is_put_by_holders || (leak->object->is_part && leak->object->count == 1);
}

void leaks__infer_holders(struct leak *leaks, size_t count, const void *context UNUSED)
{
	AUTO_VECTOR(const struct leak *) roots = { 0 };

	qsort(leaks, count, sizeof(*leaks), compare_births);
	for (size_t i = 0; i < count; i++) {
		if (!seems_held(&leaks[i]))
			vector__push(&roots, &leaks[i]);
	}
	for (size_t i = 0, nearest = 0; roots.count && i < count; i++) {
		u64 birth = leaks[i].object->birth;

		while (nearest + 1 < roots.count &&
		       roots.items[nearest]->object->birth +
				       roots.items[nearest + 1]->object->birth <
			       2 * birth)
			nearest++;
		if (seems_held(&leaks[i]))
			leaks[i].holder = leaks[i].root = roots.items[nearest];
	}
}
