// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/findings.h"

#include <math.h>

#include "c2c/thresholds.h"

enum {
	NAMING_TRIES = 3 /* So many of a conflict's uses are asked for its object's name. */
};

/*
 * Typing an instruction is slow, so a conflict with less than this share goes by its instruction.
 */
#define MINOR_PERCENT 0.25

/* The conflicts that make up one finding. */
struct conflict_group {
	VECTOR(const struct conflict *) conflicts;
	double percent;
};

struct group_key {
	const char *object;
	struct location code; /* where the object has no name */
	u64 verdict;
};

DEFINE_MAP(conflict_groups, struct group_key, struct conflict_group);
DEFINE_MAP(thread_set, u32, bool);

struct finder {
	struct findings *findings;
	struct object_namer objects;
	struct conflicts *conflicts;
	struct conflict_groups groups;
};

static void finder__exit(struct finder *finder)
{
	map__for_each(group, &finder->groups)
		vector__exit(&group->value.conflicts);
	conflict_groups__exit(&finder->groups);
	object_namer__exit(&finder->objects);
}

static double cost_of(const struct charged_use *charge)
{
	return charge->share * (double)charge->use->use->cost;
}

static double percent_of_charges(const struct findings *findings, const charge_list *charges)
{
	double cost = 0;

	vector__for_each(charge, charges)
		cost += cost_of(charge);
	return findings__percent(findings, cost);
}

/* The classifier's order of uses does not depend on the threads of the scan. */
static int compare_costs(const void *left, const void *right)
{
	const struct charged_use *a = left, *b = right;

	return ORDER_BY(COMPARE(cost_of(b), cost_of(a)),
			COMPARE(a->use->use->address, b->use->use->address),
			COMPARE(a->use, b->use));
}

/*
 * Whether the bytes of a bystander belong to another member than any that is shared, and no lock
 * is.
 */
static bool can_be_moved(struct object_namer *objects, const struct line_use *bystander,
			 const charge_list *charges)
{
	const struct data_name own = object_namer__name(objects, bystander).name;

	vector__for_each(charge, charges) {
		if (charge->is_bystander)
			continue;

		const struct data_name shared = object_namer__name(objects, charge->use).name;

		if (!own.size || !shared.size || shared.is_lock || shared.start == own.start)
			return false;
	}
	return true;
}

/*
 * A member that is only read, beside one that all threads update, is falsely shared. Only names
 * tell that from the parts of one lock. The new conflict also lists the shared member, at no cost.
 */
static void separate_bystanders(struct finder *finder, size_t index)
{
	struct conflict *shared = &finder->conflicts->list.items[index];
	struct conflict separate = { FALSE_SHARING, .lines = 1 };
	charge_list staying = { 0 };

	if (percent_of_charges(finder->findings, &shared->charges) < LEAST_FINDING_PERCENT)
		return;
	vector__for_each(charge, &shared->charges)
		object_namer__learn(&finder->objects, charge->use);
	vector__for_each(charge, &shared->charges) {
		bool moves = charge->is_bystander && !charge->use->writes &&
			     can_be_moved(&finder->objects, charge->use, &shared->charges);

		vector__push(moves ? &separate.charges : &staying, *charge);
	}
	for (size_t i = 0; separate.charges.count && i < staying.count; i++) {
		if (!staying.items[i].is_bystander && staying.items[i].use->writes)
			vector__push(&separate.charges,
				     (struct charged_use){ .use = staying.items[i].use });
	}
	vector__exit(&shared->charges);
	shared->charges = staying;
	if (separate.charges.count)
		vector__push(&finder->conflicts->list, separate);
}

static void group_conflict(struct finder *finder, struct conflict *conflict)
{
	double percent = percent_of_charges(finder->findings, &conflict->charges);
	struct group_key key = { .verdict = conflict->verdict };

	if (!(percent > 0))
		return;
	vector__sort(&conflict->charges, compare_costs);

	size_t tries = percent < MINOR_PERCENT ? 0 : MIN(conflict->charges.count, NAMING_TRIES);

	for (size_t i = 0; i < tries; i++)
		object_namer__learn(&finder->objects, conflict->charges.items[i].use);
	if (tries &&
	    object_namer__is_of_scheduler(&finder->objects, conflict->charges.items->use)) {
		finder->findings->scheduler_percent += percent;
		return;
	}
	for (size_t i = 0; !key.object && i < tries; i++)
		key.object = object_namer__name(&finder->objects, conflict->charges.items[i].use)
				     .name.object;
	if (!key.object)
		key.code = use_key__code(conflict->charges.items->use->key);

	struct conflict_group *group = conflict_groups__at(&finder->groups, key);

	vector__push(&group->conflicts, conflict);
	group->percent += percent;
}

static enum cost_evidence evidence_of(const struct findings *findings,
				      const struct finding *finding)
{
	if (measurement__contradicts(&findings->measurement, finding->percent))
		return COST_CONTRADICTED;
	if (!findings->evidence->is_timed)
		return COST_HITMS;
	if (finding->stall_percent * 100 >= finding->percent * LEAST_STALLED_PERCENT)
		return COST_STALLS;
	return measurement__confirms(&findings->measurement, finding->percent) ? COST_MEASURED
									       : COST_UNPROVEN;
}

static const char *describe_cost(struct findings *findings, const struct finding *finding)
{
	static const char *const texts[] = {
		[COST_CONTRADICTED] = "little or none, by the measurement, although it has ",
		[COST_UNPROVEN] = "unproven. It has ",
	};
	AUTO_STRBUF text = { 0 };

	strbuf__printf(&text, "%s%.1f%% of %s",
		       finding->cost <= COST_UNPROVEN ? texts[finding->cost] : "", finding->percent,
		       findings->evidence->is_timed ? "the CPU time" : "all HITMs");
	if (finding->cost == COST_UNPROVEN)
		strbuf__puts(
			&text,
			", but few stalls on loads or atomics; plain stores often cost nothing");
	else if (finding->cost == COST_MEASURED)
		strbuf__puts(&text, "; it has few stalls, but the measurement shows a cost");
	else if (finding->cost == COST_STALLS &&
		 2 * finding->late_stall_percent > finding->stall_percent)
		strbuf__printf(
			&text,
			"; %.1f%% was stalls at atomics or fences that waited for these stores",
			finding->late_stall_percent);
	else if (finding->cost == COST_STALLS)
		strbuf__printf(&text, "; %.1f%% was stalls on loads or atomics",
			       finding->stall_percent);
	if (finding->is_array && isnan(findings->measurement.slowdown))
		strbuf__printf(&text, ". For an array, that share is no measure of cost%s",
			       findings->measurement.decline ? "" : "; record with --measure");
	return interner__string(&findings->texts, text.bytes);
}

static void add_costs(struct findings *findings, struct finding *finding,
		      const named_use_list *uses)
{
	static const char *const words[] = { "contradicted", "unproven", "stalls", "hitm",
					     "measured" };
	GUARD(thread_set__exit) struct thread_set threads = { 0 };

	vector__for_each(each, uses) {
		const struct use *use = each->charge.use->use;

		finding->stall_percent +=
			findings__percent(findings, each->charge.share * (double)use->stalls);
		finding->late_stall_percent +=
			findings__percent(findings, each->charge.share * (double)use->late_stalls);
		thread_set__at(&threads, each->charge.use->thread);
	}
	finding->threads = map__count(&threads);
	finding->cost = evidence_of(findings, finding);
	finding->evidence = words[finding->cost];
	finding->cost_text = describe_cost(findings, finding);
}

static struct finding make_finding(struct finder *finder, const struct conflict_group *group)
{
	struct findings *findings = finder->findings;
	AUTO_FREE named_use_list uses = { 0 };
	enum verdict kind = group->conflicts.items[0]->verdict;
	struct finding finding = {
		.kind = kind,
		.verdict = kind == FALSE_SHARING ? "false-sharing" : "true-sharing",
		.percent = group->percent,
	};

	vector__for_each(conflict, &group->conflicts) {
		finding.lines += (*conflict)->lines;
		finding.is_array |= (*conflict)->is_array;
		vector__for_each(charge, &(*conflict)->charges)
			vector__push(&uses, (struct named_use){ .charge = *charge });
	}
	finding.is_array |= finding.lines >= FEWEST_ARRAY_LINES;
	finding__describe(&finding, findings, &finder->objects, &uses);
	add_costs(findings, &finding, &uses);
	finding.remedy = remedy__choose(&(struct remedy_request){ &uses, finding.object, kind,
								  finding.is_array, finding.lines,
								  findings->evidence->line_size },
					&findings->texts);
	return finding;
}

static int compare_findings(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	return ORDER_BY(COMPARE(a->cost == COST_CONTRADICTED, b->cost == COST_CONTRADICTED),
			COMPARE(b->percent, a->percent), COMPARE(a->kind, b->kind),
			COMPARE(a->address, b->address));
}

/* This also makes every file known, on which it depends how much of a path is shown. */
static void learn_objects(struct finder *finder, const struct conflict_group *group)
{
	vector__for_each(conflict, &group->conflicts) {
		vector__for_each(charge, &(*conflict)->charges) {
			object_namer__site(&finder->objects, charge->use);
			object_namer__learn(&finder->objects, charge->use);
		}
	}
}

void findings__init(struct findings *findings, struct evidence *evidence,
		    struct conflicts *conflicts)
{
	GUARD(finder__exit)
	struct finder finder = { findings, .objects.evidence = evidence, .conflicts = conflicts };

	*findings = (struct findings){
		evidence, measurement__of(&evidence->input->session->data->env.control_run),
		.namer = &evidence->input->namer
	};
	for (size_t i = conflicts->list.count; i--;)
		separate_bystanders(&finder, i);
	vector__for_each(conflict, &conflicts->list)
		group_conflict(&finder, conflict);
	map__for_each(group, &finder.groups) {
		if (group->value.percent >= LEAST_FINDING_PERCENT)
			learn_objects(&finder, &group->value);
	}
	map__for_each(group, &finder.groups) {
		if (group->value.percent >= LEAST_FINDING_PERCENT)
			vector__push(&findings->list, make_finding(&finder, &group->value));
	}
	vector__sort(&findings->list, compare_findings);
}

void findings__exit(struct findings *findings)
{
	vector__for_each(finding, &findings->list) {
		vector__exit(&finding->members);
		vector__exit(&finding->uses);
		vector__exit(&finding->allocations);
	}
	vector__exit(&findings->list);
	hists__exit(&findings->stacks);
	interner__exit(&findings->texts);
}

size_t findings__count_upheld(const struct findings *findings)
{
	return PARTITION_POINT(i, findings->list.count,
			       findings->list.items[i].cost != COST_CONTRADICTED);
}

double findings__costly_percent(const struct findings *findings)
{
	double percent = 0;

	vector__for_each(finding, &findings->list)
		percent += finding->kind == FALSE_SHARING && finding->cost > COST_UNPROVEN
				   ? finding->percent
				   : 0;
	return percent;
}
