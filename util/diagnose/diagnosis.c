// SPDX-License-Identifier: GPL-2.0-only
#include "diagnose/diagnosis.h"

#include "c2c/timer_scan.h"
#include "diagnose/causes.h"
#include "diagnose/code_roles.h"
#include "session/thread_states.h"

/* One scan feeds the model's passes and the analysis of sharing. */
static struct error *read_recording(struct diagnosis *diagnosis, size_t timeline_periods)
{
	struct analysis_input *input = diagnosis->input;
	struct execution *execution = &diagnosis->profile.execution;
	const struct perf_data *data = input->session->data;
	bool has_accesses = evlist__is_timed(&data->evlist);
	AUTO_SCAN scan = { .session = input->session };

	if (session__has_thread_states(input->session))
		TRY(lock_profile__subscribe(&diagnosis->profile, input,
					    &(struct execution_options){ 0 }, &scan));
	if (!execution->has_sleeps)
		return error__new(
			"%s: does not say when threads slept; record with 'perfline diagnose -- COMMAND'",
			data->path);
	replay__add_pass(&diagnosis->replay, execution);
	sample_totals__add_pass(&diagnosis->samples, execution);
	if (timeline_periods)
		execution_timeline__add_pass(&diagnosis->timeline, execution, timeline_periods);
	if (has_accesses)
		c2c_analysis__subscribe(&diagnosis->sharing, input, &scan);
	TRY(scan__run(&scan));
	if (has_accesses)
		c2c_analysis__find(&diagnosis->sharing);
	return NULL;
}

/* A thread's own name stands in only where its process has none, since it may be a worker's. */
static const char *name_process(struct diagnosis *diagnosis, const struct task *task)
{
	const struct execution *execution = &diagnosis->profile.execution;
	const struct process_facts *facts =
		facts_by_pid__find(&execution->limits.processes, task->pid);
	const struct task *leader =
		machine__task_at(execution->session->machine, task->pid, task->first_time);

	return interner__string(&diagnosis->input->namer.texts,
				facts && facts->space == task->space ? facts->command
				: leader->space == task->space	     ? leader->comm
								     : task->comm);
}

static void name_processes(struct diagnosis *diagnosis)
{
	const struct execution *execution = &diagnosis->profile.execution;

	diagnosis->processes = xcalloc(execution->actor_count, sizeof(*diagnosis->processes));
	for (u32 id = 0; id < execution->actor_count; id++) {
		const struct task *task = execution__task(execution, id);

		diagnosis->processes[id].of_task = diagnosis->processes[task->thread].of_actor =
			name_process(diagnosis, task);
	}
}

bool diagnosis__has_stages(const struct diagnosis *diagnosis)
{
	const struct execution *execution = &diagnosis->profile.execution;
	const char *first = NULL;

	for (u32 actor = 0; actor < execution->actor_count; actor++) {
		if (!execution->actors[actor].switches || !execution__works(execution, actor))
			continue;
		first = first ?: diagnosis__process_of(diagnosis, actor);
		if (diagnosis__process_of(diagnosis, actor) != first)
			return true;
	}
	return false;
}

struct error *diagnosis__run(struct diagnosis *diagnosis, struct analysis_input *input,
			     size_t timeline_periods)
{
	const struct time_budget *budget = &diagnosis->profile.budget;

	diagnosis->input = input;

	/* Its timer copies only the top of each stack, by design. */
	input->stacks.has_warned = true;
	TRY(read_recording(diagnosis, timeline_periods));
	lock_summary__init(&diagnosis->locks, &diagnosis->profile,
			   &(struct lock_summary_options){ 0 });
	diagnosis->lock_doubt = lock_summary__doubt(&diagnosis->locks);
	replay__prepare(&diagnosis->replay,
			percent_of(budget->recording_cost_ns, time_budget__on_cpu(budget)));
	name_processes(diagnosis);
	diagnosis->roles = code_roles__new(diagnosis);
	diagnosis__find_causes(diagnosis);
	diagnosis__make_forecast(diagnosis);
	return NULL;
}

void diagnosis__exit(struct diagnosis *diagnosis)
{
	arena__exit(&diagnosis->arena);
	vector__exit(&diagnosis->causes);
	vector__exit(&diagnosis->forecast.points);
	c2c_analysis__exit(&diagnosis->sharing);
	execution_timeline__exit(&diagnosis->timeline);
	sample_totals__exit(&diagnosis->samples);
	code_roles__delete(diagnosis->roles);
	replay__exit(&diagnosis->replay);
	free(diagnosis->processes);
	if (diagnosis->locks.profile)
		lock_summary__exit(&diagnosis->locks);
	lock_profile__exit(&diagnosis->profile);
}
