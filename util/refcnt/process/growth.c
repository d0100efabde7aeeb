// SPDX-License-Identifier: GPL-2.0-only
#include "refcnt/process/growth.h"

struct grown_class {
	const struct leaking_class *class;
	s64 objects;
	u64 references;		     /* that its culprits have gained */
	VECTOR(struct culprit) gets; /* each with only its growth */
};

struct comparison {
	struct growth_baseline *baseline;
	struct totals_by_name now;
	VECTOR(struct grown_class) grown;
};

void growth_baseline__exit(struct growth_baseline *baseline)
{
	interner__exit(&baseline->names);
	totals_by_name__exit(&baseline->totals);
	*baseline = (struct growth_baseline){ 0 };
}

/* Notes @now for the next report, and returns what the last one had. */
static struct get_totals exchange(struct comparison *comparison, const char *name,
				  struct get_totals now)
{
	const struct get_totals *before = totals_by_name__find(&comparison->baseline->totals, name);

	*totals_by_name__at(&comparison->now, name) = now;
	return before ? *before : (struct get_totals){ 0 };
}

static void compare_gets(struct comparison *comparison, struct grown_class *grown,
			 const struct culprits *gets)
{
	map__for_each(entry, gets) {
		struct culprit get = entry->value;
		const char *name =
			interner__printf(&comparison->baseline->names, "%s\n%s\n%d",
					 grown->class->class->name, get.place, !get.global);
		struct get_totals before = exchange(
			comparison, name, (struct get_totals){ get.objects, get.references });

		if (get.references <= before.references)
			continue;
		get.references -= before.references;
		get.objects =
			get.objects > before.objects ? get.objects - before.objects : get.objects;
		get.objects = MIN(get.objects, get.references);
		grown->references += get.references;
		vector__push(&grown->gets, get);
	}
}

static int compare_grown_gets(const void *left, const void *right)
{
	const struct culprit *a = left, *b = right;

	return ORDER_BY(COMPARE(b->references, a->references), COMPARE(a->order, b->order));
}

static int compare_grown_classes(const void *left, const void *right)
{
	const struct grown_class *a = left, *b = right;

	return ORDER_BY(COMPARE(b->references, a->references), COMPARE(b->objects, a->objects),
			strcmp(a->class->class->name, b->class->class->name));
}

static void compare_class(struct comparison *comparison, const struct leaking_class *class)
{
	const char *name = interner__string(&comparison->baseline->names, class->class->name);
	u64 objects = class->leaks + class->held_by_globals;
	struct grown_class grown = {
		class,
		.objects =
			(s64)(objects -
			      exchange(comparison, name, (struct get_totals){ objects, 0 }).objects)
	};

	compare_gets(comparison, &grown, &class->culprits);
	compare_gets(comparison, &grown, &class->global_gets);
	vector__sort(&grown.gets, compare_grown_gets);
	if (grown.objects > 0 || grown.gets.count)
		vector__push(&comparison->grown, grown);
}

static void print_growth(const struct comparison *comparison, FILE *out)
{
	u32 number = comparison->baseline->reports;

	fprintf(out, "REFCNT: Report %u: %s since report %u.\n", number,
		comparison->grown.count ? "these have grown" : "nothing has grown", number - 1);
	vector__for_each(grown, &comparison->grown) {
		const struct leaking_class *class = grown->class;

		fprintf(out, "  \"%s\": %+" PRId64 " objects, to %" PRIu64 "\n", class->class->name,
			grown->objects, class->leaks + class->held_by_globals);
		vector__for_each(get, &grown->gets)
			report_culprit(out, get->global ? "got at" : "likely unmatched get", get);
		if (!grown->gets.count)
			fputs("    other objects hold these\n", out);
	}
}

void report_growth(struct report_request request, struct growth_baseline *baseline)
{
	GUARD(leak_findings__exit) struct leak_findings findings;
	struct comparison comparison = { .baseline = baseline };

	leak_findings__init(&findings, &request.evidence);
	map__for_each(class, &findings.classes)
		compare_class(&comparison, &class->value);
	vector__sort(&comparison.grown, compare_grown_classes);
	if (baseline->reports++) {
		print_growth(&comparison, request.out);
	} else {
		fprintf(request.out,
			"REFCNT: Report 1: %" PRIu64
			" objects exist. Those in use look like leaks; the next report shows what grows.\n",
			findings.total);
		report_classes(request, &findings);
	}

	totals_by_name__exit(&baseline->totals);
	baseline->totals = comparison.now;
	vector__for_each(grown, &comparison.grown)
		vector__exit(&grown->gets);
	vector__exit(&comparison.grown);
}
