// SPDX-License-Identifier: GPL-2.0-only
#include "lock/parties.h"

struct party {
	const char *function;
	const char *file, *source; /* of the line with most of the wait */
	u64 line;
	u64 wait_ns;
	double percent;
	u64 line_ns;
	const struct site *site;
};

DEFINE_MAP(party_by_function, const char *, struct party);
DEFINE_MAP(ns_by_label, const char *, u64);

struct census {
	struct lock_profile *profile;
	struct party_by_function parties;
	struct ns_by_label lines;
};

static void census__exit(struct census *census)
{
	party_by_function__exit(&census->parties);
	ns_by_label__exit(&census->lines);
}

#define AT(member) offsetof(struct party, member)
/* clang-format off */
#define PARTY_COLUMNS(who, help) \
	{ "wait_ns", "wait", CELL_NANOSECONDS, AT(wait_ns), 12, help }, \
	{ "percent", "share", CELL_PERCENT, AT(percent), 8, "that, of the lock's whole wait" }, \
	{ "function", who, CELL_TEXT, AT(function), -28, "the program's own function" }, \
	{ "source", "source", CELL_TEXT, AT(source), -1, "its line with most of the wait" }, \
	{ "file", NULL, CELL_TEXT, AT(file), 0, "the path of that line's file" }, \
	{ "line", NULL, CELL_COUNT, AT(line), 0, "that line's number" }

static const struct column waiter_columns[] = {
	PARTY_COLUMNS("waiter", "how long it waited"),
}, holder_columns[] = {
	PARTY_COLUMNS("holder", "how long others waited while it held the lock"),
};
/* clang-format on */

static void add_party(struct census *census, const struct holder *who, bool is_user, u64 ns)
{
	struct sites *sites = &census->profile->sites;
	const struct site *site = sites__of(sites, who->stack, is_user);
	const char *function = blame__name(who->blame) ?: site->function;

	if (!function)
		function = interner__printf(&sites->texts, "[thread %s]",
					    machine__task(sites->machine, who->task)->comm);

	struct party *party = party_by_function__at(&census->parties, function);
	u64 line_ns = *ns_by_label__at(&census->lines, site->label) += ns;

	party->function = function;
	party->wait_ns += ns;
	if (line_ns >= party->line_ns) {
		party->site = site;
		party->file = site->source.file;
		party->line = site->source.line;
		party->line_ns = line_ns;
	}
}

static void add_tally(struct census *census, const struct tallies_entry *tally,
		      enum party_side side)
{
	bool is_user = lock_type__is_user(tally->key.type);

	if (side == SIDE_WAITERS && tally->value.waits.count)
		add_party(census,
			  &(struct holder){ tally->key.stack, tally->key.task, BLAME_HOLDER },
			  is_user, tally->value.waits.total_ns);
	for (size_t i = 0; side == SIDE_HOLDERS && i < tally->value.charge_count; i++)
		add_party(census, &tally->value.charges[i].key.holder, is_user,
			  tally->value.charges[i].value.total_ns);
}

static bool code_of_site(const struct site *site, struct code_ref *code)
{
	*code = (struct code_ref){ site->dso, site->address };
	return site->dso;
}

static bool code_of_party(void *context UNUSED, const void *party, struct code_ref *code)
{
	return code_of_site(((const struct party *)party)->site, code);
}

static int compare_parties(const void *left, const void *right)
{
	const struct party *a = left, *b = right;

	return ORDER_BY(COMPARE(b->wait_ns, a->wait_ns), strcmp(a->function, b->function));
}

struct section lock_row__parties(const struct lock_row *row, enum party_side side,
				 struct lock_profile *profile, struct view *view)
{
	GUARD(census__exit) struct census census = { .profile = profile };
	size_t count = 0;

	for (size_t i = 0; i < row->tally_count; i++)
		add_tally(&census, row->tallies[i], side);

	struct party *parties = arena__new(&view->arena, struct party, map__count(&census.parties));

	map__for_each(entry, &census.parties) {
		struct party *party = &parties[count++];

		*party = entry->value;
		party->percent = percent_of(party->wait_ns, row->wait_total_ns);
		if (party->file)
			party->source = arena__printf(
				&view->arena, "%s:%" PRIu64,
				machine__short_path(profile->sites.machine, party->file),
				party->line);
		else
			party->line = CELL_ABSENT;
	}
	qsort(parties, count, sizeof(*parties), compare_parties);
	return (struct section){
		.name = side == SIDE_WAITERS ? "waiters" : "holders",
		.title = side == SIDE_WAITERS ? "Who waited" : "Who held it meanwhile",
		.columns = side == SIDE_WAITERS ? waiter_columns : holder_columns,
		.column_count = ARRAY_SIZE(waiter_columns),
		SECTION_ROWS(parties, count),
		.code = code_of_party,
	};
}

struct section lock_row__stack(const struct lock_row *row, size_t most,
			       struct lock_profile *profile)
{
	static const struct column frame[] = { { "frame", "frame", CELL_TEXT, 0, -1,
						 "a function, from the leaf on" } };
	GUARD(ns_by_label__exit) struct ns_by_label stacks = { 0 };
	const struct site *worst = sites__of(&profile->sites, NULL, false);
	u64 worst_ns = 0;

	for (size_t i = 0; i < row->tally_count; i++) {
		const struct tallies_entry *tally = row->tallies[i];
		const struct interned *stack = tally->key.stack;

		if (!stack || (*ns_by_label__at(&stacks, stack->bytes) +=
			       tally->value.waits.total_ns) <= worst_ns)
			continue;
		worst_ns = *ns_by_label__at(&stacks, stack->bytes);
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
