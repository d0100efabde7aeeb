// SPDX-License-Identifier: GPL-2.0-only
#include "lock/functions.h"

struct function_share {
	const char *function;
	const char *file, *source; /* of the line with most of the wait */
	u64 line;
	u64 wait_ns;
	double percent;
	u64 line_ns;
	const struct lock_site *site;
};

DEFINE_MAP(share_by_function, const char *, struct function_share);
DEFINE_MAP(ns_by_label, const char *, u64);

struct function_sums {
	struct lock_profile *profile;
	struct share_by_function shares;
	struct ns_by_label lines;
};

static void function_sums__exit(struct function_sums *sums)
{
	share_by_function__exit(&sums->shares);
	ns_by_label__exit(&sums->lines);
}

#define AT(member) offsetof(struct function_share, member)
/* clang-format off */
#define SHARE_COLUMNS(who, help) \
	{ "wait_ns", "wait", CELL_NANOSECONDS, ROLE_MEASURE, AT(wait_ns), 12, help }, \
	{ "percent", "share", CELL_PERCENT, ROLE_MEASURE, AT(percent), 8, "that, of the lock's whole wait" }, \
	{ "function", who, CELL_TEXT, ROLE_NAME, AT(function), -28, "the program's own function" }, \
	{ "source", "source", CELL_TEXT, ROLE_LABEL, AT(source), -1, "its line with most of the wait" }, \
	{ "file", NULL, CELL_TEXT, ROLE_LABEL, AT(file), 0, "the path of that line's file" }, \
	{ "line", NULL, CELL_COUNT, ROLE_LABEL, AT(line), 0, "that line's number" }

static const struct column waiter_columns[] = {
	SHARE_COLUMNS("waiter", "how long it waited"),
}, holder_columns[] = {
	SHARE_COLUMNS("holder", "how long others waited while it held the lock"),
};
/* clang-format on */

static void add_share(struct function_sums *sums, struct holder who, bool is_user, u64 ns)
{
	struct sites *sites = &sums->profile->sites;
	const struct lock_site *site = sites__of(sites, who.stack, is_user);
	const char *function = blame__name(who.blame) ?: site->function;

	if (!function)
		function = interner__printf(&sites->namer->texts, "[thread %s]",
					    machine__task(sites->machine, who.task)->comm);

	struct function_share *share = share_by_function__at(&sums->shares, function);
	u64 line_ns = *ns_by_label__at(&sums->lines, site->label) += ns;

	share->function = function;
	share->wait_ns += ns;
	if (line_ns >= share->line_ns) {
		share->site = site;
		share->file = site->source.file;
		share->line = site->source.line;
		share->line_ns = line_ns;
	}
}

static void add_tally(struct function_sums *sums, const struct tallies_entry *tally,
		      enum wait_side side)
{
	bool is_user = lock_type__is_user(tally->key.type);

	if (side == SIDE_WAITERS && tally->value.waits.count)
		add_share(sums, (struct holder){ tally->key.stack, tally->key.task, BLAME_HOLDER },
			  is_user, tally->value.waits.total_ns);
	for (size_t i = 0; side == SIDE_HOLDERS && i < tally->value.charge_count; i++)
		add_share(sums, charge__holder(&tally->value.charges[i]), is_user,
			  tally->value.charges[i].value.total_ns);
}

static bool code_of_site(const struct lock_site *site, struct code_ref *code)
{
	*code = (struct code_ref){ site->dso, site->address };
	return site->dso;
}

static bool code_of_share(void *context UNUSED, const void *share, struct code_ref *code)
{
	return code_of_site(((const struct function_share *)share)->site, code);
}

static int compare_shares(const void *left, const void *right)
{
	const struct function_share *a = left, *b = right;

	return ORDER_BY(COMPARE(b->wait_ns, a->wait_ns), strcmp(a->function, b->function));
}

struct section lock_row__functions(const struct lock_row *row, enum wait_side side,
				   struct lock_profile *profile, struct view *view)
{
	GUARD(function_sums__exit) struct function_sums sums = { .profile = profile };
	size_t count = 0;

	for (size_t i = 0; i < row->tally_count; i++)
		add_tally(&sums, row->tallies[i], side);

	struct function_share *shares =
		arena__new(&view->arena, struct function_share, map__count(&sums.shares));

	map__for_each(entry, &sums.shares) {
		struct function_share *share = &shares[count++];

		*share = entry->value;
		share->percent = percent_of(share->wait_ns, row->wait_total_ns);
		if (share->file)
			share->source = namer__line(profile->sites.namer, share->site->source);
		else
			share->line = CELL_ABSENT;
	}
	qsort(shares, count, sizeof(*shares), compare_shares);
	return (struct section){
		.name = side == SIDE_WAITERS ? "waiters" : "holders",
		.title = side == SIDE_WAITERS ? "Who waited" : "Who held it meanwhile",
		.columns = side == SIDE_WAITERS ? waiter_columns : holder_columns,
		.column_count = ARRAY_SIZE(waiter_columns),
		SECTION_ROWS(shares, count),
		.code = code_of_share,
	};
}

struct section lock_row__stack(const struct lock_row *row, size_t most,
			       struct lock_profile *profile)
{
	static const struct column frame[] = { { "frame", "frame", CELL_TEXT, ROLE_NAME, 0, -1,
						 "a function, from the leaf on" } };
	GUARD(ns_by_label__exit) struct ns_by_label stacks = { 0 };
	const struct lock_site *worst = sites__of(&profile->sites, NULL, false);
	u64 worst_ns = 0;

	for (size_t i = 0; i < row->tally_count; i++) {
		const struct tallies_entry *tally = row->tallies[i];
		const struct stack *stack = tally->key.stack;

		if (!stack || (*ns_by_label__at(&stacks, (const char *)stack) +=
			       tally->value.waits.total_ns) <= worst_ns)
			continue;
		worst_ns = *ns_by_label__at(&stacks, (const char *)stack);
		worst = sites__of(&profile->sites, stack, lock_type__is_user(tally->key.type));
	}

	/* It starts at the caller, as upstream's does. */
	size_t first = 0;

	while (worst->label && worst->stack.items[first] != worst->label)
		first++;
	return (struct section){
		.kind = SECTION_LIST,
		.name = "stack",
		SECTION_COLUMNS(frame),
		SECTION_ROWS(first ? worst->stack.items + first : worst->stack.items,
			     MIN(worst->stack.count - first, most)),
	};
}
