// SPDX-License-Identifier: GPL-2.0-only
#include "lock/filter.h"

#include "base/str.h"
#include "base/strbuf.h"

static struct error *unknown_type(const char *word)
{
	AUTO_STRBUF known = { 0 };

	for (enum lock_type type = LOCK_UNKNOWN + 1; type < LOCK_TYPE_COUNT; type++)
		strbuf__printf(&known, " %s", lock_type__name(type));
	return error__usage("'%s' is none of the types%s", word, strbuf__text(&known));
}

struct error *lock_filter__parse_types(u64 *types, const char *list)
{
	str__for_each_piece(word, list, ",") {
		/* Upstream's manual spells this one so. */
		u64 named = !strcmp(word, "rtmutex") ? 1ULL << LOCK_RT_MUTEX : 0;

		for (enum lock_type type = LOCK_UNKNOWN + 1; type < LOCK_TYPE_COUNT; type++) {
			if (!strcmp(word, lock_type__name(type)) ||
			    !strcmp(word, lock_type__family(type)))
				named |= 1ULL << type;
		}
		if (!named)
			return unknown_type(word);
		*types |= named;
	}
	return NULL;
}

static bool lists_address(const char *list, u64 address)
{
	str__for_each_piece(word, list, ",") {
		char *end;

		if (strtoull(word, &end, 16) == address && !*end)
			return true;
	}
	return false;
}

static bool lists_frame(const char *list, const struct lock_site *site)
{
	str__for_each_piece(word, list, ",") {
		vector__for_each(frame, &site->stack) {
			if (strstr(*frame, word))
				return true;
		}
	}
	return false;
}

/* The leading slash is optional. */
static bool lists_cgroup(const char *list, const char *path)
{
	return str__is_listed(list, path) ||
	       (path[0] == '/' && path[1] && str__is_listed(list, path + 1));
}

bool lock_filter__passes(const struct lock_filter *filter, struct lock_names *names,
			 const struct wait_key *key)
{
	if (filter->types && !(filter->types >> key->type & 1))
		return false;
	if (filter->locks && !str__is_listed(filter->locks, lock_names__of(names, key) ?: "") &&
	    !lists_address(filter->locks, key->lock.address))
		return false;
	if (filter->cgroup_names &&
	    !lists_cgroup(filter->cgroup_names, task_cgroups__of(filter->cgroups, key->task)))
		return false;
	return !filter->functions ||
	       lists_frame(filter->functions, sites__of(&names->profile->execution.sites,
							key->stack, lock_type__is_user(key->type)));
}
