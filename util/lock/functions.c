// SPDX-License-Identifier: GPL-2.0-only
#include "lock/functions.h"

#include "base/strbuf.h"
#include "lock/thresholds.h"

enum {
	MOST_THREAD_NAMES = 3
};

struct function_and_thread {
	const char *function, *comm; /* interned */
};

struct labelled_code {
	const char *label;
	u64 address;
};

DEFINE_MAP(share_by_function, const char *, struct function_share);
DEFINE_MAP(ns_by_line, struct labelled_code, u64);
DEFINE_MAP(ns_by_thread, struct function_and_thread, u64);
DEFINE_MAP(ns_by_stack, const struct stack *, u64);

struct function_sums {
	struct lock_profile *profile;
	struct share_by_function shares;
	struct ns_by_line lines;
	struct ns_by_thread threads;
};

static void function_sums__exit(struct function_sums *sums)
{
	share_by_function__exit(&sums->shares);
	ns_by_line__exit(&sums->lines);
	ns_by_thread__exit(&sums->threads);
}

#define AT(member) offsetof(struct function_share, member)
/* clang-format off */
#define SHARE_COLUMNS(who, help) \
	{ "wait_ns", "wait", CELL_NANOSECONDS, ROLE_MEASURE, AT(wait_ns), 12, help }, \
	{ "percent", "share", CELL_PERCENT, ROLE_MEASURE, AT(percent), 8, "that, of the lock's whole wait" }, \
	{ "function", who, CELL_TEXT, ROLE_NAME, AT(function), -28, "the program's own function" }, \
	{ "source", "source", CELL_TEXT, ROLE_LABEL, AT(source), -1, "its line with most of the wait" }, \
	{ "file", NULL, CELL_TEXT, ROLE_LABEL, AT(file), 0, "the path of that line's file" }, \
	{ "line", NULL, CELL_COUNT, ROLE_LABEL, AT(line), 0, "that line's number" }, \
	{ "kernel_function", NULL, CELL_TEXT, ROLE_LABEL, AT(kernel_function), 0, \
	  "the kernel's function that took its lock for that line" }, \
	{ "threads", "threads", CELL_TEXT, ROLE_LABEL, AT(threads), -1, "the names of those with most of the wait" }, \
	{ "estimated_ns", NULL, CELL_NANOSECONDS, ROLE_MEASURE, AT(estimated_ns), 0, "the part of the wait that is an estimate" }

/* A recording without sleeps lacks so many of the last columns. */
#define COLUMNS_OF_SLEEPS 2

static const struct column waiter_columns[] = {
	SHARE_COLUMNS("waiter", "how long it waited"),
}, holder_columns[] = {
	SHARE_COLUMNS("holder", "how long others waited while it held the lock"),
}, waker_columns[] = {
	SHARE_COLUMNS("waker", "the length of the waits that it ended"),
};
/* clang-format on */

/* Returns the share that it has added to. */
static struct function_share *add_share(struct function_sums *sums, struct holder who, bool is_user,
					u64 ns, u64 count)
{
	struct sites *sites = &sums->profile->execution.sites;
	const struct lock_site *site = sites__of(sites, who.stack, is_user);
	const char *function = blame__name(who.blame) ?: site->function;

	if (!function)
		function = interner__printf(&sites->namer->texts, "[thread %s]",
					    machine__task(sites->namer->machine, who.task)->comm);

	struct function_share *share = share_by_function__at(&sums->shares, function);
	u64 line_ns = *ns_by_line__at(
		&sums->lines,
		(struct labelled_code){ site->label, site->kernel_function ? site->address : 0 }) +=
		ns;

	if (who.blame == BLAME_HOLDER && sums->profile->execution.has_sleeps) {
		const char *comm = interner__string(
			&sites->namer->texts, machine__task(sites->namer->machine, who.task)->comm);

		*ns_by_thread__at(&sums->threads, (struct function_and_thread){ function, comm }) +=
			ns;
	}
	share->function = function;
	share->blame = who.blame;
	share->wait_ns += ns;
	share->wait_count += count;
	if (line_ns >= share->line_ns) {
		share->site = site;
		share->file = site->source.file;
		share->line = site->source.line;
		share->kernel_function = site->kernel_function;
		share->line_ns = line_ns;
	}
	return share;
}

static void add_tally(struct function_sums *sums, const struct tallies_entry *tally,
		      enum wait_side side, bool counts_overhead)
{
	bool is_user = lock_type__is_user(tally->key.type);

	if (side == SIDE_WAITERS && (tally->value.waits.count || tally->value.spin_ns ||
				     (counts_overhead && tally__cost(&tally->value))))
		add_share(sums, (struct holder){ tally->key.stack, tally->key.task, BLAME_HOLDER },
			  is_user, tally__wait_ns(&tally->value), tally->value.waits.count)
			->estimated_ns += tally->value.estimated_ns;
	if (side == SIDE_HOLDERS && tally->value.spin_ns)
		add_share(sums, (struct holder){ .blame = BLAME_UNKNOWN }, is_user,
			  tally->value.spin_ns, 0);
	for (size_t i = 0; side == SIDE_HOLDERS && i < tally->value.charge_count; i++) {
		const struct duration_hists_entry *charge = &tally->value.charges[i];

		if (charge->value.count)
			add_share(sums, charge__holder(charge), is_user, charge->value.total_ns,
				  charge->value.count)
				->estimated_ns +=
				tally__estimated_part(&tally->value, charge->value.total_ns);
	}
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

static struct amount amount_of_share(void *context UNUSED, const void *row, size_t series UNUSED)
{
	const struct function_share *share = row;

	return waits__amount(share->wait_ns, share->wait_count, 0);
}

static int compare_shares(const void *left, const void *right)
{
	const struct function_share *a = left, *b = right;

	return ORDER_BY(COMPARE(b->wait_ns, a->wait_ns), strcmp(a->function, b->function));
}

static int compare_threads(const void *left, const void *right)
{
	const struct ns_by_thread_entry *a = left, *b = right;

	return ORDER_BY(COMPARE(b->value, a->value), strcmp(a->key.comm, b->key.comm));
}

/* Where a runtime's functions say little, the threads' names still tell who is who. */
static const char *name_threads(const struct function_sums *sums,
				const struct function_share *share, struct arena *arena)
{
	AUTO_STRBUF names = { 0 };
	size_t count = 0;

	map__for_each(thread, &sums->threads) {
		if (thread->key.function == share->function &&
		    percent_of(thread->value, share->wait_ns) >= LEAST_THREAD_PERCENT &&
		    count++ < MOST_THREAD_NAMES)
			strbuf__printf(&names, "%s%s", names.length ? ", " : "", thread->key.comm);
	}
	return count ? arena__printf(arena, "%s%s", names.bytes,
				     count > MOST_THREAD_NAMES ? ", ..." : "")
		     : NULL;
}

struct function_shares lock_row__shares(const struct lock_row *row, enum wait_side side,
					struct lock_profile *profile, struct arena *arena)
{
	GUARD(function_sums__exit) struct function_sums sums = { .profile = profile };
	size_t count = 0;

	for (size_t i = 0; i < row->tally_count; i++)
		add_tally(&sums, row->tallies[i], side, !row->wait_total_ns);
	vector__sort(&sums.threads.entries, compare_threads);

	struct function_share *shares =
		arena__new(arena, struct function_share, map__count(&sums.shares));

	map__for_each(entry, &sums.shares) {
		struct function_share *share = &shares[count++];

		*share = entry->value;
		share->percent = percent_of(share->wait_ns, row->wait_total_ns);
		share->threads = name_threads(&sums, share, arena);
		if (share->file)
			share->source =
				namer__line(profile->execution.sites.namer, share->site->source);
		else
			share->line = CELL_ABSENT;
	}
	qsort(shares, count, sizeof(*shares), compare_shares);
	return (struct function_shares){ shares, count };
}

struct section lock_row__functions(const struct lock_row *row, enum wait_side side,
				   struct lock_profile *profile, struct view *view)
{
	struct function_shares shares = lock_row__shares(row, side, profile, &view->arena);
	bool shows_wakers = side == SIDE_HOLDERS && lock_row__is_idle(row);

	return (struct section){
		.name = side == SIDE_WAITERS ? "waiters"
			: shows_wakers	     ? "wakers"
					     : "holders",
		.title = side == SIDE_WAITERS ? "Who waited"
			 : shows_wakers	      ? "Who ended the waits"
					      : "Who held it meanwhile",
		.columns = side == SIDE_WAITERS ? waiter_columns
			   : shows_wakers	? waker_columns
						: holder_columns,
		.column_count = ARRAY_SIZE(waiter_columns) -
				(profile->execution.has_sleeps ? 0 : COLUMNS_OF_SLEEPS),
		SECTION_ROWS(shares.items, shares.count),
		.code = code_of_share,
		.amount = amount_of_share,
	};
}

struct section lock_row__stack(const struct lock_row *row, size_t most,
			       struct lock_profile *profile)
{
	static const struct column frame[] = { { "frame", "frame", CELL_TEXT, ROLE_NAME, 0, -1,
						 "a function, from the leaf on" } };
	GUARD(ns_by_stack__exit) struct ns_by_stack stacks = { 0 };
	const struct lock_site *worst = sites__of(&profile->execution.sites, NULL, false);
	u64 worst_ns = 0;

	for (size_t i = 0; i < row->tally_count; i++) {
		const struct tallies_entry *tally = row->tallies[i];
		const struct stack *stack = tally->key.stack;

		u64 ns = *ns_by_stack__at(&stacks, stack) += tally__cost(&tally->value);

		if (!stack || ns <= worst_ns)
			continue;
		worst_ns = ns;
		worst = sites__of(&profile->execution.sites, stack,
				  lock_type__is_user(tally->key.type));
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
