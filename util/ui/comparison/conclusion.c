// SPDX-License-Identifier: GPL-2.0-only
#include "ui/comparison/conclusion.h"

#include "base/long_names.h"
#include "base/str.h"
#include "ui/comparison/join.h"
#include "ui/render.h"

enum {
	CHANGES_IN_CONCLUSION = 3,
	NAME_WIDTH = 60, /* in a sentence */
	NOISY_ROWS_IN_TEXT = 8,
	OPENED_IN_TEXT = 3,
};

typedef VECTOR(const char *) sentence_list;

static const struct joined_row *joined_row(const struct section *section, size_t index)
{
	return section__row(section, index);
}

static size_t count_significant(const struct section *section)
{
	size_t count = 0;

	while (count < section->row_count && joined_row(section, count)->is_significant)
		count++;
	return count;
}

static const char *readable(struct cell cell, struct arena *arena)
{
	AUTO_STRBUF text = { 0 };

	cell__add_readable(&cell, &text);
	strbuf__truncate(&text, text.length - (text.length && text.bytes[text.length - 1] == ' '));
	return arena__strdup(arena, strbuf__text(&text));
}

static const char *name_of(const struct section *section, size_t row, size_t width,
			   struct arena *arena)
{
	struct cell name =
		column__cell(section__naming_column(section), section__row(section, row), 0);

	if (name.absent || name.type != CELL_TEXT)
		return readable(name, arena);
	return name__shortened(str__after(name.text, "[.] ") ?: name.text, width, arena);
}

/* The names of the columns that compare one cost. */
struct change_names {
	const char *before, *after, *word;
};

static const struct change_names whole_cost = { "before", "after", "comparison" };
static const struct change_names own_cost = { "own_before", "own_after", "own_comparison" };

static const char *describe_cost(const struct section *section, size_t row,
				 const struct change_names *cost, const char *note,
				 struct arena *arena)
{
	return arena__printf(arena, "%s%s went from %s to %s (%s).",
			     name_of(section, row, NAME_WIDTH, arena), note,
			     readable(section__cell(section, cost->before, row), arena),
			     readable(section__cell(section, cost->after, row), arena),
			     section__cell(section, cost->word, row).text);
}

static bool has_callees(const struct section *section, size_t row)
{
	return section__column(section, own_cost.word) &&
	       (section__cell(section, own_cost.before, row).number !=
			section__cell(section, whole_cost.before, row).number ||
		section__cell(section, own_cost.after, row).number !=
			section__cell(section, whole_cost.after, row).number);
}

static void describe_row(const struct section *section, size_t row, sentence_list *sentences,
			 struct arena *arena)
{
	if (!has_callees(section, row)) {
		vector__push(sentences, describe_cost(section, row, &whole_cost,
						      section->amount_note ?: "", arena));
		return;
	}
	vector__push(sentences,
		     describe_cost(section, row, &whole_cost, ", with what it calls,", arena));
	if (joined_row(section, row)->has_own_change &&
	    strcmp(section__cell(section, own_cost.word, row).text,
		   section__cell(section, whole_cost.word, row).text) != 0)
		vector__push(sentences, describe_cost(section, row, &own_cost, " itself", arena));
}

/* NOLINTNEXTLINE(misc-no-recursion): a grouping's rows open into plain tables. */
static struct error *describe_changes(const struct view *view, sentence_list *sentences,
				      size_t *significant, struct arena *arena)
{
	vector__for_each(section, &view->sections) {
		if (!section__is_joined(section) || section->text_only)
			continue;
		for (size_t i = 0; section->is_grouping && i < section->row_count; i++) {
			AUTO_VIEW detail = { 0 };

			*significant += joined_row(section, i)->is_significant;
			describe_row(section, i, sentences, arena);
			TRY(section->open(section->context, section__row(section, i), &detail));
			TRY(describe_changes(&detail, sentences, significant, arena));
		}
		for (size_t i = 0; !section->is_grouping && i < count_significant(section); i++) {
			if (i < CHANGES_IN_CONCLUSION)
				describe_row(section, i, sentences, arena);
			++*significant;
		}
	}
	return NULL;
}

static const char *verdict_on(const struct view *joined, size_t significant)
{
	if (significant)
		return "there are changes beyond noise";
	if (joined->is_excerpt && joined->doubt)
		return "the code's own cost is within noise, but the recordings can't tell whether what it calls has changed";
	return "there is no change beyond noise";
}

struct error *comparison__conclude(struct view *joined, const char *baseline_path)
{
	AUTO_FREE sentence_list sentences = { 0 };
	struct arena *arena = &joined->arena;
	size_t significant = 0;

	vector__push(&sentences, NULL);
	TRY(describe_changes(joined, &sentences, &significant, arena));
	sentences.items[0] = arena__printf(arena, "Compared with %s, %s.", baseline_path,
					   verdict_on(joined, significant));
	if (joined->doubt)
		vector__push(&sentences,
			     arena__printf(arena, "This may miss something: %s.", joined->doubt));
	if (joined->has_estimates)
		vector__push(
			&sentences,
			"Some of these amounts are estimates. Each recording's own report says how much.");
	view__add_prose(joined, "comparison", NULL, sentences.items, sentences.count);

	struct section list = *vector__last(&joined->sections);

	memmove(joined->sections.items + 1, joined->sections.items,
		(joined->sections.count - 1) * sizeof(list));
	joined->sections.items[0] = list;
	return NULL;
}

struct comparison_printer {
	struct view printed; /* for one section at a time */
	FILE *out;
};

static void print_section(struct comparison_printer *printer, const struct section *section)
{
	printer->printed.sections.count = 0;
	view__add(&printer->printed, section);
	view__render_text(&printer->printed, printer->out);
}

static void print_table(struct comparison_printer *printer, struct section table,
			const char *parent)
{
	size_t significant = count_significant(&table);

	/* Such a row has no cost on either side, as a line of comment has none. */
	while (table.row_count > significant && !joined_row(&table, table.row_count - 1)->size)
		table.row_count--;
	if (!table.row_count)
		return;
	table.rows_in_text = significant + NOISY_ROWS_IN_TEXT;
	if (parent && (!table.title || strcmp(table.title, parent) != 0))
		table.title = arena__printf(&printer->printed.arena, "%s: %s",
					    table.title ?: table.name, parent);
	fputc('\n', printer->out);
	print_section(printer, &table);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as a hierarchy has levels. */
static struct error *print_tables(struct comparison_printer *printer, const struct view *view,
				  const char *parent)
{
	vector__for_each(section, &view->sections) {
		bool is_hierarchy = section->shape == SHAPE_TREE && section->title;

		if (!section__is_joined(section) || section->data_only ||
		    (section->shape == SHAPE_TREE && !is_hierarchy))
			continue;

		size_t opened = section->is_grouping || section->row_count == 1
					? section->row_count
					: MIN(count_significant(section), OPENED_IN_TEXT);

		if (!section->is_grouping)
			print_table(printer, *section, parent);
		for (size_t i = 0; (!parent || is_hierarchy) && section->open && i < opened; i++) {
			AUTO_VIEW detail = { 0 };
			size_t width = printer->printed.text_width ? NAME_WIDTH : 0;

			TRY(section->open(section->context, section__row(section, i), &detail));
			TRY(print_tables(printer, &detail,
					 name_of(section, i, width, &printer->printed.arena)));
		}
	}
	return NULL;
}

struct error *comparison__print(const void *context UNUSED, const struct view *joined, FILE *out)
{
	struct comparison_printer printer = { { .text_width = joined->text_width }, out };

	print_section(&printer, view__section(joined, "comparison"));

	struct error *error = print_tables(&printer, joined, NULL);

	view__exit(&printer.printed);
	return error;
}
