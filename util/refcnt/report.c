// SPDX-License-Identifier: GPL-2.0-only
#include "refcnt/report.h"

#include "base/notes.h"
#include "refcnt/holders.h"
#include "refcnt/pairing.h"

/* Leaked objects of one class with the same history. */
struct leak_group {
	const struct traced_object *first;
	u64 count, roots;
};

DEFINE_MAP(groups_by_history, u32, struct leak_group);
DEFINE_MAP(count_by_class, const struct object_class *, u64);

struct leaking_class {
	const struct object_class *class;
	u64 count;
	u64 consequences; /* of its roots */
	struct groups_by_history groups;
	struct count_by_class holders;
};

struct leak_cause {
	struct unmatched_get candidate;
	u64 roots, objects; /* for which it is the likely one */
	u64 order;
};

DEFINE_MAP(leaking_classes, const struct object_class *, struct leaking_class);
DEFINE_MAP(leak_causes, const char *, struct leak_cause);

struct leak_report {
	struct backtraces backtraces;
	struct interner histories;
	struct leaking_classes classes;
	FILE *out;
};

static struct leak_report leak_report__start(const struct tracer *tracer, FILE *out)
{
	return (struct leak_report){
		.backtraces = { .stacks = &tracer->stacks, .notes = NOTES_INIT }, .out = out
	};
}

/* What could not be read is known only now. */
static void leak_report__exit(struct leak_report *report)
{
	vector__for_each(note, &report->backtraces.notes.list)
		fprintf(report->out, "REFCNT: warning: %s\n", note->text);
	map__for_each(entry, &report->classes) {
		groups_by_history__exit(&entry->value.groups);
		count_by_class__exit(&entry->value.holders);
	}
	leaking_classes__exit(&report->classes);
	interner__exit(&report->histories);
	backtraces__exit(&report->backtraces);
}

static void add_leak(struct leak_report *report, const struct leak *leak)
{
	const struct traced_object *object = leak->object;
	const struct history *history = &object->history;
	struct leaking_class *class = leaking_classes__at(&report->classes, object->class);
	AUTO_STRBUF bytes = { 0 };

	strbuf__add(&bytes, history->tallies.items,
		    history->tallies.count * sizeof(struct stack_tally));
	strbuf__add(&bytes, history->recent.items,
		    history->recent.count * sizeof(struct operation));

	struct leak_group *group = groups_by_history__at(
		&class->groups,
		interner__add(&report->histories, strbuf__text(&bytes), bytes.length)->id);

	if (!group->count++ || object->birth < group->first->birth)
		group->first = object;
	group->roots += !leak->holder;
	class->class = object->class;
	class->count++;
	if (leak->holder) {
		++*count_by_class__at(&class->holders, leak->holder->object->class);
		leaking_classes__at(&report->classes, leak->root->object->class)->consequences++;
	}
}

static int compare_groups(const void *left, const void *right)
{
	const struct leak_group *a = &((const struct groups_by_history_entry *)left)->value;
	const struct leak_group *b = &((const struct groups_by_history_entry *)right)->value;

	return ORDER_BY(COMPARE(b->count, a->count), COMPARE(a->first->birth, b->first->birth));
}

static int compare_causes(const void *left, const void *right)
{
	const struct leak_cause *a = &((const struct leak_causes_entry *)left)->value;
	const struct leak_cause *b = &((const struct leak_causes_entry *)right)->value;

	return ORDER_BY(COMPARE(b->roots, a->roots), COMPARE(b->objects, a->objects),
			COMPARE(a->order, b->order));
}

static void find_causes(struct leak_report *report, const struct leaking_class *class,
			struct leak_causes *causes)
{
	GUARD(release_patterns__exit) struct release_patterns patterns;
	AUTO_FREE unmatched_get_list candidates = { 0 };

	release_patterns__init(&patterns, &report->backtraces, class->class,
			       class->groups.entries.items[0].value.first->size);
	map__for_each(group, &class->groups) {
		candidates.count = 0;
		release_patterns__find_unmatched(&patterns, &group->value.first->history,
						 &candidates);
		vector__for_each(candidate, &candidates) {
			struct leak_cause *cause = leak_causes__at(causes, candidate->place);

			if (!cause->order)
				*cause = (struct leak_cause){ *candidate,
							      .order = map__count(causes) };
			cause->roots += candidate->is_likely ? group->value.roots : 0;
			cause->objects += candidate->is_likely ? group->value.count : 0;
		}
	}
	vector__sort(&causes->entries, compare_causes);
}

static void print_class(struct leak_report *report, const struct leaking_class *class)
{
	GUARD(leak_causes__exit) struct leak_causes causes = { 0 };

	fprintf(report->out, "  \"%s\" leaks %" PRIu64 " objects\n", class->class->name,
		class->count);
	find_causes(report, class, &causes);
	map__for_each(entry, &causes) {
		const struct unmatched_get *candidate = &entry->value.candidate;

		fprintf(report->out, "    %s: %s\n",
			entry->value.objects ? "likely unmatched get" : "or else",
			candidate->place);
		if (candidate->through)
			fprintf(report->out, "      through %s\n", candidate->through);
	}
	if (class->consequences)
		fprintf(report->out, "    ROOT of %" PRIu64 " other leak%s: mend this first\n",
			class->consequences, plural(class->consequences));
	map__for_each(holder, &class->holders)
		fprintf(report->out,
			"    %" PRIu64
			" of them %s a consequence: held only by leaked \"%s\" objects\n",
			holder->value, holder->value == 1 ? "is" : "are", holder->key->name);
}

static void print_stack(struct leak_report *report, u32 stack)
{
	backtrace__print(backtraces__of(&report->backtraces, stack), "    ", report->out);
}

static const struct stack_tally *tally_at(const struct history *history, u32 stack)
{
	const struct stack_tally *tally = history->tallies.items;

	while (tally->stack != stack)
		tally++;
	return tally;
}

static u64 references_each(const struct stack_tally *tally)
{
	return tally->kind == OPERATION_INIT ? tally->references : 1;
}

static char sign_of(const struct stack_tally *tally)
{
	return tally->kind == OPERATION_PUT ? '-' : '+';
}

static void print_history(struct leak_report *report, const struct history *history)
{
	vector__for_each(tally, &history->tallies) {
		u64 earlier = tally->kind == OPERATION_INIT ? 1 : tally->references;

		for (u64 place = history__oldest(history); place < history->operations; place++)
			earlier -= history__operation(history, place).stack == tally->stack;
		if (!earlier)
			continue;
		fprintf(report->out, "Earlier: %c%" PRIu64 ", %" PRIu64 " time%s, at\n",
			sign_of(tally), references_each(tally), earlier, plural(earlier));
		print_stack(report, tally->stack);
	}
	for (u64 place = history__oldest(history); place < history->operations; place++) {
		struct operation operation = history__operation(history, place);
		const struct stack_tally *tally = tally_at(history, operation.stack);

		fprintf(report->out, "Refcount %c%" PRIu64 " => %d at\n", sign_of(tally),
			references_each(tally), operation.count);
		print_stack(report, operation.stack);
	}
}

static void print_histories(struct leak_report *report, const struct leaking_class *class)
{
	map__for_each(entry, &class->groups) {
		const struct leak_group *group = &entry->value;

		fprintf(report->out, "\n==== %" PRIu64 " unreclaimed \"%s\" object%s, %s %p ====\n",
			group->count, class->class->name, plural(group->count),
			group->count == 1 ? "at" : "the first at", group->first->start);
		print_history(report, &group->first->history);
	}
}

static int compare_classes(const void *left, const void *right)
{
	const struct leaking_class *a = &((const struct leaking_classes_entry *)left)->value;
	const struct leaking_class *b = &((const struct leaking_classes_entry *)right)->value;

	return ORDER_BY(COMPARE(b->count, a->count), strcmp(a->class->name, b->class->name));
}

bool tracer__report_leaks(const struct tracer *tracer, FILE *out)
{
	GUARD(leak_report__exit)
	struct leak_report report = leak_report__start(tracer, out);
	AUTO_VECTOR(struct leak) leaks = { 0 };

	vector__for_each(object, &tracer->objects) {
		if (!object->is_released && object->count > 0 && object->process == tracer->process)
			vector__push(&leaks, (struct leak){ .object = object });
	}
	if (!leaks.count)
		return false;

	backtraces__add_files(&report.backtraces);
	leaks__find_holders(leaks.items, leaks.count);
	vector__for_each(leak, &leaks)
		add_leak(&report, leak);

	/* Sorting ends these maps' use as maps. */
	vector__sort(&report.classes.entries, compare_classes);
	map__for_each(class, &report.classes)
		vector__sort(&class->value.groups.entries, compare_groups);

	/* These lines are plural even for one object, so that a script can match them. */
	fprintf(out, "REFCNT: BUG: Unreclaimed objects found.\n");
	fprintf(out, "REFCNT: Total %zu objects are not reclaimed.\n", leaks.count);
	map__for_each(class, &report.classes)
		print_class(&report, &class->value);
	if (!tracer->is_verbose) {
		fprintf(out, "   To see all backtraces, rerun with -v option\n");
		return true;
	}
	map__for_each(class, &report.classes)
		print_histories(&report, &class->value);
	return true;
}

void tracer__report_misuse(const struct tracer *tracer, const struct traced_object *object,
			   const char *misuse, u32 stack, FILE *out)
{
	GUARD(leak_report__exit)
	struct leak_report report = leak_report__start(tracer, out);

	if (object)
		fprintf(out, "REFCNT: BUG: %s, on \"%s\" object %p, at\n", misuse,
			object->class->name, object->start);
	else
		fprintf(out, "REFCNT: BUG: %s, on an object that was released long ago, at\n",
			misuse);
	print_stack(&report, stack);
	if (object && object->last_put) {
		fprintf(out, "REFCNT: The last put was at\n");
		print_stack(&report, object->last_put - 1);
	}
}
