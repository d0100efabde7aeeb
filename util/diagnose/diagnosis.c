// SPDX-License-Identifier: GPL-2.0-only
#include "diagnose/diagnosis.h"

#include "c2c/timer_scan.h"
#include "diagnose/causes.h"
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
	idle_cpus__add_pass(&diagnosis->idle, execution);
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

struct error *diagnosis__run(struct diagnosis *diagnosis, struct analysis_input *input,
			     size_t timeline_periods)
{
	diagnosis->input = input;

	/* Its timer copies only the top of each stack, by design. */
	input->stacks.has_warned = true;
	TRY(read_recording(diagnosis, timeline_periods));
	lock_summary__init(&diagnosis->locks, &diagnosis->profile,
			   &(struct lock_summary_options){ 0 });
	diagnosis->lock_doubt = lock_summary__doubt(&diagnosis->locks);
	diagnosis__find_causes(diagnosis);
	return NULL;
}

void diagnosis__exit(struct diagnosis *diagnosis)
{
	arena__exit(&diagnosis->arena);
	vector__exit(&diagnosis->causes);
	c2c_analysis__exit(&diagnosis->sharing);
	execution_timeline__exit(&diagnosis->timeline);
	sample_totals__exit(&diagnosis->samples);
	idle_cpus__exit(&diagnosis->idle);
	if (diagnosis->locks.profile)
		lock_summary__exit(&diagnosis->locks);
	lock_profile__exit(&diagnosis->profile);
}
