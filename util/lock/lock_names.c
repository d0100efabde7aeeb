// SPDX-License-Identifier: GPL-2.0-only
#include "lock/lock_names.h"

static const char *type_at(struct lock_names *names, const struct lock_site *site)
{
	const char *type = NULL;

	for (size_t i = 0; !type && i < site->call_count; i++)
		type = namer__lock_argument(names->namer, site->calls[i]);
	return type;
}

static void learn(struct lock_names *names, const struct tally_key *key, u64 time, u64 ns)
{
	struct lock_profile *profile = names->profile;
	struct user_lock *lock = user_locks__at(&names->user_locks, key->lock);
	const struct lock_site *site = sites__of(&profile->sites, key->stack, true);
	const struct address_space *space =
		machine__task(profile->session->machine, key->task)->space;

	if (!lock->site)
		lock->variable = namer__static_lock(names->namer, space, key->lock.address, time);
	if (!lock->site || ns > lock->site_ns) {
		lock->site = site;
		lock->site_ns = ns;
	}
	if (!lock->variable && key->type != LOCK_JOIN && (!lock->type || ns > lock->type_ns) &&
	    type_at(names, site)) {
		lock->type = type_at(names, site);
		lock->type_ns = ns;
	}
}

void lock_names__init(struct lock_names *names, struct lock_profile *profile)
{
	*names = (struct lock_names){ .profile = profile, .namer = &profile->input->namer };

	map__for_each(tally, &profile->totals.tallies) {
		if (lock_type__is_user(tally->key.type) && tally->value.waits.count)
			learn(names, &tally->key, tally->value.first_time,
			      tally->value.waits.total_ns);
	}
	vector__for_each(stuck, &profile->totals.stuck) {
		if (lock_type__is_user(stuck->key.type))
			learn(names, &stuck->key, stuck->since, stuck->ns);
	}
}

void lock_names__exit(struct lock_names *names)
{
	user_locks__exit(&names->user_locks);
}

const char *lock_names__of(struct lock_names *names, const struct tally_key *key)
{
	struct sites *sites = &names->profile->sites;

	if (key->name)
		return key->name->bytes;
	if (!lock_type__is_user(key->type))
		return sites__kernel_variable(sites, key->lock.address);
	if (key->type == LOCK_GIL)
		return interner__string(&names->namer->texts, "GIL");

	const struct user_lock *lock = user_locks__find(&names->user_locks, key->lock);

	if (!lock || lock->variable || lock->type)
		return lock ? lock->variable ?: lock->type : NULL;
	return namer__line(names->namer, lock->site->source) ?: lock->site->function;
}
