// SPDX-License-Identifier: GPL-2.0-only
#include "leaks/view.h"

struct class_row {
	const char *name;
	u64 leaks, roots, consequences;
};

struct culprit_row {
	const char *class, *site, *through;
	u64 objects, references;
};

struct outcome_row {
	const char *outcome;
	u64 made, leaks, unjudged, suppressed;
};

typedef VECTOR(const char *) sentences;

/* clang-format off */
static const struct column class_columns[] = {
	{ "class", "class", CELL_TEXT, ROLE_NAME, offsetof(struct class_row, name), -20, "The function that made the objects" },
	{ "leaks", "leaks", CELL_COUNT, ROLE_MEASURE, offsetof(struct class_row, leaks), 8, "Objects that still have references" },
	{ "roots", "roots", CELL_COUNT, ROLE_MEASURE, offsetof(struct class_row, roots), 8, "Those that no other leaked object seems to hold" },
	{ "consequences", "consequences", CELL_COUNT, ROLE_MEASURE, offsetof(struct class_row, consequences), 8, "Objects of any class that these roots seem to hold" },
};

static const struct column culprit_columns[] = {
	{ "objects", "objects", CELL_COUNT, ROLE_MEASURE, offsetof(struct culprit_row, objects), 8, "The roots that this get explains; 0 if it only fits nearly as well" },
	{ "references", "references", CELL_COUNT, ROLE_MEASURE, offsetof(struct culprit_row, references), 8, "Its references that were never put" },
	{ "class", "class", CELL_TEXT, ROLE_KEY, offsetof(struct culprit_row, class), -20, "The function that made the objects" },
	{ "site", "likely unmatched get", CELL_TEXT, ROLE_NAME, offsetof(struct culprit_row, site), -30, "The function and the line that took the reference" },
	{ "through", "through", CELL_TEXT, ROLE_LABEL, offsetof(struct culprit_row, through), -30, "The lookup or constructor that handed it the reference" },
};

static const struct column outcome_columns[] = {
	{ "outcome", NULL, CELL_TEXT, ROLE_LABEL, offsetof(struct outcome_row, outcome), 0, "found, not-found or inconclusive" },
	{ "objects_made", NULL, CELL_COUNT, ROLE_MEASURE, offsetof(struct outcome_row, made), 0, "Objects whose making was recorded" },
	{ "objects_leaked", NULL, CELL_COUNT, ROLE_MEASURE, offsetof(struct outcome_row, leaks), 0, "Those that still have references" },
	{ "objects_unjudged", NULL, CELL_COUNT, ROLE_MEASURE, offsetof(struct outcome_row, unjudged), 0, "Those that lost events may concern" },
	{ "objects_suppressed", NULL, CELL_COUNT, ROLE_MEASURE, offsetof(struct outcome_row, suppressed), 0, "Those that --suppress left out" },
};
/* clang-format on */

/* Returns whether the recording may have missed a leak. */
static bool add_doubts(const struct recorded_objects *objects, struct arena *arena,
		       sentences *lines)
{
	const struct session *session = objects->input->session;
	size_t before = lines->count;

	if (!objects->made)
		vector__push(
			lines,
			"No object was made while it was recorded. The program may make its objects with other functions.");
	if (objects->unjudged)
		vector__push(lines,
			     arena__printf(arena,
					   "Events were lost, so there is no verdict on %" PRIu64
					   " object%s. Record with a larger -m.",
					   objects->unjudged, plural(objects->unjudged)));
	else if (session->totals.lost || session->data->tail_is_lost)
		vector__push(
			lines,
			"Events were lost, so objects may be missing. Record with a larger -m.");
	for (size_t i = 0; i < session->data->evlist.evsels.count; i++) {
		if (objects->events[i].is_inlined)
			vector__push(
				lines,
				arena__printf(
					arena,
					"%s was inlined, and those calls are missing, so leaks may be missed or made up.",
					objects->events[i].name));
	}
	return lines->count > before;
}

static void add_conclusion(const struct leak_findings *findings,
			   const struct recorded_objects *objects, struct view *view)
{
	struct arena *arena = &view->arena;
	struct outcome_row *outcome = arena__new(arena, struct outcome_row, 1);
	AUTO_FREE sentences lines = { 0 };

	vector__push(&lines, NULL);

	bool has_doubts = add_doubts(objects, arena, &lines);

	lines.items[0] = arena__printf(
		arena, "%s, among %" PRIu64 " object%s with %" PRIu64 " gets and puts.",
		findings->total ? arena__printf(arena, "Found %" PRIu64 " with references left",
						findings->total)
		: has_doubts	? "Could not tell whether any leak"
				: "Found no leak",
		objects->made, plural(objects->made),
		objects->operations - objects->older_operations);
	if (findings->total)
		vector__push(
			&lines,
			"A recording does not show what holds an object. One that a global keeps on purpose is listed too, and consequences are inferred.");
	if (findings->suppressed)
		vector__push(&lines,
			     arena__printf(arena, "Left out %" PRIu64 " suppressed object%s.",
					   findings->suppressed, plural(findings->suppressed)));
	if (objects->defaults)
		vector__push(&lines,
			     arena__printf(arena,
					   "Left out %" PRIu64
					   " default object%s that a library made for itself.",
					   objects->defaults, plural(objects->defaults)));
	if (objects->is_still_running)
		vector__push(
			&lines,
			"The program was still running, so the objects that it was using are listed too. A leak is a site with many.");
	if (objects->older_operations)
		vector__push(
			&lines,
			arena__printf(
				arena,
				"%" PRIu64
				" other gets and puts were not followed: their objects were older than the recording, were being made or destroyed, or came from another function.",
				objects->older_operations));
	view__add_prose(view, "conclusion", "Conclusion", lines.items, lines.count);

	*outcome = (struct outcome_row){ findings->total ? "found"
					 : has_doubts	 ? "inconclusive"
							 : "not-found",
					 objects->made, findings->total, objects->unjudged,
					 findings->suppressed };
	view__add(view, &(struct section){ SECTION_RECORD, "totals", .data_only = true,
					   .is_top_level = true, SECTION_COLUMNS(outcome_columns),
					   SECTION_ROWS(outcome, 1) });
}

static void visit_unmatched(const struct stacks *stacks, stack_visitor *visit, void *visitor)
{
	struct leak_findings *findings = stacks->context;
	AUTO_FREE stack_entries names = { 0 };

	map__for_each(entry, &findings->unmatched) {
		const struct backtrace *backtrace =
			backtraces__of(&findings->backtraces, entry->key);

		names.count = 0;
		for (size_t i = backtrace->frames.count; i--;)
			vector__push(&names, (struct stack_entry){ backtrace->frames.items[i].place,
								   FRAME_OWN });
		visit(visitor, names.items, names.count, entry->value, entry->value);
	}
}

void leak_findings__add_to_view(struct leak_findings *findings,
				const struct recorded_objects *objects, struct view *view)
{
	size_t class_count = 0, culprit_count = 0;

	map__for_each(entry, &findings->classes)
		culprit_count += map__count(&entry->value.culprits);

	struct class_row *classes =
		arena__new(&view->arena, struct class_row, map__count(&findings->classes));
	struct culprit_row *culprits = arena__new(&view->arena, struct culprit_row, culprit_count);

	culprit_count = 0;
	map__for_each(entry, &findings->classes) {
		const struct leaking_class *class = &entry->value;
		const char *name = class->class->name;

		if (class->leaks)
			classes[class_count++] =
				(struct class_row){ name, class->leaks, class->roots,
						    class->consequences };
		map__for_each(get, &class->culprits)
			culprits[culprit_count++] =
				(struct culprit_row){ name, get->value.place, get->value.through,
						      get->value.objects, get->value.references };
	}
	add_conclusion(findings, objects, view);
	view__add(view, &(struct section){ SECTION_TABLE, "culprits", "Gets that were never put",
					   SECTION_COLUMNS(culprit_columns),
					   SECTION_ROWS(culprits, culprit_count) });
	view__add(view, &(struct section){ SECTION_TABLE, "classes", "Classes",
					   SECTION_COLUMNS(class_columns),
					   SECTION_ROWS(classes, class_count) });
	vector__push(&view->stacks,
		     (struct stacks){ "unmatched", "count", visit_unmatched, findings, 0, NULL });
}
