// SPDX-License-Identifier: GPL-2.0-only
#include "names/lock_takers/takers.h"

#include <assert.h>

#include "base/str.h"

static void add_row(struct taker_index *index, const struct lock_takers *row)
{
	str__for_each_piece(function, row->functions, " ") {
		u32 id = interner__add(&index->functions, function, strlen(function))->id;
		const char **lock =
			locks_by_taker__at(&index->locks, (struct taker_key){ id, row->taking });

		assert(!*lock);
		*lock = row->lock;
	}
}

void taker_index__init(struct taker_index *index)
{
	static const struct lock_takers *const tables[] = {
		lock_takers__disks,   lock_takers__files, lock_takers__memory,
		lock_takers__network, lock_takers__tasks,
	};

	*index = (struct taker_index){ 0 };
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		for (const struct lock_takers *row = tables[i]; row->lock; row++)
			add_row(index, row);
	}
}

void taker_index__exit(struct taker_index *index)
{
	interner__exit(&index->functions);
	locks_by_taker__exit(&index->locks);
}

/* The body of a system call may be inlined into any of its stubs. */
static const char *without_stub_prefix(const char *symbol)
{
	static const char *const prefixes[] = { "__do_", "__se_", "__x64_", "__ia32_", "__arm64_" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		const char *rest = str__after(symbol, prefixes[i]);

		if (rest && str__starts_with(rest, "sys_"))
			return rest;
	}
	return symbol;
}

const char *taker_index__lock(const struct taker_index *index, const char *symbol,
			      enum lock_taking taking)
{
	const char *name = without_stub_prefix(symbol);
	const struct interned *function =
		interner__find(&index->functions, name, strcspn(name, "."));

	if (!function)
		return NULL;

	const char **lock =
		locks_by_taker__find(&index->locks, (struct taker_key){ function->id, taking });

	return lock ? *lock : NULL;
}

enum lock_taking lock_taking__of_container(const char *lock)
{
	if (!strcmp(lock, "&lockref->lock"))
		return TAKES_LOCKREF;
	if (!strcmp(lock, "&wq_head->lock"))
		return TAKES_WAIT_QUEUE;
	return strcmp(lock, "&list->lock") ? TAKES_NOTHING : TAKES_SKB_QUEUE;
}
