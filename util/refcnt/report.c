// SPDX-License-Identifier: GPL-2.0-only
#include "refcnt/report.h"

enum {
	MOST_ALTERNATIVES = 2 /* in one class */
};

struct leak_report {
	struct backtraces *backtraces;
	FILE *out;
};

void report_culprit(FILE *out, const char *label, const struct culprit *culprit)
{
	fprintf(out, "    %s: %s\n", label, culprit->place);
	if (culprit->through)
		fprintf(out, "      through %s\n", culprit->through);
	if (culprit->global)
		fprintf(out, "      held by %s\n", culprit->global);
	if (culprit->references > culprit->objects)
		fprintf(out, "      %" PRIu64 " references in %" PRIu64 " object%s\n",
			culprit->references, culprit->objects, plural(culprit->objects));
	else if (culprit->objects)
		fprintf(out, "      in %" PRIu64 " object%s\n", culprit->objects,
			plural(culprit->objects));
}

static const char *is_or_are(u64 count)
{
	return count == 1 ? "is" : "are";
}

static void print_leaks(FILE *out, const struct leaking_class *class)
{
	size_t alternatives = 0;

	fprintf(out, "  \"%s\" leaks %" PRIu64 " objects\n", class->class->name, class->leaks);
	map__for_each(entry, &class->culprits) {
		if (entry->value.objects)
			report_culprit(out, "likely unmatched get", &entry->value);
		else if (alternatives++ < MOST_ALTERNATIVES)
			report_culprit(out, "or else", &entry->value);
	}
	if (class->roots_in_cycles)
		fprintf(out,
			"    CYCLE: %" PRIu64
			" of them %s in a cycle of objects that hold one another, unless one of its pointers is weak\n",
			class->roots_in_cycles, is_or_are(class->roots_in_cycles));
	if (class->consequences)
		fprintf(out, "    ROOT of %" PRIu64 " other leak%s: mend this first\n",
			class->consequences, plural(class->consequences));
	map__for_each(holder, &class->holders)
		fprintf(out,
			"    %" PRIu64
			" of them %s a consequence: held only by leaked \"%s\" objects\n",
			holder->value, is_or_are(holder->value), holder->key->name);
}

static void print_held_by_globals(FILE *out, const struct leaking_class *class)
{
	fprintf(out, "  \"%s\" has %" PRIu64 " object%s\n", class->class->name,
		class->held_by_globals, plural(class->held_by_globals));
	map__for_each(entry, &class->global_gets)
		report_culprit(out, "got at", &entry->value);
}

static void print_stack(struct leak_report *report, u32 stack)
{
	backtrace__print(backtraces__of(report->backtraces, stack), "    ", report->out);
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

		if (!group->count)
			continue;
		fprintf(report->out, "\n==== %" PRIu64 " unreclaimed \"%s\" object%s, %s %p ====\n",
			group->count, class->class->name, plural(group->count),
			group->count == 1 ? "at" : "the first at", group->first->start);
		print_history(report, &group->first->history);
	}
}

void report_classes(struct report_request request, struct leak_findings *findings)
{
	struct leak_report report = { &findings->backtraces, request.out };

	map__for_each(class, &findings->classes) {
		if (class->value.leaks)
			print_leaks(request.out, &class->value);
	}
	if (findings->held_by_globals)
		fprintf(request.out,
			"REFCNT: Globals still hold %" PRIu64
			" of them, which may be on purpose.\n",
			findings->held_by_globals);
	map__for_each(class, &findings->classes) {
		if (class->value.held_by_globals)
			print_held_by_globals(request.out, &class->value);
	}
	if (findings->suppressed)
		fprintf(request.out, "REFCNT: %" PRIu64 " more %s suppressed.\n",
			findings->suppressed, is_or_are(findings->suppressed));
	if (!request.is_verbose)
		return;
	map__for_each(class, &findings->classes)
		print_histories(&report, &class->value);
}

void report_findings(struct report_request request, struct leak_findings *findings)
{
	/* These lines are plural even for one object, so that a script can match them. */
	fprintf(request.out, "REFCNT: BUG: Unreclaimed objects found.\n");
	fprintf(request.out, "REFCNT: Total %" PRIu64 " objects are not reclaimed.\n",
		findings->total);
	report_classes(request, findings);
	if (!request.is_verbose)
		fprintf(request.out, "   To see all backtraces, rerun with %s\n",
			request.evidence.tracer->verbose_option ?: "PERF_REFCNT_DEBUG_VERBOSE=1");
}

bool report_leaks(struct report_request request)
{
	GUARD(leak_findings__exit) struct leak_findings findings;

	leak_findings__init(&findings, &request.evidence);
	if (findings.total)
		report_findings(request, &findings);
	return findings.total;
}

bool report_misuse(struct report_request request, const struct traced_object *object,
		   const char *misuse, u32 stack)
{
	GUARD(backtraces__exit)
	struct backtraces backtraces = { &request.evidence.tracer->stacks,
					 .locator = request.evidence.locator };
	struct leak_report report = { &backtraces, request.out };
	FILE *out = request.out;

	vector__for_each(frame, &backtraces__of(&backtraces, stack)->frames) {
		if (place__is_listed(frame->place, request.evidence.suppressions))
			return false;
	}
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
	return true;
}
