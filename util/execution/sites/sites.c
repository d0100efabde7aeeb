// SPDX-License-Identifier: GPL-2.0-only
#include "execution/sites/sites.h"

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
	call_by_stack__exit(&sites->polled_calls);
	lock_wrappers__exit(&sites->wrappers);
}

void sites__note_call(struct sites *sites, const struct stack *stack, const char *name)
{
	*call_by_stack__at(&sites->polled_calls, stack) = name;
}

static struct system_call find_call(struct sites *sites, const struct stack *stack)
{
	const char *const *polled = call_by_stack__find(&sites->polled_calls, stack);

	if (!polled)
		return system_call__of(sites->namer, stack);
	return (struct system_call){ .name = interner__string(&sites->namer->texts, *polled) };
}

const struct lock_site *sites__of(struct sites *sites, const struct stack *stack, bool is_user)
{
	struct lock_site **known =
		site_by_stack__at(&sites->by_stack, (struct site_key){ stack, is_user });

	if (*known)
		return *known;

	struct lock_site *site = *known = xcalloc(1, sizeof(*site));

	site->primitive.type = LOCK_FUTEX;
	if (!stack)
		return site;
	if (is_user)
		site->call = find_call(sites, stack);
	else if (stack->kernel_depth)
		site__read_kernel_stack(site, sites, stack);
	site__read_user_stack(site, sites, stack, is_user);
	return site;
}
