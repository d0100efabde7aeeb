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
	u64 made, leaks, unjudged, suppressed, vanished;
	u64 followed_calls, unseen_calls, missed_returns;
};

struct leak_conclusion {
	struct arena *arena;
	VECTOR(const char *) lines;
	bool has_doubts; /* the recording may have missed a leak */
};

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
	{ "objects_unjudged", NULL, CELL_COUNT, ROLE_MEASURE, offsetof(struct outcome_row, unjudged), 0, "Those that remain, but whose release the recording may have missed" },
	{ "objects_suppressed", NULL, CELL_COUNT, ROLE_MEASURE, offsetof(struct outcome_row, suppressed), 0, "Those that --suppress left out" },
	{ "objects_vanished", NULL, CELL_COUNT, ROLE_MEASURE, offsetof(struct outcome_row, vanished), 0, "Those whose address was made anew while they still had references" },
	{ "calls_followed", NULL, CELL_COUNT, ROLE_MEASURE, offsetof(struct outcome_row, followed_calls), 0, "Gets and puts on objects whose making was recorded" },
	{ "calls_unfollowed", NULL, CELL_COUNT, ROLE_MEASURE, offsetof(struct outcome_row, unseen_calls), 0, "Gets and puts on other objects" },
	{ "returns_missed", NULL, CELL_COUNT, ROLE_MEASURE, offsetof(struct outcome_row, missed_returns), 0, "Calls of a constructor whose result was not seen" },
};
/* clang-format on */

#define say(conclusion, ...) \
	vector__push(&(conclusion)->lines, arena__printf((conclusion)->arena, __VA_ARGS__))

#define doubt(conclusion, ...)                   \
	do {                                     \
		say(conclusion, __VA_ARGS__);    \
		(conclusion)->has_doubts = true; \
	} while (0)

static void tell_of_lost_events(struct leak_conclusion *conclusion,
				const struct recorded_objects *objects)
{
	const struct session *session = objects->input->session;

	if (objects->lost_track)
		doubt(conclusion,
		      "Events were lost, so there is no verdict on %" PRIu64
		      " object%s. Record with a larger -m.",
		      objects->lost_track, plural(objects->lost_track));
	else if (session->totals.lost || session->data->tail_is_lost)
		doubt(conclusion,
		      "Events were lost, so objects may be missing. Record with a larger -m.");
}

static void tell_of_probe(struct leak_conclusion *conclusion, const struct reference_event *event)
{
	if (event->is_inlined)
		doubt(conclusion,
		      "%s was inlined, and those calls are missing, so leaks may be missed or made up.",
		      event->name);
	if (event->missed_returns)
		doubt(conclusion,
		      "%s was not seen to return from %" PRIu64
		      " call%s, so objects may be missing. It ends by jumping to another function; name that with --new.",
		      event->name, event->missed_returns, plural(event->missed_returns));
}

static void tell_of_missed_releases(struct leak_conclusion *conclusion,
				    const struct recorded_objects *objects)
{
	if (objects->made && recorded_objects__lack_puts(objects))
		doubt(conclusion,
		      "None of the %" PRIu64
		      " put%s matched an object that was made. A --put function must take the object itself as its first argument, and not a pointer to it or a handle.",
		      objects->unfollowed.puts, plural(objects->unfollowed.puts));
	if (objects->vanished)
		doubt(conclusion,
		      "Puts are missing: the address of %" PRIu64
		      " object%s was used for a new one before the last put was seen. The program releases objects in inlined code or in other functions; name those with --put or --free.",
		      objects->vanished, plural(objects->vanished));
	if (objects->doubtful)
		doubt(conclusion,
		      "So there is no verdict on %" PRIu64
		      " object%s that may have been released unseen.",
		      objects->doubtful, plural(objects->doubtful));
}

static void tell_of_unseen_objects(struct leak_conclusion *conclusion,
				   const struct recorded_objects *objects)
{
	const struct unfollowed_calls *unfollowed = &objects->unfollowed;
	u64 all = objects->gets + objects->puts + unfollowed->gets + unfollowed->puts;

	if (!unfollowed->on_unseen)
		return;
	say(conclusion,
	    "%" PRIu64 " of the %" PRIu64
	    " gets and puts were not followed, because their objects were not seen being made. Those are older than the recording, or come from a function that --new does not name.",
	    unfollowed->on_unseen, all);

	/* To find no leak, most of what the program did must have been examined. */
	conclusion->has_doubts |= 2 * unfollowed->on_unseen >= all;
	if (unfollowed->unseen_held)
		doubt(conclusion,
		      "%" PRIu64 " of those objects had more gets than puts, and may leak.",
		      unfollowed->unseen_held);
}

static void tell_of_listed_objects(struct leak_conclusion *conclusion,
				   const struct leak_findings *findings,
				   const struct recorded_objects *objects)
{
	if (findings->total)
		say(conclusion,
		    "A recording does not show what holds an object. One that a global keeps on purpose is listed too, and consequences are inferred.");
	if (findings->suppressed)
		say(conclusion, "Left out %" PRIu64 " suppressed object%s.", findings->suppressed,
		    plural(findings->suppressed));
	if (objects->defaults)
		say(conclusion,
		    "Left out %" PRIu64 " default object%s that a library made for itself.",
		    objects->defaults, plural(objects->defaults));
	if (objects->is_still_running)
		say(conclusion,
		    "The program was still running, so the objects that it was using are listed too. A leak is a site with many.");
}

/* Returns whether the recording may have missed a leak. */
static bool add_sentences(const struct leak_findings *findings,
			  const struct recorded_objects *objects, struct view *view)
{
	struct leak_conclusion conclusion = { .arena = &view->arena };

	/* The verdict comes first, but depends on the rest. */
	vector__push(&conclusion.lines, NULL);
	if (!objects->made)
		doubt(&conclusion,
		      "No object was made while it was recorded. The program may make its objects with other functions.");
	tell_of_lost_events(&conclusion, objects);
	for (size_t i = 0; i < objects->calls.event_count; i++)
		tell_of_probe(&conclusion, &objects->calls.events[i]);
	tell_of_missed_releases(&conclusion, objects);
	tell_of_unseen_objects(&conclusion, objects);
	tell_of_listed_objects(&conclusion, findings, objects);

	const char *verdict =
		conclusion.has_doubts ? "Could not tell whether any leak" : "Found no leak";

	if (findings->total)
		verdict = arena__printf(&view->arena, "Found %" PRIu64 " with references left",
					findings->total);
	conclusion.lines.items[0] = arena__printf(
		&view->arena, "%s, among %" PRIu64 " object%s with %" PRIu64 " %s.", verdict,
		objects->made, plural(objects->made), objects->gets + objects->puts,
		objects->gets + objects->puts == 1 ? "get or put" : "gets and puts");
	view__add_prose(view, "conclusion", "Conclusion", conclusion.lines.items,
			conclusion.lines.count);
	vector__exit(&conclusion.lines);
	return conclusion.has_doubts;
}

static void add_conclusion(const struct leak_findings *findings,
			   const struct recorded_objects *objects, struct view *view)
{
	struct outcome_row *outcome = arena__new(&view->arena, struct outcome_row, 1);
	bool has_doubts = add_sentences(findings, objects, view);

	*outcome = (struct outcome_row){
		.outcome = findings->total ? "found"
			   : has_doubts	   ? "inconclusive"
					   : "not-found",
		.made = objects->made,
		.leaks = findings->total,
		.unjudged = objects->lost_track + objects->doubtful,
		.suppressed = findings->suppressed,
		.vanished = objects->vanished,
		.followed_calls = objects->gets + objects->puts,
		.unseen_calls = objects->unfollowed.on_unseen,
	};
	for (size_t i = 0; i < objects->calls.event_count; i++)
		outcome->missed_returns += objects->calls.events[i].missed_returns;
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
