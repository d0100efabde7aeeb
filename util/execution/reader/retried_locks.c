// SPDX-License-Identifier: GPL-2.0-only
#include "execution/reader/retried_locks.h"

#include "execution/thresholds.h"

static bool has_working_sibling(const struct execution *execution, const struct task *task)
{
	const struct actor_summary *own = &execution->actors[task->thread];
	u32 parent = execution__task(execution, task->thread)->parent;

	for (u32 id = 0; id < execution->actor_count; id++) {
		const struct task *other = execution__task(execution, id);
		const struct actor_summary *life = &execution->actors[other->thread];

		if (other->pid != task->pid && !strcmp(other->comm, task->comm) &&
		    execution__task(execution, other->thread)->parent == parent &&
		    execution__works(execution, other->thread) &&
		    life->first_time < own->last_time && own->first_time < life->last_time)
			return true;
	}
	return false;
}

static bool tries_lock(struct execution *execution, const struct stack *stack)
{
	const struct lock_site *site = sites__of(&execution->sites, stack, true);

	return site->dso && (function__calls_word(site->dso, site->address, "trylock") ||
			     function__calls_word(site->dso, site->address, "try_lock"));
}

static bool is_retried_lock(struct execution *execution, const struct wait_places_entry *entry)
{
	const struct wait_place *place = &entry->value;
	const struct task *task = execution__task(execution, place->task);
	const struct actor_summary *actor = &execution->actors[task->thread];

	if (entry->key.call_type != LOCK_TIMER || !execution__works(execution, task->thread) ||
	    2 * place->beside_work_ns <= place->total_ns)
		return false;
	if (tries_lock(execution, entry->key.stack))
		return true;
	return place->retries >= FEWEST_RETRIES && 2 * place->retried_ns > place->total_ns &&
	       percent_of(actor->accompanied_ns, actor->on_cpu_ns) <= MOST_ACCOMPANIED_PERCENT &&
	       (place->has_many_waiters || has_working_sibling(execution, task));
}

void wake_graph__find_retried_locks(struct wake_graph *graph, struct execution *execution)
{
	map__for_each(place, &graph->places)
		place->value.is_retried_lock = is_retried_lock(execution, place);
}
