// SPDX-License-Identifier: GPL-2.0-only
#include "session/resolver.h"

#include "base/hash_index.h"

/* Addresses that are this close share a place in the cache. */
enum {
	SPAN_GRAIN_BITS = 16
};

void resolver__init(struct resolver *resolver, const struct machine *machine)
{
	memset(resolver, 0, sizeof(*resolver));
	resolver->machine = machine;
	resolver->kernel_space = machine__kernel_space(machine);
}

const struct mapping_span *resolver__span(struct resolver *resolver,
					  const struct address_space *space, u64 address, u64 time)
{
	u64 hash = hash__mix((u64)space->id << 48, address >> SPAN_GRAIN_BITS);
	struct resolver_span *cached = &resolver->spans[hash % RESOLVER_SPANS];
	const struct mapping_span *span = &cached->span;

	time = resolver__time(time);
	if (unlikely(cached->space != space || address < span->first_address ||
		     address > span->last_address || time < span->first_time ||
		     time > span->last_time))
		*cached = (struct resolver_span){ space,
						  address_space__search(space, address, time) };
	return span;
}

struct location resolver__locate(struct resolver *resolver, const struct task *task, u8 cpumode,
				 u64 address, u64 time)
{
	const struct mapping *mapping = NULL;

	if (cpumode == PERF_RECORD_MISC_USER)
		mapping = resolver__mapping(resolver, task->space, address, time);
	else if (cpumode == PERF_RECORD_MISC_KERNEL)
		mapping = resolver__mapping(resolver, resolver->kernel_space, address, time);

	if (!mapping)
		return (struct location){ address, DSO_ID_UNKNOWN };
	return (struct location){ address - mapping->start + mapping->offset, mapping->dso_id };
}
