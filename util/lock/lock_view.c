// SPDX-License-Identifier: GPL-2.0-only
#include "lock/lock_view.h"

#include "lock/activity_rows.h"
#include "lock/budget_view.h"
#include "lock/conclusion.h"
#include "lock/functions.h"
#include "lock/lock_stacks.h"
#include "lock/stuck.h"
#include "lock/thresholds.h"

enum {
	WORST_LOCKS = 3,
	LOCKS_IN_TEXT = 15, /* of a report with a budget */
	FUNCTIONS_IN_TEXT = 5,
	IDLE_STACK_FRAMES = 32,
	IDLE_ROWS_IN_TEXT = 5,
};

/* Text shows the first three lists. JSON and CSV add the last, and every other measure. */
struct table_layout {
	const char *name;
	struct lock_column_list before, measures, after, others;
};

/* clang-format off */
#define REPORT_MEASURES \
	{ { COLUMN_ACQUIRED, COLUMN_CONTENDED, COLUMN_AVERAGE, COLUMN_TOTAL, COLUMN_MAX, COLUMN_MIN } }
#define CONTENTION_MEASURES { { COLUMN_CONTENDED, COLUMN_TOTAL, COLUMN_MAX, COLUMN_AVERAGE } }

static const struct table_layout report_layouts[] = {
	[GROUP_BY_LOCK] = { "locks", { { COLUMN_NAME } }, REPORT_MEASURES,
			    .others = { { COLUMN_ADDRESS, COLUMN_TYPE, COLUMN_SPACE, COLUMN_PID } } },
	[GROUP_BY_THREAD] = { "threads", { { COLUMN_NAME } }, REPORT_MEASURES,
			      .others = { { COLUMN_TID, COLUMN_PID } } },
}, contention_layouts[] = {
	[GROUP_BY_LOCK] = { "locks", .measures = CONTENTION_MEASURES, { { COLUMN_ADDRESS, COLUMN_SYMBOL } },
			    { { COLUMN_NAME, COLUMN_TYPE, COLUMN_SPACE, COLUMN_PID } } },
	[GROUP_BY_CALLER] = { "callers", .measures = CONTENTION_MEASURES, { { COLUMN_TYPE, COLUMN_CALLER } },
			      { { COLUMN_SPACE } } },
	[GROUP_BY_THREAD] = { "threads", .measures = CONTENTION_MEASURES, { { COLUMN_TID, COLUMN_COMM } },
			      { { COLUMN_PID } } },
	[GROUP_BY_CGROUP] = { "cgroups", .measures = CONTENTION_MEASURES, { { COLUMN_CGROUP } } },
	[GROUP_BY_HOLDER] = { "owners", .measures = CONTENTION_MEASURES, { { COLUMN_TID, COLUMN_OWNER } },
			      { { COLUMN_PID } } },
}, idle_layout = {
	"idle", { { COLUMN_NAME, COLUMN_TYPE } }, { { COLUMN_CONTENDED, COLUMN_TOTAL, COLUMN_MAX } },
	.others = { { COLUMN_ADDRESS, COLUMN_PID } },
};
/* clang-format on */

static size_t append(struct lock_column_list *list, const struct lock_column_list *more)
{
	size_t count = 0;

	for (const enum lock_column *id = more->ids; *id; id++)
		lock_column_list__add(list, *id);
	while (list->ids[count])
		count++;
	return count;
}

static struct amount amount_of_row(void *context UNUSED, const void *lock, size_t series UNUSED)
{
	const struct lock_row *row = lock;

	return waits__amount(lock_row__cost(row), row->contended,
			     row->wait_max_ns == CELL_ABSENT ? 0 : row->wait_max_ns);
}

static struct section make_table(const struct table_layout *layout, const lock_rows *rows,
				 struct view *view)
{
	struct lock_column_list all = layout->before;

	append(&all, &layout->measures);

	size_t shown = append(&all, &layout->after);

	for (enum lock_column id = COLUMN_ACQUIRED; id <= COLUMN_HOLD_MAX; id++)
		lock_column_list__add(&all, id);

	size_t count = append(&all, &layout->others);
	struct column *columns = arena__new(&view->arena, struct column, count);

	for (size_t i = 0; i < count; i++) {
		columns[i] = *lock_column__get(all.ids[i]);
		columns[i].heading = i < shown ? columns[i].heading : NULL;
	}
	return (struct section){
		.name = layout->name,
		.columns = columns,
		.column_count = count,
		SECTION_ROWS(rows->items, rows->count),
		.amount = amount_of_row,
	};
}

static struct error *open_row(void *context, const void *opened, struct view *detail)
{
	const struct lock_view *source = context;
	struct lock_profile *profile = source->summary->profile;
	const struct lock_row *row = opened;
	struct section section = lock_row__functions(row, SIDE_WAITERS, profile, detail);

	view__add(detail, &section);
	section = lock_row__functions(row, SIDE_HOLDERS, profile, detail);
	view__add(detail, &section);
	if (profile->execution.has_sleeps && !lock_row__is_idle(row)) {
		section = lock_row__holder_activity(row, profile, detail);
		view__add(detail, &section);
	}
	if (source->options.stack_frames || lock_row__is_idle(row)) {
		section = lock_row__stack(row, source->options.stack_frames ?: IDLE_STACK_FRAMES,
					  profile);
		view__add(detail, &section);
	}
	return NULL;
}

/* Text shows the overhead only where it is a noticeable part of some lock's cost. */
static void add_overhead_columns(struct table_layout *layout, const struct lock_view *source)
{
	bool is_shown = false;

	vector__for_each(row, &source->summary->rows)
		is_shown |= percent_of(row->overhead_ns, source->summary->profile->budget.wall_ns) >
			    NOTICEABLE_PERCENT;
	if (is_shown && !source->options.fields.ids[0] && !source->options.contention)
		lock_column_list__add(&layout->measures, COLUMN_OVERHEAD);
	for (enum lock_column id = COLUMN_SPIN; id <= COLUMN_ATOMIC; id++)
		lock_column_list__add(&layout->others, id);
}

/* Text shows the column wherever a row has an estimate. If its columns are fixed, a note tells. */
static void mark_estimates(struct table_layout *layout, const struct lock_view *source,
			   const lock_rows *rows, struct view *view)
{
	const struct lock_view_options *options = &source->options;
	const struct execution *execution = &source->summary->profile->execution;
	bool has_estimates = false;

	vector__for_each(row, rows)
		has_estimates |= row->estimated_ns != 0;
	view->has_estimates |= has_estimates;
	if (has_estimates && !options->fields.ids[0] && !options->contention)
		lock_column_list__add(&layout->measures, COLUMN_ESTIMATED);
	else if (has_estimates && rows == &source->summary->rows)
		notes__warn(
			execution->session->notes,
			"some of these waits are estimates; the field 'estimated' of -F shows how much");
	if (has_estimates || execution->has_sleeps)
		lock_column_list__add(&layout->others, COLUMN_ESTIMATED);
}

static struct section add_table(struct lock_view *source, struct view *view)
{
	const struct lock_view_options *options = &source->options;
	const struct lock_summary *summary = source->summary;
	enum lock_grouping grouping = summary->options.grouping;
	struct table_layout layout =
		(options->contention ? contention_layouts : report_layouts)[grouping];

	if (options->fields.ids[0])
		layout.measures = options->fields;
	if (options->contention && grouping == GROUP_BY_LOCK && options->has_plain_symbol)
		layout.after =
			(struct lock_column_list){ { COLUMN_ADDRESS, COLUMN_NAME, COLUMN_TYPE } };
	if (!options->contention && grouping == GROUP_BY_LOCK && summary->options.splits_user_locks)
		layout.after = (struct lock_column_list){ { COLUMN_ADDRESS, COLUMN_PID } };

	if (summary->profile->execution.has_sleeps)
		add_overhead_columns(&layout, source);
	mark_estimates(&layout, source, &summary->rows, view);

	struct section table = make_table(&layout, &summary->rows, view);

	if (summary->profile->execution.has_sleeps && !options->contention && !options->most_rows &&
	    grouping == GROUP_BY_LOCK && !summary->options.splits_user_locks)
		table.rows_in_text = LOCKS_IN_TEXT;

	table.row_count = MIN(table.row_count, options->most_rows ?: SIZE_MAX);
	table.open = grouping == GROUP_BY_HOLDER ? NULL : open_row;
	table.context = source;
	table.sorted_by = (summary->options.order ?: lock_column__get(COLUMN_TOTAL))->name;
	view__add(view, &table);
	return table;
}

static int compare_totals(const void *left, const void *right)
{
	const struct lock_row *a = *(const struct lock_row *const *)left;
	const struct lock_row *b = *(const struct lock_row *const *)right;

	return ORDER_BY(COMPARE(lock_row__cost(b), lock_row__cost(a)), COMPARE(a, b));
}

static void add_text_only(struct section section, const char *title, struct view *view)
{
	section.text_only = true;
	section.rows_in_text = section.kind == SECTION_TABLE ? FUNCTIONS_IN_TEXT : 0;
	section.title = title;
	if (section.row_count)
		view__add(view, &section);
}

/* Text does not open rows, so it gets what lies behind the worst of them as sections of its own. */
static void add_worst_locks(struct lock_profile *profile, const struct section *table,
			    struct view *view)
{
	AUTO_VECTOR(const struct lock_row *) worst = { 0 };

	for (size_t i = 0; i < table->row_count; i++) {
		const struct lock_row *row = section__row(table, i);

		if (lock_row__cost(row))
			vector__push(&worst, row);
	}
	vector__sort(&worst, compare_totals);
	for (size_t i = 0; i < MIN(worst.count, WORST_LOCKS); i++) {
		const struct lock_row *row = worst.items[i];

		if (percent_of(lock_row__cost(row), lock_row__cost(worst.items[0])) <
		    NOTICEABLE_PERCENT)
			break;
		add_text_only(lock_row__functions(row, SIDE_WAITERS, profile, view),
			      arena__printf(&view->arena, "Who waited for %s", row->name), view);
		add_text_only(lock_row__functions(row, SIDE_HOLDERS, profile, view),
			      arena__printf(&view->arena, "Who held %s meanwhile", row->name),
			      view);
		add_text_only(
			lock_row__holder_activity(row, profile, view),
			arena__printf(&view->arena, "What the holder of %s was doing", row->name),
			view);
	}
}

static void add_stacks(struct lock_view *source, const struct section *table, struct view *view)
{
	for (size_t i = 0; i < table->row_count; i++) {
		const struct lock_row *row = section__row(table, i);
		struct section stack = lock_row__stack(row, source->options.stack_frames,
						       source->summary->profile);

		stack.text_only = true;
		stack.title = arena__printf(&view->arena, "Worst stack of %s", row->name);
		if (stack.row_count)
			view__add(view, &stack);
	}
}

static void add_idle(struct lock_view *source, struct view *view)
{
	struct table_layout layout = idle_layout;

	mark_estimates(&layout, source, &source->summary->idle, view);

	struct section idle = make_table(&layout, &source->summary->idle, view);

	idle.title = "Other waits";
	idle.data_only = !idle.row_count;
	idle.rows_in_text = IDLE_ROWS_IN_TEXT;
	idle.sorted_by = lock_column__get(COLUMN_TOTAL)->name;
	idle.open = open_row;
	idle.context = source;
	view__add(view, &idle);

	/* Text opens them only if they are asked for by name, type or function. */
	for (size_t i = 0; lock_filter__is_set(&source->summary->options.filter) &&
			   i < MIN(idle.row_count, WORST_LOCKS);
	     i++) {
		const struct lock_row *row = section__row(&idle, i);
		struct lock_profile *profile = source->summary->profile;

		add_text_only(lock_row__functions(row, SIDE_WAITERS, profile, view),
			      arena__printf(&view->arena, "Who waited for %s", row->name), view);
		add_text_only(lock_row__functions(row, SIDE_HOLDERS, profile, view),
			      arena__printf(&view->arena, "Who ended the waits for %s", row->name),
			      view);
		add_text_only(lock_row__stack(row, IDLE_STACK_FRAMES, profile),
			      arena__printf(&view->arena, "Worst stack of %s", row->name), view);
	}
}

#define OUTCOME(outcome, name, heading, help)                                             \
	{                                                                                 \
		name, heading, CELL_COUNT, ROLE_MEASURE, (outcome) * sizeof(u64), 0, help \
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

static void add_outcomes(const struct wait_totals *totals, struct view *view)
{
	u64 left_out = 0;

	for (enum wait_outcome outcome = WAIT_FINISHED + 1; outcome < WAIT_OUTCOMES; outcome++)
		left_out += totals->outcomes[outcome];
	view__add(view, &(struct section){
				.kind = SECTION_RECORD,
				.name = "waits",
				.title = "Not counted above",
				.data_only = !left_out,
				SECTION_COLUMNS(outcome_columns),
				SECTION_ROWS(&totals->outcomes, 1),
			});
}

void lock_view__build(struct lock_view *source, struct view *view)
{
	struct lock_summary *summary = source->summary;
	const struct lock_profile *profile = summary->profile;
	bool is_report_of_locks =
		!source->options.contention && summary->options.grouping == GROUP_BY_LOCK;
	struct section budget = time_budget__table(&profile->budget, view);

	if (source->options.only_table) {
		add_table(source, view);
		view->sections.items[0].hides_headings = true;
		return;
	}
	if (profile->execution.has_sleeps && !source->options.contention)
		view__add(view, &budget);

	struct section table = add_table(source, view);

	if (source->options.stack_frames)
		add_stacks(source, &table, view);
	if (is_report_of_locks)
		add_worst_locks(summary->profile, &table, view);
	lock_summary__add_stacks(summary, view);
	add_idle(source, view);
	lock_summary__view_stuck(summary, view);
	add_outcomes(&profile->totals, view);
	budget = time_budget__data(&profile->budget);
	if (profile->execution.has_sleeps)
		view__add(view, &budget);
	if (is_report_of_locks)
		lock_summary__conclude(summary, view);
}

static int compare_tids(const void *a, const void *b)
{
	return COMPARE(((const struct lock_row *)a)->tid, ((const struct lock_row *)b)->tid);
}

static void add_pairs(const lock_rows *rows, const char *name, enum lock_column number,
		      enum lock_column text, struct view *view)
{
	const struct column columns[] = { *lock_column__get(number), *lock_column__get(text) };

	view__add(view, &(struct section){
				.name = name,
				.columns = arena__copy(&view->arena, columns, sizeof(columns)),
				.column_count = ARRAY_SIZE(columns),
				SECTION_ROWS(rows->items, rows->count),
			});
}

void lock_view__add_threads(struct lock_summary *by_thread, struct view *view)
{
	vector__sort(&by_thread->rows, compare_tids);
	add_pairs(&by_thread->rows, "threads", COLUMN_TID, COLUMN_COMM, view);
}

void lock_view__add_instances(struct lock_summary *by_lock, struct view *view)
{
	add_pairs(&by_lock->rows, "instances", COLUMN_ADDRESS, COLUMN_NAME, view);
}
