// SPDX-License-Identifier: GPL-2.0-only
#include "diagnose/causes.h"

#include "base/long_names.h"
#include "base/shell.h"
#include "base/str.h"
#include "lock/functions.h"

enum {
	MOST_CAUSES = 6,
	NAME_WIDTH = 48, /* within a sentence */
};

static const char *const kind_names[] = {
	[CAUSE_OF_LOCK] = "lock",
	[CAUSE_OF_FALSE_SHARING] = "false-sharing",
	[CAUSE_OF_TRUE_SHARING] = "true-sharing",
	[CAUSE_OF_SERIAL] = "serial",
	[CAUSE_OF_IMBALANCE] = "imbalance",
	[CAUSE_OF_IO] = "io",
	[CAUSE_OF_CPU_SHORTAGE] = "cpu-shortage",
	[CAUSE_OF_CPU_LIMIT] = "cpu-limit",
	[CAUSE_OF_TOO_MANY_THREADS] = "too-many-threads",
	[CAUSE_OF_TOO_LITTLE_LOAD] = "too-little-load",
};

const char *diagnosis__brief(struct diagnosis *diagnosis, const char *name)
{
	return name__abridged(name, NAME_WIDTH, &diagnosis->arena);
}

const char *diagnosis__brief_process(struct diagnosis *diagnosis, const char *process)
{
	size_t length = strlen(process);

	if (length > NAME_WIDTH)
		length = strcspn(process, " ");
	else if (str__ends_with(process, " ..."))
		length -= strlen(" ...");
	return TEXT(diagnosis, "%.*s", (int)length, process);
}

const char *diagnosis__command(struct diagnosis *diagnosis, const char *words, const char *option,
			       const char *value)
{
	const char *path = diagnosis->input->session->data->path;
	AUTO_STRBUF command = { 0 };

	strbuf__printf(&command, "perfline %s", words);
	if (strcmp(path, "perf.data") != 0) {
		strbuf__puts(&command, " -i ");
		shell__add_word(&command, path);
	}
	if (option && value) {
		strbuf__printf(&command, " %s ", option);
		shell__add_word(&command, value);
	}
	return TEXT(diagnosis, "%s", command.bytes);
}

double diagnosis__gain(const struct diagnosis *diagnosis, const struct scenario *scenario)
{
	return gain_between(diagnosis->replay.recorded_ns,
			    replay__time(&diagnosis->replay, scenario));
}

void diagnosis__set_cost(const struct diagnosis *diagnosis, struct scaling_cause *cause, double ns)
{
	cause->cost_ns = whole_ns(ns);
	cause->percent = percent_of(cause->cost_ns, diagnosis__capacity_ns(diagnosis));
}

struct scaling_cause *diagnosis__add_cause(struct diagnosis *diagnosis, enum cause_kind kind,
					   const char *name, double gain_percent)
{
	const struct windows *windows = &diagnosis->replay.windows;
	bool is_contention = kind == CAUSE_OF_LOCK || kind == CAUSE_OF_FALSE_SHARING ||
			     kind == CAUSE_OF_TRUE_SHARING;

	if (!(gain_percent >= (is_contention ? LEAST_CONTENTION_GAIN_PERCENT : LEAST_GAIN_PERCENT)))
		return NULL;
	vector__push(&diagnosis->causes,
		     (struct scaling_cause){ kind, kind_names[kind], name, gain_percent,
					     .is_estimated = windows__kept_percent(windows) < 100 ||
							     windows__wake_up_percent(windows) <
								     LEAST_WAKE_UPS_PERCENT,
					     .gain_cpus = CELL_ABSENT, .line = CELL_ABSENT,
					     .wait_ns = CELL_ABSENT, .estimated_ns = CELL_ABSENT });

	struct scaling_cause *cause = vector__last(&diagnosis->causes);

	diagnosis__set_cost(diagnosis, cause,
			    gain_percent / 100 * (double)diagnosis__capacity_ns(diagnosis));
	return cause;
}

void diagnosis__locate(struct diagnosis *diagnosis, struct scaling_cause *cause,
		       struct user_place place, const struct task *task)
{
	cause->process = task ? diagnosis__process(diagnosis, task) : NULL;
	cause->function = place.function;
	cause->call = place.call;
	cause->code = place.code;
	cause->file = place.source.file;
	cause->line = place.source.file ? place.source.line : CELL_ABSENT;
	cause->source = namer__line(&diagnosis->input->namer, place.source);
}

struct summed_place {
	struct user_place place;
	u32 task;
	u64 ns;
};

DEFINE_MAP(summed_places, struct code_ref, struct summed_place);

/* A stack that ends inside a library shows no line that the program's author could change. */
static struct summed_place find_chief_waiter(struct sites *sites, const struct lock_row *row)
{
	GUARD(summed_places__exit) struct summed_places sums = { 0 };
	struct summed_place chief = { 0 };

	for (size_t i = 0; i < row->tally_count; i++) {
		const struct tallies_entry *tally = row->tallies[i];
		const struct user_place place = user_place__of_wait(
			sites, tally->key.stack, lock_type__is_user(tally->key.type));
		struct summed_place *sum = summed_places__at(&sums, place.code);

		*sum = (struct summed_place){ place, tally->key.task,
					      sum->ns + tally__cost(&tally->value) };
		if (ORDER_BY(COMPARE(place.is_users, chief.place.is_users),
			     COMPARE(sum->ns, chief.ns)) > 0)
			chief = *sum;
	}
	return chief;
}

struct user_place diagnosis__describe_waits(struct diagnosis *diagnosis,
					    struct scaling_cause *cause, const struct lock_row *row)
{
	struct execution *execution = &diagnosis->profile.execution;
	struct summed_place chief = find_chief_waiter(&execution->sites, row);

	diagnosis__locate(diagnosis, cause, chief.place,
			  chief.task ? execution__task(execution, chief.task) : NULL);
	cause->wait_ns = row->wait_total_ns;
	cause->estimated_ns = row->estimated_ns;
	cause->is_estimated |=
		row->estimated_ns || row->spin_ns ||
		percent_of(row->overhead_ns, lock_row__cost(row)) >= NOTABLE_OVERHEAD_PERCENT;
	cause->command = diagnosis__command(diagnosis, "lock report",
					    lock_row__is_idle(row) ? "-Y" : NULL, row->type);
	return chief.place;
}

u32 diagnosis__object_of(const struct diagnosis *diagnosis, const struct wait_key *key)
{
	return windows__find_object(&diagnosis->replay.windows,
				    (struct awaited_object){ key->lock, key->type });
}

static const struct lock_row *find_row(const struct diagnosis *diagnosis, const lock_rows *rows,
				       u32 object)
{
	vector__for_each(row, rows) {
		for (size_t i = 0; i < row->tally_count; i++) {
			if (diagnosis__object_of(diagnosis, &row->tallies[i]->key) == object)
				return row;
		}
	}
	return NULL;
}

const struct lock_row *diagnosis__row_of(const struct diagnosis *diagnosis, u32 object)
{
	if (object == NO_OBJECT)
		return NULL;
	return find_row(diagnosis, &diagnosis->locks.idle, object)
		       ?: find_row(diagnosis, &diagnosis->locks.rows, object);
}

void diagnosis__remove_work(const struct diagnosis *diagnosis, struct scenario *scenario, u32 task,
			    double ns)
{
	scenario__remove_work(scenario, &diagnosis->replay,
			      execution__task(&diagnosis->profile.execution, task)->thread, ns);
}

static double find_unknown_gain(const struct diagnosis *diagnosis)
{
	AUTO_SCENARIO scenario = replay__scenario(&diagnosis->replay);
	bool has_any = false;

	vector__for_each(window, &diagnosis->replay.windows.list) {
		vector__for_each(period, &window->periods) {
			if (period->state == ACTOR_ASLEEP && period->purpose == PURPOSE_UNKNOWN)
				has_any = scenario.is_removed[period->object] = true;
		}
	}
	return has_any ? diagnosis__gain(diagnosis, &scenario) : 0;
}

static int compare_causes(const void *left, const void *right)
{
	const struct scaling_cause *a = left, *b = right;

	return ORDER_BY(COMPARE(b->gain_cpus, a->gain_cpus),
			COMPARE(b->gain_percent, a->gain_percent), strcmp(a->name, b->name));
}

void diagnosis__find_causes(struct diagnosis *diagnosis)
{
	if (diagnosis->profile.budget.wall_ns < SHORTEST_DIAGNOSED_NS)
		return;
	diagnosis__add_lock_causes(diagnosis);
	diagnosis__add_sharing_causes(diagnosis);
	diagnosis__add_io_causes(diagnosis);
	diagnosis__add_phase_causes(diagnosis);
	diagnosis__add_thread_causes(diagnosis);
	diagnosis__add_cpu_causes(diagnosis);
	diagnosis->unknown_gain_percent = find_unknown_gain(diagnosis);
	vector__sort(&diagnosis->causes, compare_causes);
	diagnosis->causes.count = MIN(diagnosis->causes.count, (size_t)MOST_CAUSES);
}
