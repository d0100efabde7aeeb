// SPDX-License-Identifier: GPL-2.0-only
#include "lock/activity_rows.h"

#include "execution/estimate.h"
#include "lock/thresholds.h"

struct activity_key {
	const char *state, *call, *function;
};

DEFINE_MAP(activity_rows, struct activity_key, struct activity_row);
DEFINE_MAP(summed_locks, struct lock_id, bool);

#define AT(member) offsetof(struct activity_row, member)

/* clang-format off */
static const struct column columns[] = {
	{ "wait_ns", "wait", CELL_NANOSECONDS, ROLE_MEASURE, AT(wait_ns), 12, "how long others waited meanwhile" },
	{ "percent", "share", CELL_PERCENT, ROLE_MEASURE, AT(percent), 8, "that, of the time that a holder is known for" },
	{ "state", "state", CELL_TEXT, ROLE_KEY, AT(state), -9, "running, blocked or preempted" },
	{ "call", "on", CELL_TEXT, ROLE_KEY, AT(call), -12, "the system call that it was blocked in" },
	{ "function", "in", CELL_TEXT, ROLE_NAME, AT(function), -28, "the program's own function" },
	{ "source", "source", CELL_TEXT, ROLE_LABEL, AT(source), -1, "its line with most of the time" },
	{ "file", NULL, CELL_TEXT, ROLE_LABEL, AT(file), 0, "the path of that line's file" },
	{ "line", NULL, CELL_COUNT, ROLE_LABEL, AT(line), 0, "that line's number" },
};
/* clang-format on */

static const char *const state_names[ACTOR_STATES] = {
	[ACTOR_WORKING] = "running", [ACTOR_RUNNABLE] = "preempted", [ACTOR_ASLEEP] = "blocked"
};

/* Merges the activity of the row's locks into @sums, and returns the time charged to holders. */
static u64 collect(const struct lock_row *row, const struct holder_activity *all,
		   struct hists *sums)
{
	GUARD(summed_locks__exit) struct summed_locks seen = { 0 };
	u64 held_ns = 0;
	bool is_new;

	for (size_t i = 0; i < row->tally_count; i++) {
		const struct tallies_entry *tally = row->tallies[i];
		const struct hists *activity =
			activity_by_lock__find(&all->by_lock, tally->key.lock);

		for (size_t j = 0; j < tally->value.charge_count; j++) {
			if (tally->value.charges[j].key.tag == BLAME_HOLDER)
				held_ns += tally->value.charges[j].value.total_ns;
		}
		summed_locks__claim(&seen, tally->key.lock, &is_new);
		if (!activity || !is_new)
			continue;
		map__for_each(entry, activity)
			hists__add(sums, entry->key, entry->value);
	}
	return held_ns;
}

/* The time in each state is exact. Within a state, it is divided as the entries with stacks are. */
struct state_sum {
	u64 ns;
	struct hist_count with_stack;
};

static double part_of_state(const struct state_sum *state, const struct hists_entry *entry)
{
	if (state->with_stack.samples >= FEWEST_HOLDER_SAMPLES)
		return (double)entry->value.samples / (double)state->with_stack.samples;
	if (!state->with_stack.period)
		return state->ns ? (double)entry->value.period / (double)state->ns : 0;
	return entry->key.stack ? (double)entry->value.period / (double)state->with_stack.period
				: 0;
}

static void add_entry(struct activity_rows *rows, struct sites *sites, const struct hist_key *key,
		      u64 ns)
{
	const struct lock_site *site = sites__of(sites, key->stack, true);
	const struct activity_key name = { state_names[key->tag],
					   key->tag == ACTOR_ASLEEP ? site->call.name : NULL,
					   site->function ?: "[unknown]" };
	struct activity_row *row = activity_rows__at(rows, name);

	row->wait_ns += ns;
	if (ns > row->line_ns)
		*row = (struct activity_row){
			name.state,
			name.call,
			name.function,
			site->source.file,
			namer__line(sites->namer, site->source),
			site->source.file ? site->source.line : CELL_ABSENT,
			row->wait_ns,
			.line_ns = ns,
			.site = site,
			.actor_state = key->tag,
		};
}

static int compare_rows(const void *left, const void *right)
{
	const struct activity_row *a = left, *b = right;

	return ORDER_BY(COMPARE(b->wait_ns, a->wait_ns), strcmp(a->function, b->function),
			strcmp(a->state, b->state), strcmp(a->call ?: "", b->call ?: ""));
}

static bool code_of_row(void *context UNUSED, const void *row, struct code_ref *code)
{
	const struct lock_site *site = ((const struct activity_row *)row)->site;

	*code = (struct code_ref){ site->dso, site->address };
	return site->dso;
}

static struct amount amount_of_row(void *context UNUSED, const void *row, size_t series UNUSED)
{
	return waits__amount(((const struct activity_row *)row)->wait_ns, 0, 0);
}

struct holder_activities lock_row__activities(const struct lock_row *row,
					      struct lock_profile *profile, struct arena *arena)
{
	GUARD(activity_rows__exit) struct activity_rows merged = { 0 };
	AUTO_HISTS sums = { 0 };
	struct state_sum states[ACTOR_STATES] = { 0 };
	u64 held_ns = collect(row, &profile->activity, &sums), seen_ns = 0;
	size_t count = 0;

	map__for_each(entry, &sums) {
		seen_ns += entry->value.period;
		states[entry->key.tag].ns += entry->value.period;
		if (entry->key.stack)
			hist_count__add(&states[entry->key.tag].with_stack, entry->value);
	}
	map__for_each(entry, &sums) {
		const struct state_sum *state = &states[entry->key.tag];
		u64 ns = estimate__in_whole(part_of_state(state, entry) * (double)state->ns,
					    seen_ns, held_ns);

		if (ns)
			add_entry(&merged, &profile->execution.sites, &entry->key, ns);
	}

	struct activity_row *rows = arena__new(arena, struct activity_row, map__count(&merged));

	map__for_each(entry, &merged) {
		rows[count] = entry->value;
		rows[count++].percent = percent_of(entry->value.wait_ns, held_ns);
	}
	qsort(rows, count, sizeof(*rows), compare_rows);
	return (struct holder_activities){ rows, count };
}

struct section lock_row__holder_activity(const struct lock_row *row, struct lock_profile *profile,
					 struct view *view)
{
	struct holder_activities activities = lock_row__activities(row, profile, &view->arena);

	return (struct section){
		.name = "holder_activity",
		.title = "What the holder was doing",
		SECTION_COLUMNS(columns),
		SECTION_ROWS(activities.items, activities.count),
		.code = code_of_row,
		.amount = amount_of_row,
	};
}
