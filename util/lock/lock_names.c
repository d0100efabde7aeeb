// SPDX-License-Identifier: GPL-2.0-only
#include "lock/lock_names.h"

static const char *kept(struct lock_names *names, const char *text)
{
	return text ? interner__string(&names->profile->sites.texts, text) : NULL;
}

static const char *type_at(struct lock_names *names, const struct site *site)
{
	const char *type = NULL;

	for (size_t i = 0; !type && i < site->call_count; i++)
		type = lock_namer__by_call(names->namer, site->calls[i]);
	return kept(names, type);
}

static void learn(struct lock_names *names, const struct tally_key *key, u64 time, u64 ns)
{
	struct lock_profile *profile = names->profile;
	struct user_lock *lock = user_locks__at(&names->user_locks, key->lock);
	const struct site *site = sites__of(&profile->sites, key->stack, true);
	const struct address_space *space =
		machine__task(profile->session->machine, key->task)->space;

	if (!lock->site)
		lock->variable = kept(names, lock_namer__by_address(names->namer, space,
								    key->lock.address, time));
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
	*names = (struct lock_names){ .profile = profile,
				      .namer = lock_namer__new(profile->session->machine) };

	map__for_each(tally, &profile->ledger.tallies) {
		if (lock_type__is_user(tally->key.type) && tally->value.waits.count)
			learn(names, &tally->key, tally->value.first_time,
			      tally->value.waits.total_ns);
	}
	vector__for_each(stuck, &profile->ledger.stuck) {
		if (lock_type__is_user(stuck->key.type))
			learn(names, &stuck->key, stuck->since, stuck->ns);
	}
}

void lock_names__exit(struct lock_names *names)
{
	lock_namer__delete(names->namer);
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
		return kept(names, "GIL");

	const struct user_lock *lock = user_locks__find(&names->user_locks, key->lock);

	if (!lock || lock->variable || lock->type)
		return lock ? lock->variable ?: lock->type : NULL;
	if (!lock->site->source.file)
		return lock->site->function;
	return interner__printf(&sites->texts, "%s:%u",
				machine__short_path(sites->machine, lock->site->source.file),
				lock->site->source.line);
}
