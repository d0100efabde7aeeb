// SPDX-License-Identifier: GPL-2.0-only
#include "lock/conclusion.h"

#include "base/digits.h"
#include "lock/activity_rows.h"
#include "lock/functions.h"
#include "lock/recording_cost.h"
#include "lock/thresholds.h"
#include "runtime/runtime.h"

struct conclusion {
	struct lock_summary *summary;
	struct lock_profile *profile;
	struct view *view;
	const struct lock_row *worst; /* or NULL */
	u64 wall_ns, busy_ns;	      /* the second is all the threads' time but the other waits */
	const struct runtime *unseen; /* It has locks that no recording shows; or NULL. */
	VECTOR(const char *) lines;
};

#define SAY(conclusion, ...) \
	vector__push(&(conclusion)->lines, arena__printf(&(conclusion)->view->arena, __VA_ARGS__))

static const char *duration(struct conclusion *conclusion, u64 ns)
{
	AUTO_STRBUF text = { 0 };

	digits__duration(&text, ns);
	return arena__strdup(&conclusion->view->arena, text.bytes);
}

static const struct runtime *find_unseen_runtime(struct lock_profile *profile)
{
	map__for_each(tally, &profile->totals.tallies) {
		struct dso *dso =
			lock_type__is_user(tally->key.type)
				? sites__of(&profile->execution.sites, tally->key.stack, true)->dso
				: NULL;
		const struct runtime *runtime = dso ? runtimes__find(dso) : NULL;

		if (runtime && runtime->blind_spot)
			return runtime;
	}
	return NULL;
}

static bool limits_program(const struct conclusion *conclusion, u64 cost)
{
	if (time_budget__lacks_cpus(&conclusion->profile->budget) &&
	    percent_of(cost, conclusion->profile->budget.runnable_ns) <
		    LEAST_BESIDE_QUEUEING_PERCENT)
		return false;
	return cost && percent_of(cost, MAX(conclusion->wall_ns, conclusion->busy_ns)) >=
			       LIMITING_LOCK_PERCENT;
}

static const char *find_doubt(const struct conclusion *conclusion)
{
	const struct lock_profile *profile = conclusion->profile;
	const struct lock_filter *filter = &conclusion->summary->options.filter;
	const struct session_totals *totals = &profile->execution.session->totals;

	if (env__doubt(&profile->execution.session->data->env))
		return env__doubt(&profile->execution.session->data->env);
	if (conclusion->unseen)
		return conclusion->unseen->blind_spot;
	if (lock_filter__is_set(filter))
		return "the filters leave some locks out";
	if (percent_of(totals->lost, totals->lost + totals->records) > MOST_UNSEEN_PERCENT)
		return "too many events were lost";
	if (!profile->execution.has_sleeps)
		return profile->execution.has_futexes
			       ? "the recording has no sleeps, so it misses spinning, queue locks and file locks"
			       : "the recording has only the kernel's locks";
	if (!profile->budget.threads)
		return "no thread was seen";
	if (percent_of(profile->budget.unknown_wait_ns,
		       MAX(conclusion->wall_ns, conclusion->busy_ns)) > MOST_UNSEEN_PERCENT)
		return "many waits have no stack";
	vector__for_each(stuck, &profile->totals.stuck) {
		if (percent_of(stuck->ns, conclusion->wall_ns) > LONG_STUCK_PERCENT)
			return "a long wait for a lock never ended";
	}
	return NULL;
}

/* Returns the largest share with this blame, or NULL. */
static const struct function_share *find_share(struct function_shares shares, enum blame blame)
{
	for (size_t i = 0; i < shares.count; i++) {
		if (shares.items[i].blame == blame)
			return &shares.items[i];
	}
	return NULL;
}

static void explain_worst(struct conclusion *conclusion)
{
	const struct lock_row *row = conclusion->worst;
	struct arena *arena = &conclusion->view->arena;
	struct function_shares holders =
		lock_row__shares(row, SIDE_HOLDERS, conclusion->profile, arena);
	struct holder_activities activities = lock_row__activities(row, conclusion->profile, arena);
	const struct function_share *waiter = find_share(
		lock_row__shares(row, SIDE_WAITERS, conclusion->profile, arena), BLAME_HOLDER);
	const struct function_share *holder = find_share(holders, BLAME_HOLDER),
				    *waking = find_share(holders, BLAME_WAKING);
	const struct activity_row *activity = activities.items;

	if (waiter && holder)
		SAY(conclusion, "%s waited most, and %s held it most.", waiter->function,
		    holder->function);
	else if (waiter && row->lock_type == LOCK_TEAM_BARRIER)
		SAY(conclusion, "%s waited most, for threads that reached this barrier later.",
		    waiter->function);
	else if (waiter && conclusion->profile->execution.is_polled)
		SAY(conclusion, "%s waited most. Its holder was not seen; that needs root.",
		    waiter->function);
	else if (waiter)
		SAY(conclusion, "%s waited most. No release was seen, so its holder is unknown.",
		    waiter->function);
	if (activities.count && activity->percent >= NOTABLE_PART_PERCENT)
		SAY(conclusion,
		    "For %.0f%% of the time that it was held, the holder was %s%s%s in %s.",
		    activity->percent, activity->state, activity->call ? " on " : "",
		    activity->call ?: "", activity->function);
	if (waking && waking->percent >= NOTABLE_PART_PERCENT)
		SAY(conclusion,
		    "For %.0f%% of the waiting it was free, but its next owner was not yet on a CPU.",
		    waking->percent);
	if (percent_of(row->overhead_ns,
		       MIN(lock_row__cost(row), conclusion->profile->budget.running_ns)) >=
	    NOTABLE_PART_PERCENT)
		SAY(conclusion,
		    "Its critical section is short, so it costs futex calls (%s of CPU time) and cache-line traffic (%s).",
		    duration(conclusion, row->futex_ns), duration(conclusion, row->atomic_ns));
}

static const char *give_verdict(struct conclusion *conclusion)
{
	const struct lock_row *worst = conclusion->worst;
	const char *doubt = find_doubt(conclusion);
	u64 cost = worst ? lock_row__cost(worst) : 0;

	conclusion->view->doubt = doubt;
	if (view__section(conclusion->view, "deadlocks")->row_count) {
		SAY(conclusion, "The program is deadlocked.");
		return "found";
	}
	if (worst && limits_program(conclusion, cost) && !conclusion->unseen) {
		SAY(conclusion,
		    "The program is limited by %s. That cost %s, as if %.2f threads had waited all the time.",
		    worst->name, duration(conclusion, cost),
		    (double)cost / (double)MAX(conclusion->wall_ns, 1));
		explain_worst(conclusion);
		return "found";
	}
	if (doubt)
		SAY(conclusion, "Could not tell whether a lock limits the program: %s.", doubt);
	else if (cost)
		SAY(conclusion, "No lock limits the program. The worst, %s, cost only %s.",
		    worst->name, duration(conclusion, cost));
	else
		SAY(conclusion, "No lock limits the program: no thread was seen to wait for one.");
	return doubt ? "inconclusive" : "not-found";
}

static bool has_managed_frames(const struct conclusion *conclusion)
{
	for (size_t i = 0; conclusion->worst && i < conclusion->worst->tally_count; i++) {
		const struct wait_key *key = &conclusion->worst->tallies[i]->key;
		const struct dso *dso = sites__of(&conclusion->profile->execution.sites, key->stack,
						  lock_type__is_user(key->type))
						->dso;

		if (dso && dso__is_generated(dso) && !dso__problem((struct dso *)dso))
			return true;
	}
	return false;
}

static bool is_mapped(const struct runtime *runtime, const struct machine *machine)
{
	for (u32 i = 0; i < machine__dso_count(machine); i++) {
		if (runtime->is_in(machine__dso(machine, i)))
			return true;
	}
	return false;
}

static void advise_on_runtimes(struct conclusion *conclusion)
{
	if (conclusion->unseen)
		vector__push(&conclusion->lines, conclusion->unseen->blind_spot_advice);
	if (has_managed_frames(conclusion))
		return;
	runtimes__for_each(runtime) {
		if (runtime->frames_advice &&
		    is_mapped(runtime, conclusion->profile->execution.session->machine))
			vector__push(&conclusion->lines, runtime->frames_advice);
	}
}

static void describe_budget(struct conclusion *conclusion)
{
	const struct time_budget *budget = &conclusion->profile->budget;

	if (time_budget__lacks_cpus(budget))
		SAY(conclusion,
		    "There are too few CPUs: threads waited for one for %.0f%% of their busy time.",
		    percent_of(budget->runnable_ns, conclusion->busy_ns));
	if (conclusion->profile->execution.is_polled)
		SAY(conclusion,
		    "These are estimates, since %.1f%% of the sleeps were sampled from /proc. Their total is exact, but a short wait for a CPU passes for part of a sleep. Wakers, most of the kernel's locks, and holders other than those of the C library's locks need root.",
		    budget->sleeps ? percent_of(budget->sleeps_with_stack, budget->sleeps) : 100);
	else if (execution__is_sampled(&conclusion->profile->execution))
		SAY(conclusion,
		    "%.1f%% of the sleeps have stacks. The time asleep is exact, and its division among the waits is estimated from those.",
		    percent_of(budget->sleeps_with_stack, budget->sleeps));
	if (budget->paused_ns)
		SAY(conclusion,
		    "The kernel's locks were watched for %.1f%% of the time. Waits for its spinlocks are estimated from that, and a sleep on its other locks outside that time is among the other waits.",
		    100 - MIN(percent_of(budget->paused_ns, budget->wall_ns), 100.0));
	SAY(conclusion, "%s", recording_cost__describe(budget, &conclusion->view->arena));
}

static void add_outcome(const char *outcome, struct view *view)
{
	static const struct column columns[] = { { "outcome", NULL, CELL_TEXT, ROLE_LABEL, 0, 0,
						   "found, not-found or inconclusive" } };

	view__add(view, &(struct section){
				.kind = SECTION_RECORD,
				.name = "summary",
				.data_only = true,
				.is_top_level = true,
				SECTION_COLUMNS(columns),
				SECTION_ROWS((const char **)arena__copy(&view->arena, &outcome,
									sizeof(outcome)),
					     1),
			});
}

static struct conclusion conclusion_of(struct lock_summary *summary, struct view *view)
{
	struct lock_profile *profile = summary->profile;
	struct conclusion conclusion = {
		summary,
		profile,
		view,
		.wall_ns = profile->budget.wall_ns,
		.busy_ns = time_budget__total(&profile->budget) - profile->budget.other_wait_ns,
	};

	vector__for_each(row, &summary->rows) {
		if (row->origin == ORIGIN_RECORDING)
			continue;
		if (!conclusion.worst || lock_row__cost(row) > lock_row__cost(conclusion.worst))
			conclusion.worst = row;
	}
	conclusion.unseen = find_unseen_runtime(profile);
	return conclusion;
}

const char *lock_summary__doubt(struct lock_summary *summary)
{
	struct conclusion conclusion = conclusion_of(summary, NULL);

	return find_doubt(&conclusion);
}

void lock_summary__conclude(struct lock_summary *summary, struct view *view)
{
	struct lock_profile *profile = summary->profile;
	struct conclusion conclusion = conclusion_of(summary, view);
	const char *outcome = give_verdict(&conclusion);

	if (summary->rows.count && summary->rows.items->origin == ORIGIN_RECORDING)
		SAY(&conclusion, "The waits for %s are caused by the recording.",
		    summary->rows.items->name);
	advise_on_runtimes(&conclusion);
	if (profile->execution.has_sleeps)
		describe_budget(&conclusion);
	view__add_prose(view, "conclusion", "Conclusion", conclusion.lines.items,
			conclusion.lines.count);
	vector__last(&view->sections)->data_only =
		!profile->execution.has_sleeps && !profile->execution.has_futexes;
	vector__exit(&conclusion.lines);
	add_outcome(outcome, view);
}
