// SPDX-License-Identifier: GPL-2.0-only
/*
 * The causes that are shared cache lines. A fix is taken to leave only what the accesses cost
 * without contention.
 */
#include "diagnose/causes.h"

enum {
	LISTED_MEMBERS = 4,
	CACHE_LINE = 64,
	MOST_COMPARED_LOCKS = 8,
	MOST_SUSPECTS = 6, /* Only so many of the costliest findings are replayed. */
};

static const struct task *task_of(const struct diagnosis *diagnosis, const struct member_use *use)
{
	return machine__task_at(diagnosis->input->session->machine, (u32)use->tid, UINT64_MAX);
}

static double cpu_ns_of(const struct diagnosis *diagnosis, double percent)
{
	return percent / 100 * (double)time_budget__on_cpu(&diagnosis->profile.budget);
}

void diagnosis__remove_sharing(const struct diagnosis *diagnosis, struct scenario *scenario,
			       const struct finding *finding, double share)
{
	vector__for_each(use, &finding->uses)
		diagnosis__remove_work(diagnosis, scenario, task_of(diagnosis, use)->id,
				       share * cpu_ns_of(diagnosis, use->percent));
}

/* Within one call of a library, the user can't tell what a lock guards from the lock itself. */
static bool belongs_to(const struct diagnosis *diagnosis, const struct finding *finding,
		       const struct wait_key *key)
{
	struct sites *sites = (struct sites *)&diagnosis->profile.execution.sites;
	const struct lock_site *site = sites__of(sites, key->stack, true);
	const struct member_use *use = finding->uses.items;

	if (key->lock.space != SPACE_NONE &&
	    key->lock.address / CACHE_LINE == finding->address / CACHE_LINE)
		return true;
	if (finding->remedy.is_for_lock || function__has_word(use->function, "lock"))
		return true;
	return use->code.binary == site->dso && use->code.address == site->address;
}

const struct lock_row *diagnosis__lock_of_finding(const struct diagnosis *diagnosis,
						  const struct finding *finding)
{
	const lock_rows *rows = &diagnosis->locks.rows;

	for (size_t i = 0;
	     finding->kind == TRUE_SHARING && i < MIN(rows->count, (size_t)MOST_COMPARED_LOCKS);
	     i++) {
		const struct lock_row *row = &rows->items[i];

		if (!lock_type__is_user(row->lock_type) || row->lock_type == LOCK_TEAM_BARRIER ||
		    percent_of(lock_row__cost(row), diagnosis->profile.budget.wall_ns) <
			    LEAST_SUSPECT_PERCENT)
			continue;
		for (size_t j = 0; j < row->tally_count; j++) {
			if (belongs_to(diagnosis, finding, &row->tallies[j]->key))
				return row;
		}
	}
	return NULL;
}

static const char *name_of(struct diagnosis *diagnosis, const struct finding *finding)
{
	AUTO_STRBUF name = { 0 };

	strbuf__puts(&name, finding->object);
	for (size_t i = 0; i < MIN(finding->members.count, (size_t)LISTED_MEMBERS); i++)
		strbuf__printf(&name, "%s%s", i ? ", " : ": ", finding->members.items[i]);
	return TEXT(diagnosis, "%s", name.bytes);
}

static void add_finding(struct diagnosis *diagnosis, const struct finding *finding)
{
	AUTO_SCENARIO scenario = replay__scenario(&diagnosis->replay);
	const struct member_use *use = finding->uses.items;

	diagnosis__remove_sharing(diagnosis, &scenario, finding, 1 - UNCONTENDED_PERCENT / 100.0);

	struct scaling_cause *cause = diagnosis__add_cause(
		diagnosis,
		finding->kind == FALSE_SHARING ? CAUSE_OF_FALSE_SHARING : CAUSE_OF_TRUE_SHARING,
		name_of(diagnosis, finding), diagnosis__gain(diagnosis, &scenario));

	if (!cause)
		return;
	diagnosis__set_cost(diagnosis, cause, cpu_ns_of(diagnosis, finding->percent));
	diagnosis__locate(diagnosis, cause,
			  (struct user_place){ use->function, use->line, .code = use->code },
			  task_of(diagnosis, use));
	cause->is_estimated = true;
	cause->remedy = finding->remedy.text;
	cause->command = diagnosis__command(diagnosis, "c2c report", NULL, NULL);
}

void diagnosis__add_sharing_causes(struct diagnosis *diagnosis)
{
	size_t count = 0;

	vector__for_each(finding, &diagnosis->sharing.findings.list) {
		if (finding->cost > COST_UNPROVEN &&
		    !diagnosis__lock_of_finding(diagnosis, finding) && count++ < MOST_SUSPECTS)
			add_finding(diagnosis, finding);
	}
}
