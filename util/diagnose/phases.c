// SPDX-License-Identifier: GPL-2.0-only
#include "diagnose/phases.h"

enum {
	LISTED_NAMES = 3
};

struct phase_line {
	const char *function, *file;
	u64 line;
};

struct line_time {
	struct user_place place;
	const struct task *task;
	double ns;
};

DEFINE_MAP(time_by_name, const char *, double);
DEFINE_MAP(time_by_line, struct phase_line, struct line_time);
DEFINE_MAP(time_by_barrier, u32, double);

static const struct task *task_of(const struct diagnosis *diagnosis, const struct work_key *key)
{
	return execution__task(&diagnosis->profile.execution, key->task);
}

enum code_role diagnosis__role_of(struct diagnosis *diagnosis, const struct work_key *key)
{
	return key->barrier
		       ? ROLE_PARALLEL
		       : code_roles__judge(diagnosis->roles, task_of(diagnosis, key), key->stack)
				 .role;
}

float *diagnosis__shares_of_role(struct diagnosis *diagnosis, const struct work_profile *profile,
				 enum code_role role)
{
	size_t count = diagnosis->profile.execution.actor_count;
	AUTO_FREE double *total_ns = xcalloc(count, sizeof(*total_ns));
	float *shares = xcalloc(count, sizeof(*shares));

	map__for_each(work, profile)
		total_ns[task_of(diagnosis, &work->key)->thread] += work->value;
	map__for_each(work, profile) {
		u32 actor = task_of(diagnosis, &work->key)->thread;

		if (diagnosis__role_of(diagnosis, &work->key) == role)
			shares[actor] += (float)(work->value / total_ns[actor]);
	}
	return shares;
}

static int compare_times(const void *left, const void *right)
{
	const struct time_by_name_entry *a = left, *b = right;

	return ORDER_BY(COMPARE(b->value, a->value), strcmp(a->key ?: "", b->key ?: ""));
}

static bool has_dominant(const struct time_by_name *sorted, double total_ns)
{
	return map__count(sorted) && sorted->entries.items->key &&
	       100 * sorted->entries.items->value >= DOMINANT_PERCENT * total_ns;
}

/* Returns NULL if the chief one has no name. */
static const char *list_chief(struct diagnosis *diagnosis, const struct time_by_name *sorted,
			      double total_ns,
			      const char *(*shorten)(struct diagnosis *, const char *))
{
	AUTO_STRBUF list = { 0 };

	if (!map__count(sorted) || !sorted->entries.items->key)
		return NULL;
	for (size_t i = 0; i < MIN(map__count(sorted), (size_t)LISTED_NAMES); i++) {
		const struct time_by_name_entry *entry = &sorted->entries.items[i];

		if (entry->key)
			strbuf__printf(&list, "%s%s (%.0f%%)", i ? ", " : "",
				       shorten(diagnosis, entry->key),
				       100 * entry->value / total_ns);
	}
	return TEXT(diagnosis, "%s", list.bytes);
}

static bool is_in_phase(struct diagnosis *diagnosis, const struct work_key *key,
			enum code_role role)
{
	return role == CODE_ROLES || diagnosis__role_of(diagnosis, key) == role;
}

/* Places the phase within @process, and sums its time by function, with the chief one first. */
static void place_phase(struct diagnosis *diagnosis, struct phase *phase,
			const struct work_profile *profile, enum code_role role,
			const char *process, struct time_by_name *functions)
{
	GUARD(time_by_line__exit) struct time_by_line lines = { 0 };
	const char *chief = NULL;
	double most_ns = 0;

	map__for_each(work, profile) {
		const struct task *task = task_of(diagnosis, &work->key);

		if (diagnosis__process(diagnosis, task) != process ||
		    !is_in_phase(diagnosis, &work->key, role))
			continue;

		const struct user_place place =
			code_roles__judge(diagnosis->roles, task, work->key.stack).place;
		struct line_time *line = time_by_line__at(
			&lines, (struct phase_line){ place.function, place.source.file,
						     place.source.line });

		*line = (struct line_time){ place, task, line->ns + work->value };
		*time_by_name__at(functions, place.function) += work->value;
	}
	vector__sort(&functions->entries, compare_times);
	chief = map__count(functions) ? functions->entries.items->key : NULL;
	map__for_each(line, &lines) {
		if (line->key.function != chief || line->value.ns <= most_ns)
			continue;
		most_ns = line->value.ns;
		phase->place = line->value.place;
		phase->task = line->value.task;
	}
}

static u32 find_chief_barrier(const struct time_by_barrier *barriers)
{
	const struct time_by_barrier_entry *chief = barriers->entries.items;

	map__for_each(barrier, barriers)
		chief = barrier->value > chief->value ? barrier : chief;
	return chief ? chief->key : NO_OBJECT;
}

struct phase phase__of(struct diagnosis *diagnosis, const struct work_profile *profile,
		       enum code_role role)
{
	GUARD(time_by_name__exit) struct time_by_name processes = { 0 };
	GUARD(time_by_name__exit) struct time_by_name functions = { 0 };
	GUARD(time_by_barrier__exit) struct time_by_barrier barriers = { 0 };
	struct phase phase = { 0 };

	map__for_each(work, profile) {
		if (!is_in_phase(diagnosis, &work->key, role))
			continue;
		phase.ns += work->value;
		*time_by_name__at(&processes,
				  diagnosis__process(diagnosis, task_of(diagnosis, &work->key))) +=
			work->value;
		*time_by_barrier__at(&barriers, work->key.barrier) += work->value;
	}
	if (!(phase.ns > 0) || !processes.entries.items)
		return (struct phase){ 0 };
	phase.barrier = find_chief_barrier(&barriers);
	vector__sort(&processes.entries, compare_times);

	const struct time_by_name_entry *process = processes.entries.items;

	place_phase(diagnosis, &phase, profile, role, process->key, &functions);
	if (!has_dominant(&processes, phase.ns))
		phase.name = list_chief(diagnosis, &processes, phase.ns, diagnosis__brief_process);
	else if (has_dominant(&functions, process->value))
		phase.name = phase.place.function;
	else if (phase.place.source.file)
		phase.name = list_chief(diagnosis, &functions, phase.ns, diagnosis__brief);
	phase.name = phase.name ?: diagnosis__brief_process(diagnosis, process->key);
	return phase;
}
