// SPDX-License-Identifier: GPL-2.0-only
#include "lock/sites.h"

void sites__forget(struct sites *sites)
{
	map__for_each(entry, &sites->by_stack) {
		vector__exit(&entry->value->stack);
		vector__exit(&entry->value->callers);
		free(entry->value);
	}
	site_by_stack__exit(&sites->by_stack);
}

void sites__exit(struct sites *sites)
{
	sites__forget(sites);
}

const struct lock_site *sites__of(struct sites *sites, const struct stack *stack, bool is_user)
{
	if (!stack) {
		sites->nowhere.type = LOCK_FUTEX;
		return &sites->nowhere;
	}

	struct lock_site **site = site_by_stack__at(&sites->by_stack, stack);

	if (!*site) {
		*site = xcalloc(1, sizeof(**site));
		(is_user ? site__read_user_stack : site__read_kernel_stack)(*site, sites, stack);
	}
	return *site;
}
