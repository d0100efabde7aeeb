// SPDX-License-Identifier: GPL-2.0-only
#include "lock/filter.h"

#include "base/strbuf.h"

/* Declares @item, with its @length, for each item of a list. */
#define FOR_EACH_ITEM(item, length, list)                                                  \
	for (const char *(item) = (list); (item) && ((length) = strcspn(item, ","), true); \
	     (item) = (item)[length] ? (item) + (length) + 1 : NULL)

static bool is_item(const char *text, const char *item, size_t length)
{
	return text && strlen(text) == length && !strncmp(text, item, length);
}

static struct error *unknown_type(const char *item, size_t length)
{
	AUTO_STRBUF known = { 0 };

	for (enum lock_type type = LOCK_UNKNOWN + 1; !lock_type__is_idle(type); type++)
		strbuf__printf(&known, " %s", lock_type__name(type));
	return error__usage("'%.*s' is none of the types%s", (int)length, item,
			    strbuf__text(&known));
}

struct error *lock_filter__parse_types(u64 *types, const char *list)
{
	size_t length;

	FOR_EACH_ITEM(item, length, list) {
		/* Upstream's manual spells this one so. */
		u64 named = is_item("rtmutex", item, length) ? 1ULL << LOCK_RT_MUTEX : 0;

		for (enum lock_type type = 0; type < LOCK_TYPE_COUNT; type++) {
			if (is_item(lock_type__name(type), item, length) ||
			    is_item(lock_type__family(type), item, length))
				named |= 1ULL << type;
		}
		if (!named)
			return unknown_type(item, length);
		*types |= named;
	}
	return NULL;
}

static bool lists_lock(const char *list, const char *name, u64 address)
{
	size_t length;

	FOR_EACH_ITEM(item, length, list) {
		char *end;

		if (is_item(name, item, length) ||
		    (strtoull(item, &end, 16) == address && end == item + length))
			return true;
	}
	return false;
}

static bool lists_frame(const char *list, const struct site *site)
{
	size_t length;

	FOR_EACH_ITEM(item, length, list) {
		vector__for_each(frame, &site->stack) {
			if (memmem(*frame, strlen(*frame), item, length))
				return true;
		}
	}
	return false;
}

bool lock_filter__passes(const struct lock_filter *filter, struct lock_names *names,
			 const struct tally_key *key)
{
	if (filter->types && !(filter->types >> key->type & 1))
		return false;
	if (filter->locks &&
	    !lists_lock(filter->locks, lock_names__of(names, key), key->lock.address))
		return false;
	return !filter->functions ||
	       lists_frame(filter->functions, sites__of(&names->profile->sites, key->stack,
							lock_type__is_user(key->type)));
}
