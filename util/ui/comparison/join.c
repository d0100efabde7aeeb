// SPDX-License-Identifier: GPL-2.0-only
#include "ui/comparison/join.h"

#include <math.h>

#include "ui/cell.h"
#include "ui/comparison/matching.h"
#include "ui/comparison/noise.h"

enum {
	CHANGE_WIDTH = 11
};

/* Every type of cell fits in one of these. A joined row is its header, and one for each column. */
union cell_value {
	u64 number;
	double real;
	const void *pointer;
};

/* What the tables behind a row take over from the table of that row. */
struct join_terms {
	double drift;
	bool like_stacks;
};

struct section_join {
	struct section after, before; /* one that is missing is the other without rows */
	size_t amount_count;	      /* of each row */
	struct join_terms terms;
};

struct join_builder {
	struct section_join *join;
	struct arena *arena;
	row_pairs pairs;
	VECTOR(struct column) columns;
	char *rows;
	size_t row_size;
};

static void join_views(const struct view *after, const struct view *before, struct join_terms terms,
		       struct view *joined);

static struct joined_row *row_at(const struct join_builder *builder, size_t row)
{
	return (struct joined_row *)(builder->rows + row * builder->row_size);
}

/* The cell of the column that was added last. */
static union cell_value *cell_at(const struct join_builder *builder, size_t row)
{
	return (union cell_value *)(row_at(builder, row) + 1) + builder->columns.count - 1;
}

static void add_column(struct join_builder *builder, struct column column)
{
	column.offset =
		sizeof(struct joined_row) + builder->columns.count * sizeof(union cell_value);
	vector__push(&builder->columns, column);
}

/* Returns the position of a series of the recording among the baseline's, or SIZE_MAX. */
static size_t baseline_series(const struct section_join *join, size_t series)
{
	if (!join->after.series)
		return series;
	for (size_t i = 0; i < join->before.series_count; i++) {
		if (!strcmp(join->before.series[i], join->after.series[series]))
			return i;
	}
	return SIZE_MAX;
}

static union cell_value value_of(const struct column *column, const void *row)
{
	union cell_value value;

	memcpy(&value, (const char *)row + column->offset, sizeof(value));
	return value;
}

static union cell_value absent_value(const struct column *column)
{
	if (column->type == CELL_TEXT || column__has_series(column))
		return (union cell_value){ .pointer = NULL };
	return column->type == CELL_PERCENT ? (union cell_value){ .real = NAN }
					    : (union cell_value){ .number = CELL_ABSENT };
}

/* A cell of the baseline's @row, as the recording's @column would hold it. */
static union cell_value baseline_value(const struct join_builder *builder,
				       const struct column *column, const void *row)
{
	const struct section_join *join = builder->join;
	const struct column *own = section__column(&join->before, column->name);

	if (!row || !own || own->type != column->type)
		return absent_value(column);

	union cell_value value = value_of(own, row);

	if (!column__has_series(column) || !value.pointer)
		return value;

	union cell_value *series =
		arena__new(builder->arena, union cell_value, join->after.series_count + 1);

	for (size_t i = 0; i < join->after.series_count; i++) {
		size_t position = baseline_series(join, i);

		if (position != SIZE_MAX)
			memcpy(&series[i], (const union cell_value *)value.pointer + position,
			       sizeof(*series));
	}
	return (union cell_value){ .pointer = series };
}

static void add_own_column(struct join_builder *builder, const struct column *column)
{
	union cell_value zero = { 0 };

	if (column__has_series(column))
		zero.pointer =
			arena__new(builder->arena, u64, builder->join->after.series_count + 1);
	add_column(builder, *column);
	if (builder->join->amount_count && column->role == ROLE_MEASURE)
		vector__last(&builder->columns)->heading = NULL;
	if (builder->join->amount_count && column->type == CELL_TEXT)
		vector__last(&builder->columns)->width = -1;
	for (size_t i = 0; i < builder->pairs.count; i++) {
		const struct row_pair *pair = &builder->pairs.items[i];

		*cell_at(builder, i) = pair->after ? value_of(column, pair->after)
				       : column->role == ROLE_MEASURE
					       ? zero
					       : baseline_value(builder, column, pair->before);
	}
}

static void add_baseline_column(struct join_builder *builder, const struct column *column)
{
	add_column(builder, *column);
	vector__last(&builder->columns)->heading = NULL;
	vector__last(&builder->columns)->role = ROLE_BASELINE;
	for (size_t i = 0; i < builder->pairs.count; i++)
		*cell_at(builder, i) =
			baseline_value(builder, column, builder->pairs.items[i].before);
}

/* The cost that one set of change columns compares. */
enum compared_cost {
	COST_ONLY,	/* the row's own, where it has no other */
	COST_INCLUSIVE, /* with what it calls */
	COST_OWN,	/* the row's own, beside the inclusive one */
};

static struct amount amount_of(const struct section *section, const void *row, size_t series,
			       enum compared_cost cost)
{
	if (!row || series == SIZE_MAX)
		return (struct amount){ 0 };
	return cost == COST_INCLUSIVE ? section->inclusive_amount(section->context, row, series)
				      : section->amount(section->context, row, series);
}

static const char *describe_change(const struct row_pair *rows, const struct amount_pair *amounts,
				   bool is_significant)
{
	if (!rows->before)
		return is_significant ? "new" : "new, noise";
	if (!rows->after)
		return is_significant ? "gone" : "gone, noise";
	if (!is_significant)
		return "noise";
	return amounts->after.value < amounts->before.value ? "lower" : "higher";
}

enum change_column {
	CHANGE_BEFORE,
	CHANGE_AFTER,
	CHANGE_DIFFERENCE,
	CHANGE_PERCENT,
	CHANGE_WORD,
	CHANGE_COLUMNS,
};

static struct column change_column(enum change_column which, bool is_time)
{
	enum cell_type amount = is_time ? CELL_NANOSECONDS : CELL_COUNT;
	/* clang-format off */
	const struct column columns[] = {
		[CHANGE_BEFORE] = { "before", "before", amount, ROLE_MEASURE, 0, CHANGE_WIDTH, "its cost in the baseline" },
		[CHANGE_AFTER] = { "after", "after", amount, ROLE_MEASURE, 0, CHANGE_WIDTH, "its cost now" },
		[CHANGE_DIFFERENCE] = { "change", "change", is_time ? CELL_TIME_CHANGE : CELL_COUNT_CHANGE, ROLE_MEASURE,
			0, CHANGE_WIDTH, "the second less the first" },
		[CHANGE_PERCENT] = { "change_percent", "by", CELL_PERCENT_CHANGE, ROLE_MEASURE, 0, 6,
			"that, of its cost in the baseline" },
		[CHANGE_WORD] = { "comparison", "is", CELL_TEXT, ROLE_LABEL, 0, -1,
			"lower, higher, new or gone; noise if two runs of one program can differ so much" },
	};
	/* clang-format on */

	return columns[which];
}

/* Text has room for only two more columns. */
static struct column as_own_column(struct column column, enum change_column which,
				   struct arena *arena)
{
	static const char *const headings[CHANGE_COLUMNS] = {
		[CHANGE_DIFFERENCE] = "own change", [CHANGE_WORD] = "itself"
	};

	column.name = arena__printf(arena, "own_%s", column.name);
	column.heading = headings[which];
	column.help = arena__printf(arena, "without what it calls: %s", column.help);
	return column;
}

/* The columns of a later series have its name after a colon, as those of CSV do. */
static void add_change_columns(struct join_builder *builder, size_t series, enum compared_cost cost,
			       bool is_time)
{
	for (enum change_column which = 0; which < CHANGE_COLUMNS; which++) {
		struct column column = change_column(which, is_time);
		const char *name = series ? builder->join->after.series[series] : NULL;

		if (cost == COST_OWN)
			column = as_own_column(column, which, builder->arena);
		if (name)
			column.name = arena__printf(builder->arena, "%s:%s", column.name, name);
		if (name && which == CHANGE_BEFORE && column.heading)
			column.heading = arena__printf(builder->arena, "%s before", name);
		add_column(builder, column);
	}
}

static void fill_change(struct join_builder *builder, size_t index,
			const struct amount_pair *amounts, size_t series, enum compared_cost cost)
{
	union cell_value *cells = cell_at(builder, index) - CHANGE_WORD;
	struct joined_row *row = row_at(builder, index);
	u64 after = amounts->after.value, before = amounts->before.value;
	double change = (double)after - (double)before;
	bool is_significant = amount_pair__is_significant(amounts, builder->join->terms.drift);

	cells[CHANGE_BEFORE].number = before;
	cells[CHANGE_AFTER].number = after;
	cells[CHANGE_DIFFERENCE].real = change;
	cells[CHANGE_PERCENT].real = before ? 100 * change / (double)before : NAN;
	cells[CHANGE_WORD].pointer =
		describe_change(&builder->pairs.items[index], amounts, is_significant);
	row->is_significant |= is_significant;
	if (series || (cost == COST_OWN && !is_significant))
		return;
	row->has_own_change = is_significant && cost != COST_INCLUSIVE;
	row->size = is_significant ? fabs(change) : (double)MAX(after, before);
}

/* Returns a pair for each row, for the caller to free. */
static struct amount_pair *amounts_of(const struct join_builder *builder, size_t series,
				      enum compared_cost cost)
{
	const struct section_join *join = builder->join;
	struct amount_pair *amounts = xcalloc(builder->pairs.count + 1, sizeof(*amounts));

	for (size_t i = 0; i < builder->pairs.count; i++) {
		const struct row_pair *pair = &builder->pairs.items[i];

		amounts[i] =
			(struct amount_pair){ amount_of(&join->after, pair->after, series, cost),
					      amount_of(&join->before, pair->before,
							baseline_series(join, series), cost) };
	}
	return amounts;
}

static void compare_cost(struct join_builder *builder, const struct amount_pair *amounts,
			 size_t series, enum compared_cost cost)
{
	bool is_time = false;

	for (size_t i = 0; i < builder->pairs.count; i++)
		is_time |= amounts[i].after.is_time || amounts[i].before.is_time;
	add_change_columns(builder, series, cost, is_time);
	for (size_t i = 0; i < builder->pairs.count; i++)
		fill_change(builder, i, &amounts[i], series, cost);
}

static bool compares_callees(const struct section_join *join)
{
	return join->terms.like_stacks && join->after.inclusive_amount &&
	       join->before.inclusive_amount;
}

static void add_changes(struct join_builder *builder, size_t series)
{
	struct section_join *join = builder->join;
	AUTO_FREE struct amount_pair *own = amounts_of(builder, series, COST_OWN);

	/* One change shows in all its callers' inclusive amounts, and would pass for drift. */
	if (!series)
		join->terms.drift =
			amount_pairs__drift(own, builder->pairs.count, join->terms.drift);
	if (!compares_callees(join)) {
		compare_cost(builder, own, series, COST_ONLY);
		return;
	}

	AUTO_FREE struct amount_pair *inclusive = amounts_of(builder, series, COST_INCLUSIVE);

	compare_cost(builder, inclusive, series, COST_INCLUSIVE);
	compare_cost(builder, own, series, COST_OWN);
}

static struct error *open_side(const struct section *section, const void *row, struct view *detail)
{
	return row && section->open ? section->open(section->context, row, detail) : NULL;
}

static struct error *open_joined(void *context, const void *opened, struct view *detail)
{
	const struct section_join *join = context;
	const struct joined_row *row = opened;
	struct view *after = view__add_part(detail), *before = view__add_part(detail);

	TRY(open_side(&join->after, row->after, after));
	TRY(open_side(&join->before, row->before, before));
	join_views(after, before, join->terms, detail);
	return NULL;
}

static bool code_of_joined(void *context, const void *joined, struct code_ref *code)
{
	const struct section *after = &((const struct section_join *)context)->after;
	const struct joined_row *row = joined;

	return row->after && after->code(after->context, row->after, code);
}

bool section__is_joined(const struct section *section)
{
	return section->column_count && !strcmp(section->columns->name, "before");
}

static int compare_joined(const void *left, const void *right)
{
	const struct joined_row *a = left, *b = right;

	return ORDER_BY(COMPARE(b->is_significant, a->is_significant),
			COMPARE(b->has_own_change, a->has_own_change), COMPARE(b->size, a->size),
			COMPARE(a->position, b->position));
}

static void fill_rows(struct join_builder *builder)
{
	const struct section *after = &builder->join->after;
	size_t most_columns =
		2 * after->column_count + CHANGE_COLUMNS * builder->join->amount_count *
						  (compares_callees(builder->join) ? 2 : 1);

	builder->row_size = sizeof(struct joined_row) + most_columns * sizeof(union cell_value);
	builder->rows = arena__alloc(builder->arena, builder->pairs.count + 1, builder->row_size);
	for (size_t i = 0; i < builder->pairs.count; i++)
		*row_at(builder, i) =
			(struct joined_row){ builder->pairs.items[i].after,
					     builder->pairs.items[i].before, .position = i };
	for (size_t series = 0; series < builder->join->amount_count; series++)
		add_changes(builder, series);
	for (size_t i = 0; i < after->column_count; i++)
		add_own_column(builder, &after->columns[i]);
	for (size_t i = 0; i < after->column_count; i++) {
		if (after->columns[i].role == ROLE_MEASURE)
			add_baseline_column(builder, &after->columns[i]);
	}
	qsort(builder->rows, builder->pairs.count, builder->row_size, compare_joined);
}

static void add_joined(struct section_join described, struct view *joined)
{
	struct section_join *join = arena__copy(&joined->arena, &described, sizeof(described));
	struct join_builder builder = { .join = join, .arena = &joined->arena };
	struct section section = join->after;

	join->amount_count = !section.amount ? 0 : section.series ? section.series_count : 1;
	if (section.kind == SECTION_RECORD)
		vector__push(&builder.pairs,
			     (struct row_pair){ section.rows, join->before.row_count
								      ? join->before.rows
								      : NULL });
	else
		sections__match_rows(&join->after, &join->before, &builder.pairs);
	fill_rows(&builder);

	section.columns = arena__copy(&joined->arena, builder.columns.items,
				      builder.columns.count * sizeof(struct column));
	section.column_count = builder.columns.count;
	section.rows = builder.rows;
	section.row_count = builder.pairs.count;
	section.row_size = builder.row_size;
	section.shape = section.shape == SHAPE_TREE ? SHAPE_TREE : SHAPE_TABLE;
	section.data_only = (section.data_only && join->before.data_only);
	section.focus = 0;
	section.sorted_by = NULL;
	section.open = section.open || join->before.open ? open_joined : NULL;
	section.code = section.code ? code_of_joined : NULL;
	section.amount = section.inclusive_amount = NULL;
	section.context = join;
	view__add(joined, &section);
	vector__exit(&builder.pairs);
	vector__exit(&builder.columns);
}

/* Text repeats some sections that rows open into. A comparison opens the rows itself. */
static bool is_repeated(const struct section *section)
{
	return section->text_only && (section->name || !section->amount);
}

static const struct section *find_counterpart(const struct view *view, const struct section *wanted)
{
	vector__for_each(section, &view->sections) {
		if (!is_repeated(section) && section->kind == wanted->kind &&
		    !section->amount == !wanted->amount &&
		    !strcmp(section->name ?: "", wanted->name ?: ""))
			return section;
	}
	return NULL;
}

static struct section without_rows(struct section section)
{
	section.row_count = 0;
	return section;
}

static void join_views(const struct view *after, const struct view *before, struct join_terms terms,
		       struct view *joined)
{
	vector__for_each(section, &after->sections) {
		const struct section *other = find_counterpart(before, section);
		struct section kept = *section;

		if (is_repeated(section))
			continue;
		if (section->amount || (section->kind == SECTION_RECORD && section->row_count &&
					!section->is_top_level)) {
			add_joined((struct section_join){ kept, other ? *other : without_rows(kept),
							  .terms = terms },
				   joined);
			continue;
		}

		/*
		 * Instructions don't survive a rebuild, and would push the changes off the screen.
		 */
		if (kept.shape == SHAPE_CODE) {
			kept.shape = SHAPE_TABLE;
			kept.data_only = true;
		}
		view__add(joined, &kept);
	}
	vector__for_each(section, &before->sections) {
		if (section->amount && !is_repeated(section) && !find_counterpart(after, section))
			add_joined((struct section_join){ without_rows(*section), *section,
							  .terms = terms },
				   joined);
	}
}

void views__join(const struct view *after, const struct view *before, bool like_stacks,
		 struct view *joined)
{
	join_views(after, before, (struct join_terms){ .drift = 1, .like_stacks = like_stacks },
		   joined);
	joined->is_excerpt = after->is_excerpt;
	joined->has_estimates = after->has_estimates || before->has_estimates;
	if (after->doubt || before->doubt)
		joined->doubt = arena__printf(&joined->arena, "in the %s, %s",
					      after->doubt ? "later recording" : "baseline",
					      after->doubt ?: before->doubt);
	vector__for_each(stacks, &after->stacks) {
		vector__push(&joined->stacks, *stacks);
		vector__for_each(other, &before->stacks) {
			if (!strcmp(other->name, stacks->name))
				vector__last(&joined->stacks)->baseline = other;
		}
	}
}
