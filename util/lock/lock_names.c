// SPDX-License-Identifier: GPL-2.0-only
#include "lock/lock_names.h"

#include "names/lock_takers/takers.h"
#include "runtime/runtime.h"

/* The first call of a queue lock's waiter is given that waiter's own word, and not the lock. */
static const char *type_at(struct lock_names *names, const struct lock_site *site, bool is_queue)
{
	const char *type = NULL;

	for (size_t i = is_queue; !type && i < site->call_count; i++)
		type = namer__lock_argument(names->namer, site->calls[i]);
	if (!type && is_queue && site->sole_lock_wrapper.dso)
		return namer__variable_of_function(names->namer, site->sole_lock_wrapper.dso,
						   site->sole_lock_wrapper.address);
	return type;
}

static const char *variable_at(struct lock_names *names, const struct wait_key *key, u64 time)
{
	const struct task *task = machine__task(names->namer->machine, key->task);
	const char *name =
		key->lock.space == SPACE_NONE
			? NULL
			: namer__static_lock(names->namer, task->space, key->lock.address, time);

	if (!name || runtimes__match(PROXY_WORD_TABLES, name))
		return NULL;
	return runtimes__name_lock(name, &names->namer->texts);
}

static void weigh_site(struct named_lock *lock, const struct lock_site *site, u64 ns)
{
	if (!lock->site || ns > lock->site_ns) {
		lock->site = site;
		lock->site_ns = ns;
	}
}

static void learn_user_lock(struct lock_names *names, const struct wait_key *key, u64 time, u64 ns)
{
	struct named_lock *lock = named_locks__at(&names->locks, key->lock);
	const struct lock_site *site =
		sites__of(&names->profile->execution.sites, key->stack, true);

	if (!lock->site)
		lock->variable = variable_at(names, key, time);
	weigh_site(lock, site, ns);
	if (lock->variable || !lock_type__has(key->type, TRAIT_ARGUMENT) ||
	    (lock->type && ns <= lock->type_ns))
		return;

	const char *type = type_at(names, site, key->type == LOCK_QUEUE);

	if (!type && key->type == LOCK_FUTEX)
		type = site->atomic_name;
	if (type) {
		lock->type = type;
		lock->type_ns = ns;
	}
}

static const char *name_from_kernel_stack(struct lock_names *names, const struct wait_key *key)
{
	return sites__kernel_lock(&names->profile->execution.sites, key->lock.address, key->type,
				  key->stack);
}

/* A name such as "&wq_head->lock" fits the locks of many different things. */
static bool is_vague(const char *name)
{
	return !name || lock_taking__of_container(name);
}

static void learn_kernel_lock(struct lock_names *names, const struct wait_key *key, u64 ns)
{
	struct named_lock *lock = named_locks__at(&names->locks, key->lock);
	const char *name = name_from_kernel_stack(names, key);

	if (!name)
		weigh_site(lock, sites__of(&names->profile->execution.sites, key->stack, false),
			   ns);
	if (is_vague(name))
		return;
	lock->is_disputed |= lock->variable && lock->variable != name;
	lock->variable = name;
}

void lock_names__init(struct lock_names *names, struct lock_profile *profile)
{
	*names = (struct lock_names){ .profile = profile,
				      .namer = &profile->execution.input->namer };

	map__for_each(entry, &profile->totals.tallies) {
		const struct tally *tally = &entry->value;

		if (!tally->waits.count && !tally__cost(tally))
			continue;
		if (lock_type__is_user(entry->key.type))
			learn_user_lock(names, &entry->key, tally->first_time, tally__cost(tally));
		else if (!entry->key.name)
			learn_kernel_lock(names, &entry->key, tally__cost(tally));
	}
	vector__for_each(stuck, &profile->totals.stuck) {
		if (lock_type__is_user(stuck->key.type))
			learn_user_lock(names, &stuck->key, stuck->since, stuck->ns);
	}
}

void lock_names__exit(struct lock_names *names)
{
	named_locks__exit(&names->locks);
}

/* Where a wait's own stack does not tell, those of the other waits for that address may. */
static const char *name_kernel_lock(struct lock_names *names, const struct wait_key *key,
				    const struct named_lock *lock)
{
	const char *name = name_from_kernel_stack(names, key);

	if (is_vague(name) && lock && lock->variable && !lock->is_disputed)
		return lock->variable;
	if (name || !lock || !lock->site || !lock->site->kernel_function || !key->type)
		return name;
	return interner__printf(&names->namer->texts, "%s in %s", lock_type__family(key->type),
				lock->site->kernel_function);
}

static const char *name_by_code(struct lock_names *names, enum lock_type type,
				const struct lock_site *site)
{
	const char *line = namer__line(names->namer, site->source);
	const char *callee = type == LOCK_QUEUE ? site->wrapper : NULL;

	if (lock_type__has(type, TRAIT_NAMED_BY_CALL))
		callee = site->call.name;
	if (!callee && !line && !lock_type__is_idle(type))
		callee = type == LOCK_USER_MUTEX      ? "mutex"
			 : type == LOCK_USER_SPINLOCK ? "spinlock"
						      : "lock";
	if (!callee || !site->function)
		return line ?: site->function;
	return interner__printf(&names->namer->texts, "%s in %s", callee, site->function);
}

const char *lock_names__of(struct lock_names *names, const struct wait_key *key)
{
	if (key->name)
		return key->name->bytes;
	if (lock_types[key->type].sole_name)
		return interner__string(&names->namer->texts, lock_types[key->type].sole_name);

	const struct named_lock *lock = named_locks__find(&names->locks, key->lock);

	if (!lock_type__is_user(key->type))
		return name_kernel_lock(names, key, lock);
	return lock ? lock->variable ?: lock->type ?: name_by_code(names, key->type, lock->site) : NULL;
}

const char *lock_names__or_address(struct lock_names *names, const struct wait_key *key)
{
	return lock_names__of(names, key) ?: lock_id__text(key->lock, &names->namer->texts);
}
