// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/findings.h"

#include "session/source_stack.h"

enum {
	NAMING_TRIES = 3,
	MOST_MEMBERS = 8,   /* beyond so many, elements are not told apart */
	COST_IN_STALLS = 4, /* a finding has evidence of cost if this part of its samples stalled */
};

static const double LEAST_PERCENT = 1, PETTY_PERCENT = 0.25;

struct named_stake {
	struct stake stake;
	struct datum datum;
	const char *member; /* as the finding shows it */
};

/* The conflicts that make up one finding. */
struct dossier {
	VECTOR(const struct conflict *) conflicts;
	double cost;
};

struct dossier_key {
	const char *object;
	struct location code; /* where the object has no name */
	u64 verdict;
};

typedef VECTOR(struct named_stake) stake_list;

DEFINE_MAP(dossiers, struct dossier_key, struct dossier);
DEFINE_MAP(text_set, const char *, u64);
DEFINE_MAP(datum_by_address, u64, struct datum);
DEFINE_MAP(thread_set, u32, bool);

static double cost_of(const struct stake *stake)
{
	return stake->share * (double)stake->use->use->cost;
}

static double share_of(const struct findings *findings, double cost)
{
	return 100 * cost / (double)MAX(findings->evidence->total_cost, 1);
}

static const struct task *task_of(const struct findings *findings, const struct stake *stake)
{
	return machine__task(findings->evidence->session->machine, stake->use->key->task);
}

static struct location code_of(const struct stake *stake)
{
	return (struct location){ stake->use->key->code_offset, stake->use->key->dso_id };
}

static struct datum name_of(struct findings *findings, const struct stake *stake)
{
	const struct use *use = stake->use->use;

	return data_namer__name(findings->namer, task_of(findings, stake)->space, use->time,
				use->address, code_of(stake));
}

static int compare_costs(const void *left, const void *right)
{
	const struct stake *a = left, *b = right;

	return ORDER_BY(COMPARE(cost_of(b), cost_of(a)),
			COMPARE(a->use->use->address, b->use->use->address),
			COMPARE(a->use->key->task, b->use->key->task),
			COMPARE(a->use->key->code_offset, b->use->key->code_offset));
}

static void file_conflict(struct findings *findings, struct conflict *conflict,
			  struct dossiers *dossiers)
{
	struct dossier_key key = { .verdict = conflict->verdict };
	double cost = 0;

	vector__for_each(stake, &conflict->stakes)
		cost += cost_of(stake);
	if (!(cost > 0))
		return;
	vector__sort(&conflict->stakes, compare_costs);

	/* Typing an instruction is slow, and petty conflicts are many: those go by instruction. */
	size_t tries = share_of(findings, cost) < PETTY_PERCENT
			       ? 0
			       : MIN(conflict->stakes.count, NAMING_TRIES);

	for (size_t i = 0; !key.object && i < tries; i++)
		key.object = name_of(findings, &conflict->stakes.items[i]).object;
	if (!key.object)
		key.code = code_of(conflict->stakes.items);

	struct dossier *dossier = dossiers__at(dossiers, key);

	vector__push(&dossier->conflicts, conflict);
	dossier->cost += cost;
}

static int compare_addresses(const void *left, const void *right)
{
	const struct stake *a = left, *b = right;

	return ORDER_BY(COMPARE(a->use->use->address, b->use->use->address), compare_costs(a, b));
}

/* An instruction without a type, as in libc, takes the name that another gives its address. */
static void name_stakes(struct findings *findings, const struct dossier *dossier,
			stake_list *stakes)
{
	GUARD(datum_by_address__exit) struct datum_by_address named = { 0 };

	vector__for_each(conflict, &dossier->conflicts) {
		vector__for_each(stake, &(*conflict)->stakes) {
			struct datum datum = name_of(findings, stake);

			vector__push(stakes,
				     (struct named_stake){ .stake = *stake, .datum = datum });
			if (datum.object)
				*datum_by_address__at(&named, stake->use->use->address) = datum;
		}
	}
	vector__for_each(each, stakes) {
		const struct datum *known =
			datum_by_address__find(&named, each->stake.use->use->address);

		if (!each->datum.object && known)
			each->datum = *known;
		else if (!each->datum.object)
			each->datum.member = each->datum.pattern = interner__printf(
				&findings->texts, "+0x%x", each->stake.use->key->offset);
	}
	vector__sort(stakes, compare_addresses);
}

static const char *qualified(struct findings *findings, const char *object, const char *member)
{
	return interner__printf(&findings->texts, "%s%s%s", object ?: "",
				object && *member && !strchr("[+", *member) ? "." : "", member);
}

static void name_finding(struct findings *findings, struct finding *finding, stake_list *stakes)
{
	GUARD(text_set__exit) struct text_set objects = { 0 }, exact = { 0 }, members = { 0 };
	AUTO_STRBUF name = { 0 };

	vector__for_each(each, stakes) {
		if (each->datum.object && !(*text_set__at(&objects, each->datum.object))++ &&
		    map__count(&objects) <= MOST_MEMBERS)
			strbuf__printf(&name, "%s%s", name.length ? ", " : "", each->datum.object);
		text_set__at(&exact, each->datum.member);
	}
	vector__for_each(each, stakes) {
		const char *member = map__count(&exact) > MOST_MEMBERS ? each->datum.pattern
								       : each->datum.member;

		each->member = qualified(
			findings, map__count(&objects) > 1 ? each->datum.object : NULL, member);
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

	source_stack__expand(&frames, findings->evidence->session->machine, &code, 1);

	const struct stack_frame *frame = frames.items;

	while (frame < vector__last(&frames) && stack_frame__is_library(frame))
		frame++;
	use->code = (struct code_ref){ frame->dso, frame->address };
	use->function =
		frame->function ? interner__string(&findings->texts, frame->function) : NULL;
	if (frame->source.file)
		use->source =
			interner__printf(&findings->texts, "%s:%u",
					 machine__short_path(findings->evidence->session->machine,
							     frame->source.file),
					 frame->source.line);
	else
		use->source = interner__printf(&findings->texts, "%s+%#" PRIx64, frame->dso->name,
					       frame->address);
}

struct row_key {
	const char *member, *source;
	u64 thread;
};

struct row {
	struct member_use use;
	bool reads, writes, is_atomic;
};

DEFINE_MAP(rows, struct row_key, struct row);
DEFINE_MAP(use_by_code, struct location, struct member_use);

static int compare_uses(const void *left, const void *right)
{
	const struct member_use *a = left, *b = right;

	return ORDER_BY(COMPARE(b->percent, a->percent), COMPARE(a->tid, b->tid),
			strcmp(a->member, b->member), strcmp(a->source, b->source));
}

static void list_uses(struct findings *findings, struct finding *finding, const stake_list *stakes)
{
	GUARD(use_by_code__exit) struct use_by_code located = { 0 };
	GUARD(rows__exit) struct rows rows = { 0 };

	vector__for_each(each, stakes) {
		const struct line_use *use = each->stake.use;
		const struct task *task = task_of(findings, &each->stake);
		struct member_use *code = use_by_code__at(&located, code_of(&each->stake));

		if (!code->source)
			locate(findings, code_of(&each->stake), code);

		struct row *row = rows__at(
			&rows, (struct row_key){ each->member, code->source, use->thread });

		if (!row->use.source) {
			row->use = *code;
			row->use.member = *each->member ? each->member : finding->object;
			row->use.offset = use->key->offset;
			row->use.size = MAX(use->key->size, 1);
			row->use.tid = task->tid;
			row->use.comm = task->comm;
		}
		row->use.samples += use->use->cost;
		row->use.percent += share_of(findings, cost_of(&each->stake));
		row->reads |= use->use->reads;
		row->writes |= use->use->writes != 0;
		row->is_atomic |= use->use->is_atomic;
	}
	map__for_each(entry, &rows) {
		struct row *row = &entry->value;

		row->use.access = row->is_atomic ? "atomic"
				  : !row->writes ? "reads"
				  : row->reads	 ? "reads, writes"
						 : "writes";
		vector__push(&finding->uses, row->use);
	}
	vector__sort(&finding->uses, compare_uses);
}

/* Whether threads have their own instances of one thing, rather than different members. */
static bool has_instances(const stake_list *stakes)
{
	const struct named_stake *first = stakes->items;

	vector__for_each(each, stakes) {
		if (each->datum.object && each->datum.object == first->datum.object &&
		    each->datum.pattern == first->datum.pattern &&
		    each->datum.start != first->datum.start)
			return true;
	}
	return false;
}

static const char *remedy_of(struct findings *findings, const struct finding *finding,
			     const stake_list *stakes, bool is_diffuse)
{
	u64 line_size = findings->evidence->line_size;
	const char *object = finding->object;

	if (finding->kind == TRUE_SHARING || !stakes->count)
		return interner__printf(
			&findings->texts,
			"The threads need the same bytes, so padding can't help: give each its own copy of %s to combine later, or update it less often.",
			object);
	if (is_diffuse)
		return interner__printf(
			&findings->texts,
			"Give each thread whole cache lines of %s, such as one contiguous block, in place of interleaved elements; then measure.",
			object);
	if (has_instances(stakes))
		return interner__printf(
			&findings->texts,
			"Pad each thread's element of %s to a cache line of its own, as with alignas(%" PRIu64
			"); then measure.",
			object, line_size);

	const struct named_stake *first = stakes->items, *other = first;

	while (other < vector__last(stakes) &&
	       (other->member == first->member ||
		other->stake.use->thread == first->stake.use->thread))
		other++;
	return interner__printf(&findings->texts,
				"Move %s off the cache line of %s, as with alignas(%" PRIu64
				"); then measure.",
				*other->member ? other->member : object,
				*first->member ? first->member : object, line_size);
}

static struct finding make_finding(struct findings *findings, const struct dossier *dossier)
{
	GUARD(thread_set__exit) struct thread_set threads = { 0 };
	AUTO_FREE stake_list stakes = { 0 };
	enum verdict kind = dossier->conflicts.items[0]->verdict;
	struct finding finding = {
		.kind = kind,
		.verdict = kind == FALSE_SHARING ? "false-sharing" : "true-sharing",
		.percent = share_of(findings, dossier->cost),
	};
	bool is_diffuse = false;

	vector__for_each(conflict, &dossier->conflicts) {
		finding.lines += (*conflict)->lines;
		is_diffuse |= (*conflict)->is_diffuse;
	}
	name_stakes(findings, dossier, &stakes);
	vector__for_each(each, &stakes) {
		const struct line_use *use = each->stake.use;

		if (each == stakes.items)
			finding.address = use->use->address - use->key->offset;
		finding.stall_percent +=
			share_of(findings, each->stake.share * (double)use->use->stalls);
		thread_set__at(&threads, use->thread);
	}
	finding.threads = map__count(&threads);
	finding.has_cost = finding.stall_percent * COST_IN_STALLS >= finding.percent;
	finding.evidence = !findings->evidence->is_timed ? "hitm"
			   : finding.has_cost		 ? "stalls"
							 : "unproven";
	name_finding(findings, &finding, &stakes);
	list_uses(findings, &finding, &stakes);
	finding.remedy = remedy_of(findings, &finding, &stakes, is_diffuse);
	return finding;
}

static int compare_findings(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	return ORDER_BY(COMPARE(b->percent, a->percent), COMPARE(a->kind, b->kind),
			COMPARE(a->address, b->address));
}

/* How much of a path is shown depends on all the others. */
static void add_files(struct findings *findings, const struct dossier *dossier)
{
	GUARD(use_by_code__exit) struct use_by_code located = { 0 };

	vector__for_each(conflict, &dossier->conflicts) {
		vector__for_each(stake, &(*conflict)->stakes) {
			struct member_use *code = use_by_code__at(&located, code_of(stake));

			if (!code->source)
				locate(findings, code_of(stake), code);
		}
	}
}

void findings__init(struct findings *findings, const struct evidence *evidence)
{
	GUARD(dossiers__exit) struct dossiers dossiers = { 0 };
	GUARD(trial__exit) struct trial trial;

	*findings = (struct findings){ .evidence = evidence,
				       .namer = data_namer__new(evidence->session->machine) };
	trial__init(&trial, evidence);
	vector__for_each(conflict, &trial.conflicts)
		file_conflict(findings, conflict, &dossiers);
	map__for_each(dossier, &dossiers) {
		if (share_of(findings, dossier->value.cost) >= LEAST_PERCENT)
			add_files(findings, &dossier->value);
	}
	map__for_each(dossier, &dossiers) {
		if (share_of(findings, dossier->value.cost) >= LEAST_PERCENT)
			vector__push(&findings->list, make_finding(findings, &dossier->value));
		vector__exit(&dossier->value.conflicts);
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
	data_namer__delete(findings->namer);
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
