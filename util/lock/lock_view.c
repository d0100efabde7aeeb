// SPDX-License-Identifier: GPL-2.0-only
#include "lock/lock_view.h"

#include "base/strbuf.h"

enum lock_column {
	COLUMN_NAME,
	COLUMN_ACQUIRED,
	COLUMN_CONTENDED,
	COLUMN_AVERAGE,
	COLUMN_TOTAL,
	COLUMN_MAX,
	COLUMN_MIN,
	COLUMN_ADDRESS,
	COLUMN_TYPE,
	COLUMN_SYMBOL,
	COLUMN_CALLER,
	COLUMN_END,
};

#define AT(member) offsetof(struct lock_row, member)

/* clang-format off */
static const struct {
	const char *key; /* what -k calls it, if rows can be sorted by it */
	struct column column;
} columns[COLUMN_END] = {
	[COLUMN_NAME] = { NULL, { "name", "Name", CELL_TEXT, AT(name), 20,
		"the lock's class or variable, or else its address" } },
	[COLUMN_ACQUIRED] = { "acquired", { "acquired", "acquired", CELL_COUNT, AT(acquired), 10,
		"times that it was taken" } },
	[COLUMN_CONTENDED] = { "contended", { "contended", "contended", CELL_COUNT, AT(contended), 10,
		"times that it was taken after a wait" } },
	[COLUMN_AVERAGE] = { "avg_wait", { "wait_avg_ns", "avg wait", CELL_NANOSECONDS,
		AT(wait_average_ns), 12, "the mean of those waits" } },
	[COLUMN_TOTAL] = { "wait_total", { "wait_total_ns", "total wait", CELL_NANOSECONDS,
		AT(wait_total_ns), 12, "their sum" } },
	[COLUMN_MAX] = { "wait_max", { "wait_max_ns", "max wait", CELL_NANOSECONDS,
		AT(wait_max_ns), 12, "the longest" } },
	[COLUMN_MIN] = { "wait_min", { "wait_min_ns", "min wait", CELL_NANOSECONDS,
		AT(wait_min_ns), 12, "the shortest" } },
	[COLUMN_ADDRESS] = { NULL, { "address", "address", CELL_ADDRESS, AT(address), 18,
		"the lock's address, if the row has just one" } },
	[COLUMN_TYPE] = { NULL, { "type", "type", CELL_TEXT, AT(type), 12,
		"the kind of lock" } },
	[COLUMN_SYMBOL] = { NULL, { "symbol", "symbol", CELL_TEXT, AT(label), -1,
		"the lock's name and kind" } },
	[COLUMN_CALLER] = { NULL, { "caller", "caller", CELL_TEXT, AT(name), -1,
		"the code that waited" } },
};
/* clang-format on */

/* Text shows the first columns; JSON and CSV add the others. Each list ends with COLUMN_END. */
struct layout {
	const char *name;
	enum lock_column shown[COLUMN_END], others[COLUMN_END];
};

static const struct layout report_layout = {
	"locks",
	{ COLUMN_NAME, COLUMN_ACQUIRED, COLUMN_CONTENDED, COLUMN_AVERAGE, COLUMN_TOTAL, COLUMN_MAX,
	  COLUMN_MIN, COLUMN_END },
	{ COLUMN_ADDRESS, COLUMN_TYPE, COLUMN_END },
};

static const struct layout address_layout = {
	"locks",
	{ COLUMN_CONTENDED, COLUMN_TOTAL, COLUMN_MAX, COLUMN_AVERAGE, COLUMN_ADDRESS, COLUMN_SYMBOL,
	  COLUMN_END },
	{ COLUMN_NAME, COLUMN_TYPE, COLUMN_ACQUIRED, COLUMN_MIN, COLUMN_END },
};

static const struct layout caller_layout = {
	"callers",
	{ COLUMN_CONTENDED, COLUMN_TOTAL, COLUMN_MAX, COLUMN_AVERAGE, COLUMN_TYPE, COLUMN_CALLER,
	  COLUMN_END },
	{ COLUMN_MIN, COLUMN_END },
};

struct error *lock_column__find(const char *name, const struct column **column)
{
	AUTO_STRBUF known = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		if (!columns[i].key)
			continue;
		if (!strcmp(columns[i].key, name)) {
			*column = &columns[i].column;
			return NULL;
		}
		strbuf__printf(&known, "%s%s", known.length ? ", " : "", columns[i].key);
	}
	return error__usage("'%s' is not one of %s", name, strbuf__text(&known));
}

struct party {
	const char *function;
	u64 wait_ns;
};

static const struct column party_columns[] = {
	{ "wait_ns", "wait", CELL_NANOSECONDS, offsetof(struct party, wait_ns), 12,
	  "the part of the lock's wait" },
	{ "function", "function", CELL_TEXT, offsetof(struct party, function), -1,
	  "the code that took the lock" },
};

DEFINE_MAP(wait_by_function, const char *, u64);

static int compare_parties(const void *left, const void *right)
{
	const struct party *a = left, *b = right;

	return COMPARE(b->wait_ns, a->wait_ns) ?: strcmp(a->function, b->function);
}

static struct error *open_lock(void *summary, const void *opened, struct view *detail)
{
	GUARD(wait_by_function__exit) struct wait_by_function waits = { 0 };
	const struct lock_row *row = opened;

	for (size_t i = 0; i < row->tally_count; i++) {
		const struct tallies_entry *entry = row->tallies[i];

		if (entry->value.waits)
			*wait_by_function__at(&waits, lock_summary__waiter(summary, &entry->key)) +=
				entry->value.total_ns;
	}

	struct party *waiters = arena__new(&detail->arena, struct party, map__count(&waits));
	size_t count = 0;

	map__for_each(entry, &waits)
		waiters[count++] = (struct party){ entry->key, entry->value };
	qsort(waiters, count, sizeof(*waiters), compare_parties);
	view__add(detail, &(struct section){ .name = "waiters",
					     .title = "Waiters",
					     SECTION_COLUMNS(party_columns),
					     SECTION_ROWS(waiters, count) });
	return NULL;
}

static void add_table(struct lock_summary *summary, const struct layout *layout, struct view *view)
{
	struct column *chosen = arena__new(&view->arena, struct column, COLUMN_END);
	size_t count = 0;

	for (const enum lock_column *id = layout->shown; *id != COLUMN_END; id++)
		chosen[count++] = columns[*id].column;
	for (const enum lock_column *id = layout->others; *id != COLUMN_END; id++) {
		chosen[count] = columns[*id].column;
		chosen[count++].heading = NULL;
	}
	view__add(view, &(struct section){
				.name = layout->name,
				.columns = chosen,
				.column_count = count,
				SECTION_ROWS(summary->rows.items, summary->rows.count),
				.open = layout == &caller_layout ? NULL : open_lock,
				.context = summary,
			});
}

#define OUTCOME(outcome, name, heading, help)                               \
	{                                                                   \
		name, heading, CELL_COUNT, (outcome) * sizeof(u64), 0, help \
	}

static const struct column outcome_columns[] = {
	OUTCOME(WAIT_FINISHED, "finished", NULL, "waits that ended with the lock"),
	OUTCOME(WAIT_FAILED, "failed", "failed waits", "waits that ended without the lock"),
	OUTCOME(WAIT_UNFINISHED, "unfinished", "unfinished waits",
		"waits that began before the recording, or lasted beyond it"),
	OUTCOME(WAIT_VOIDED, "voided", "voided waits", "waits during which events were lost"),
	OUTCOME(WAIT_BROKEN, "broken", "broken sequences",
		"waits that lack a start or an end for no known reason"),
};

static void add_outcomes(const struct lock_profile *profile, struct view *view)
{
	u64 left_out = 0;

	for (enum wait_outcome outcome = WAIT_FINISHED + 1; outcome < WAIT_OUTCOMES; outcome++)
		left_out += profile->outcomes[outcome];
	view__add(view, &(struct section){
				.kind = SECTION_RECORD,
				.name = "waits",
				.title = "Not counted above",
				.data_only = !left_out,
				SECTION_COLUMNS(outcome_columns),
				SECTION_ROWS(&profile->outcomes, 1),
			});
}

void lock_summary__view(struct lock_summary *summary, struct view *view)
{
	const struct lock_summary_options *options = &summary->options;

	if (!options->contention)
		add_table(summary, &report_layout, view);
	else if (options->grouping == GROUP_BY_CALLER)
		add_table(summary, &caller_layout, view);
	else
		add_table(summary, &address_layout, view);
	add_outcomes(summary->profile, view);
}
