// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/findings.h"

#include "names/data.h"
#include "names/own_code.h"

enum {
	NAMING_TRIES = 3,
	MOST_MEMBERS = 8,   /* beyond so many, elements are not told apart */
	COST_IN_STALLS = 4, /* a finding has evidence of cost if this part of its samples stalled */
};

static const double LEAST_PERCENT = 1, MINOR_PERCENT = 0.25;

struct named_charge {
	struct charged_use charge;
	struct data_name name;
	const char *member; /* as the finding shows it */
};

/* The conflicts that make up one finding. */
struct conflict_group {
	VECTOR(const struct conflict *) conflicts;
	double cost;
};

struct group_key {
	const char *object;
	struct location code; /* where the object has no name */
	u64 verdict;
};

typedef VECTOR(struct named_charge) charge_list;

DEFINE_MAP(conflict_groups, struct group_key, struct conflict_group);
DEFINE_MAP(text_set, const char *, u64);
DEFINE_MAP(name_by_address, u64, struct data_name);
DEFINE_MAP(thread_set, u32, bool);

static double cost_of(const struct charged_use *charge)
{
	return charge->share * (double)charge->use->use->cost;
}

static double share_of(const struct findings *findings, double cost)
{
	return 100 * cost / (double)MAX(findings->evidence->total_cost, 1);
}

static const struct task *task_of(const struct findings *findings, const struct charged_use *charge)
{
	return machine__task(findings->evidence->input->session->machine, charge->use->key->task);
}

static struct location code_of(const struct charged_use *charge)
{
	return (struct location){ charge->use->key->code_offset, charge->use->key->dso_id };
}

static struct data_name name_of(struct findings *findings, const struct charged_use *charge)
{
	const struct use *use = charge->use->use;

	return namer__data(findings->namer, task_of(findings, charge)->space, use->time,
			   use->address, code_of(charge));
}

static int compare_costs(const void *left, const void *right)
{
	const struct charged_use *a = left, *b = right;

	return ORDER_BY(COMPARE(cost_of(b), cost_of(a)),
			COMPARE(a->use->use->address, b->use->use->address),
			COMPARE(a->use->key->task, b->use->key->task),
			COMPARE(a->use->key->code_offset, b->use->key->code_offset));
}

static void group_conflict(struct findings *findings, struct conflict *conflict,
			   struct conflict_groups *conflict_groups)
{
	struct group_key key = { .verdict = conflict->verdict };
	double cost = 0;

	vector__for_each(charge, &conflict->charges)
		cost += cost_of(charge);
	if (!(cost > 0))
		return;
	vector__sort(&conflict->charges, compare_costs);

	/* Typing an instruction is slow, and minor conflicts are many: those go by instruction. */
	size_t tries = share_of(findings, cost) < MINOR_PERCENT
			       ? 0
			       : MIN(conflict->charges.count, NAMING_TRIES);

	for (size_t i = 0; !key.object && i < tries; i++)
		key.object = name_of(findings, &conflict->charges.items[i]).object;
	if (!key.object)
		key.code = code_of(conflict->charges.items);

	struct conflict_group *group = conflict_groups__at(conflict_groups, key);

	vector__push(&group->conflicts, conflict);
	group->cost += cost;
}

static int compare_addresses(const void *left, const void *right)
{
	const struct charged_use *a = left, *b = right;

	return ORDER_BY(COMPARE(a->use->use->address, b->use->use->address), compare_costs(a, b));
}

/* An instruction without a type, as in libc, takes the name that another gives its address. */
static void name_charges(struct findings *findings, const struct conflict_group *group,
			 charge_list *charges)
{
	GUARD(name_by_address__exit) struct name_by_address named = { 0 };

	vector__for_each(conflict, &group->conflicts) {
		vector__for_each(charge, &(*conflict)->charges) {
			struct data_name name = name_of(findings, charge);

			vector__push(charges,
				     (struct named_charge){ .charge = *charge, .name = name });
			if (name.object)
				*name_by_address__at(&named, charge->use->use->address) = name;
		}
	}
	vector__for_each(each, charges) {
		const struct data_name *known =
			name_by_address__find(&named, each->charge.use->use->address);

		if (!each->name.object && known)
			each->name = *known;
		else if (!each->name.object)
			each->name.member = each->name.pattern = interner__printf(
				&findings->texts, "+0x%x", each->charge.use->key->offset);
	}
	vector__sort(charges, compare_addresses);
}

static const char *qualified(struct findings *findings, const char *object, const char *member)
{
	return interner__printf(&findings->texts, "%s%s%s", object ?: "",
				object && *member && !strchr("[+", *member) ? "." : "", member);
}

static void name_finding(struct findings *findings, struct finding *finding, charge_list *charges)
{
	GUARD(text_set__exit) struct text_set objects = { 0 }, exact = { 0 }, members = { 0 };
	AUTO_STRBUF name = { 0 };

	vector__for_each(each, charges) {
		if (each->name.object && !(*text_set__at(&objects, each->name.object))++ &&
		    map__count(&objects) <= MOST_MEMBERS)
			strbuf__printf(&name, "%s%s", name.length ? ", " : "", each->name.object);
		text_set__at(&exact, each->name.member);
	}
	vector__for_each(each, charges) {
		const char *member =
			map__count(&exact) > MOST_MEMBERS ? each->name.pattern : each->name.member;

		each->member = qualified(
			findings, map__count(&objects) > 1 ? each->name.object : NULL, member);
		if (*each->member && !(*text_set__at(&members, each->member))++)
			vector__push(&finding->members, each->member);
	}
	finding->object =
		name.length ? interner__string(&findings->texts, name.bytes)
			    : interner__printf(&findings->texts, "%#" PRIx64, finding->address);
}

/* The program's own line, rather than that of an atomic's header. */
static void locate(struct findings *findings, struct location code, struct member_use *use)
{
	AUTO_FREE source_stack frames = { 0 };

	namer__expand_code(findings->namer, code, &frames);

	const struct stack_frame *frame = source_stack__own_frame(&frames);

	use->code = (struct code_ref){ frame->dso, frame->address };
	use->function = frame->function;
	use->source = namer__line(findings->namer, frame->source)
			      ?: namer__address(findings->namer, frame->dso, frame->address);
}

struct use_row_key {
	const char *member, *source;
	u64 thread;
};

struct use_row {
	struct member_use use;
	bool reads, writes, is_atomic;
};

DEFINE_MAP(rows, struct use_row_key, struct use_row);
DEFINE_MAP(use_by_code, struct location, struct member_use);

static int compare_uses(const void *left, const void *right)
{
	const struct member_use *a = left, *b = right;

	return ORDER_BY(COMPARE(b->percent, a->percent), COMPARE(a->tid, b->tid),
			strcmp(a->member, b->member), strcmp(a->source, b->source));
}

static void list_uses(struct findings *findings, struct finding *finding,
		      const charge_list *charges)
{
	GUARD(use_by_code__exit) struct use_by_code located = { 0 };
	GUARD(rows__exit) struct rows rows = { 0 };

	vector__for_each(each, charges) {
		const struct line_use *use = each->charge.use;
		const struct task *task = task_of(findings, &each->charge);
		struct member_use *code = use_by_code__at(&located, code_of(&each->charge));

		if (!code->source)
			locate(findings, code_of(&each->charge), code);

		struct use_row *row = rows__at(
			&rows, (struct use_row_key){ each->member, code->source, use->thread });

		if (!row->use.source) {
			row->use = *code;
			row->use.member = *each->member ? each->member : finding->object;
			row->use.offset = use->key->offset;
			row->use.size = MAX(use->key->size, 1);
			row->use.tid = task->tid;
			row->use.comm = task->comm;
		}
		row->use.samples += use->use->cost;
		row->use.percent += share_of(findings, cost_of(&each->charge));
		row->reads |= use->use->reads;
		row->writes |= use->use->writes != 0;
		row->is_atomic |= use->use->is_atomic;
	}
	map__for_each(entry, &rows) {
		struct use_row *row = &entry->value;

		row->use.access = row->is_atomic ? "atomic"
				  : !row->writes ? "reads"
				  : row->reads	 ? "reads, writes"
						 : "writes";
		vector__push(&finding->uses, row->use);
	}
	vector__sort(&finding->uses, compare_uses);
}

static void name_uses_for_export(struct findings *findings, const struct finding *finding,
				 const charge_list *charges)
{
	vector__for_each(each, charges) {
		const struct use_key *key = each->charge.use->key;

		*names_by_use__at(&findings->use_names,
				  (struct use_place){ use_key__subject(key), key->task }) =
			qualified(findings, each->name.object ?: finding->object,
				  each->name.pattern);
	}
}

/* Whether threads have their own instances of one thing, rather than different members. */
static bool has_instances(const charge_list *charges)
{
	const struct named_charge *first = charges->items;

	vector__for_each(each, charges) {
		if (each->name.object && each->name.object == first->name.object &&
		    each->name.pattern == first->name.pattern &&
		    each->name.start != first->name.start)
			return true;
	}
	return false;
}

static const char *remedy_of(struct findings *findings, const struct finding *finding,
			     const charge_list *charges, bool is_diffuse)
{
	u64 line_size = findings->evidence->line_size;
	const char *object = finding->object;

	if (finding->kind == TRUE_SHARING || !charges->count)
		return interner__printf(
			&findings->texts,
			"The threads need the same bytes, so padding can't help: give each its own copy of %s to combine later, or update it less often.",
			object);
	if (is_diffuse)
		return interner__printf(
			&findings->texts,
			"Give each thread whole cache lines of %s, such as one contiguous block, in place of interleaved elements; then measure.",
			object);
	if (has_instances(charges))
		return interner__printf(
			&findings->texts,
			"Pad each thread's element of %s to a cache line of its own, as with alignas(%" PRIu64
			"); then measure.",
			object, line_size);

	const struct named_charge *first = charges->items, *other = first;

	while (other < vector__last(charges) &&
	       (other->member == first->member ||
		other->charge.use->thread == first->charge.use->thread))
		other++;
	return interner__printf(&findings->texts,
				"Move %s off the cache line of %s, as with alignas(%" PRIu64
				"); then measure.",
				*other->member ? other->member : object,
				*first->member ? first->member : object, line_size);
}

static struct finding make_finding(struct findings *findings, const struct conflict_group *group)
{
	GUARD(thread_set__exit) struct thread_set threads = { 0 };
	AUTO_FREE charge_list charges = { 0 };
	enum verdict kind = group->conflicts.items[0]->verdict;
	struct finding finding = {
		.kind = kind,
		.verdict = kind == FALSE_SHARING ? "false-sharing" : "true-sharing",
		.percent = share_of(findings, group->cost),
	};
	bool is_diffuse = false;

	vector__for_each(conflict, &group->conflicts) {
		finding.lines += (*conflict)->lines;
		is_diffuse |= (*conflict)->is_diffuse;
	}
	name_charges(findings, group, &charges);
	vector__for_each(each, &charges) {
		const struct line_use *use = each->charge.use;

		if (each == charges.items)
			finding.address = use->use->address - use->key->offset;
		finding.stall_percent +=
			share_of(findings, each->charge.share * (double)use->use->stalls);
		thread_set__at(&threads, use->thread);
	}
	finding.threads = map__count(&threads);
	finding.has_cost = finding.stall_percent * COST_IN_STALLS >= finding.percent;
	finding.evidence = !findings->evidence->is_timed ? "hitm"
			   : finding.has_cost		 ? "stalls"
							 : "unproven";
	name_finding(findings, &finding, &charges);
	list_uses(findings, &finding, &charges);
	if (findings->evidence->keeps_stacks)
		name_uses_for_export(findings, &finding, &charges);
	finding.remedy = remedy_of(findings, &finding, &charges, is_diffuse);
	return finding;
}

static int compare_findings(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	return ORDER_BY(COMPARE(b->percent, a->percent), COMPARE(a->kind, b->kind),
			COMPARE(a->address, b->address));
}

/* How much of a path is shown depends on all the others. */
static void add_files(struct findings *findings, const struct conflict_group *group)
{
	GUARD(use_by_code__exit) struct use_by_code located = { 0 };

	vector__for_each(conflict, &group->conflicts) {
		vector__for_each(charge, &(*conflict)->charges) {
			struct member_use *code = use_by_code__at(&located, code_of(charge));

			if (!code->source)
				locate(findings, code_of(charge), code);
		}
	}
}

void findings__init(struct findings *findings, const struct evidence *evidence)
{
	GUARD(conflict_groups__exit) struct conflict_groups conflict_groups = { 0 };
	GUARD(classifier__exit) struct classifier classifier;

	*findings = (struct findings){ .evidence = evidence, .namer = &evidence->input->namer };
	classifier__init(&classifier, evidence);
	vector__for_each(conflict, &classifier.conflicts)
		group_conflict(findings, conflict, &conflict_groups);
	map__for_each(group, &conflict_groups) {
		if (share_of(findings, group->value.cost) >= LEAST_PERCENT)
			add_files(findings, &group->value);
	}
	map__for_each(group, &conflict_groups) {
		if (share_of(findings, group->value.cost) >= LEAST_PERCENT)
			vector__push(&findings->list, make_finding(findings, &group->value));
		vector__exit(&group->value.conflicts);
	}
	vector__sort(&findings->list, compare_findings);
}

void findings__exit(struct findings *findings)
{
	vector__for_each(finding, &findings->list) {
		vector__exit(&finding->members);
		vector__exit(&finding->uses);
	}
	vector__exit(&findings->list);
	names_by_use__exit(&findings->use_names);
	interner__exit(&findings->texts);
}

double findings__costly_percent(const struct findings *findings)
{
	double percent = 0;

	vector__for_each(finding, &findings->list)
		percent +=
			finding->kind == FALSE_SHARING && finding->has_cost ? finding->percent : 0;
	return percent;
}
