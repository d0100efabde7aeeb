// SPDX-License-Identifier: GPL-2.0-only
#include "diagnose/diagnosis.h"

#include "c2c/timer_scan.h"
#include "diagnose/causes.h"
#include "session/thread_states.h"

struct error *diagnosis__run(struct diagnosis *diagnosis, struct analysis_input *input)
{
	const struct perf_data *data = input->session->data;
	const struct lock_profile_options options = { .history = &diagnosis->history };

	if (session__has_thread_states(input->session))
		TRY(lock_profile__collect(&diagnosis->profile, input, &options));
	if (!diagnosis->profile.has_sleeps)
		return error__new(
			"%s: does not say when threads slept; record with 'perfline diagnose -- COMMAND'",
			data->path);
	diagnosis->input = input;
	input->stacks.has_warned =
		true; /* its timer copies only the top of each stack, by design */
	lock_summary__init(&diagnosis->locks, &diagnosis->profile,
			   &(struct lock_summary_options){ 0 });
	diagnosis->lock_doubt = lock_summary__doubt(&diagnosis->locks);
	wait_index__init(&diagnosis->waits, &diagnosis->locks);
	idle_cpus__find(&diagnosis->idle, &diagnosis->history, &diagnosis->waits);
	if (evlist__is_timed(&data->evlist))
		TRY(c2c_analysis__run(&diagnosis->sharing, input, &(struct c2c_options){ 0 }));
	diagnosis__find_causes(diagnosis);
	return NULL;
}

void diagnosis__exit(struct diagnosis *diagnosis)
{
	view__exit(&diagnosis->scratch);
	vector__exit(&diagnosis->causes);
	idle_cpus__exit(&diagnosis->idle);
	c2c_analysis__exit(&diagnosis->sharing);
	wait_index__exit(&diagnosis->waits);
	if (diagnosis->locks.profile)
		lock_summary__exit(&diagnosis->locks);
	lock_profile__exit(&diagnosis->profile);
	run_history__exit(&diagnosis->history);
}
