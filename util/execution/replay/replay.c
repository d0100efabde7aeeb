// SPDX-License-Identifier: GPL-2.0-only
#include "execution/replay/replay.h"

#include "execution/replay/dependencies.h"
#include "execution/thresholds.h"

void replay__add_pass(struct replay *replay, struct execution *execution)
{
	windows__add_pass(&replay->windows, execution);
}

void replay__exit(struct replay *replay)
{
	vector__for_each(replayed, &replay->graphs) {
		step_graph__exit(&replayed->graph);
		free(replayed->as_recorded);
	}
	vector__exit(&replay->graphs);
	free(replay->crowded_shares);
	critical_path__exit(&replay->path);
	windows__exit(&replay->windows);
}

struct scenario replay__scenario(const struct replay *replay)
{
	size_t actors = replay->windows.execution->actor_count;
	struct scenario scenario = { replay->demand.cpus, replay->demand.capacity,
				     xcalloc(windows__object_count(&replay->windows), sizeof(bool)),
				     .changes = xcalloc(actors, sizeof(*scenario.changes)) };

	for (size_t i = 0; i < actors; i++)
		scenario.changes[i].removed = replay->recording_share;
	return scenario;
}

void scenario__exit(struct scenario *scenario)
{
	free(scenario->is_removed);
	free(scenario->changes);
}

void scenario__remove_work(struct scenario *scenario, const struct replay *replay, u32 actor,
			   double ns)
{
	float *removed = &scenario->changes[actor].removed;
	double work_ns = (double)replay->windows.on_cpu_ns[actor];

	*removed = (float)MIN(*removed + (1 - replay->recording_share) * ns / MAX(work_ns, 1), 1);
}

/* Returns the time at which the last thread ends. */
static double end_of(const struct step_graph *graph, const struct thread_outcome *outcomes)
{
	double ns = 0;

	for (size_t i = 0; i < graph->threads.count; i++)
		ns = MAX(ns, outcomes[i].end_ns);
	return ns;
}

/* Amounts of work, in the CPU time that they took in the recording. */
struct throughput {
	double recorded_ns, predicted_ns;
	double predicted_cost_ns; /* The CPU time that the predicted work takes in the scenario. */
};

/* A thread that ends after a single wait shows no work that it could do more of. */
static void add_throughput(struct throughput *sum, const struct replayed_window *replayed,
			   const struct window *window, const struct scenario *scenario,
			   const struct thread_outcome *outcomes)
{
	double last_ns = end_of(&replayed->graph, replayed->as_recorded);

	for (size_t i = 0; i < replayed->graph.threads.count; i++) {
		const struct graph_thread *thread = &replayed->graph.threads.items[i];
		bool repeats =
			thread->works && (!thread->ends_in_exit || outcomes[i].avoided_waits > 2 ||
					  !outcomes[i].avoided_waits);

		/* The time after its last step is part of what it would repeat. */
		double rest_ns = MAX(last_ns - replayed->as_recorded[i].end_ns, 0);
		double speedup = repeats ? (replayed->as_recorded[i].end_ns + rest_ns) /
						   MAX(outcomes[i].end_ns + rest_ns, 1)
					 : 1;
		double ns = thread->work_ns * window__weight(window);

		sum->recorded_ns += ns;
		sum->predicted_ns += ns * speedup;
		sum->predicted_cost_ns +=
			ns * speedup * (1 - scenario->changes[thread->actor].removed);
	}
}

/*
 * Threads that end early leave their CPUs to the others, which they would not do if they went on.
 */
static double time_at_throughput(const struct replay *replay, const struct scenario *scenario,
				 struct throughput sum)
{
	double freed_ns = scenario->freed_ns,
	       wall_ns = (double)execution__wall_ns(replay->windows.execution);
	double overload = (sum.predicted_cost_ns + freed_ns) / MAX(wall_ns * scenario->cpus, 1);

	if (sum.predicted_ns + freed_ns < 1)
		return wall_ns;
	return wall_ns * sum.recorded_ns / (sum.predicted_ns + freed_ns) * MAX(overload, 1);
}

double replay__time(const struct replay *replay, const struct scenario *scenario)
{
	struct throughput throughput = { 0 };
	double ns = 0;

	for (size_t i = 0; i < replay->graphs.count; i++) {
		const struct replayed_window *replayed = &replay->graphs.items[i];
		const struct window *window = &replay->windows.list.items[i];
		AUTO_FREE struct thread_outcome *outcomes =
			xcalloc(replayed->graph.threads.count + 1, sizeof(*outcomes));

		step_graph__run(&replayed->graph, scenario, outcomes);
		ns += (end_of(&replayed->graph, outcomes) + replayed->unseen_ns) *
		      window__weight(window);
		add_throughput(&throughput, replayed, window, scenario, outcomes);
	}
	return replay->is_open_ended ? time_at_throughput(replay, scenario, throughput) : ns;
}

/* Whether a thread that was there at the start is still there at the end, as a server's is. */
static bool outlasts_recording(const struct execution *execution)
{
	for (size_t i = 0; i < execution->actor_count; i++) {
		const struct actor_summary *actor = &execution->actors[i];

		if (actor->switches && actor->first_time <= execution->start &&
		    (!actor->ends_in_exit || actor->last_time > execution->end))
			return true;
	}
	return false;
}

static double time_after_last_period(const struct window *window)
{
	u64 last = window->start;

	vector__for_each(lane, &window->lanes)
		last = MAX(last, window->periods.items[lane->last].end);
	return (double)(MAX(window->end, last) - last);
}

void replay__prepare(struct replay *replay, double recording_percent)
{
	const struct execution *execution = replay->windows.execution;

	replay->recording_share = (float)(MIN(recording_percent, MOST_RECORDING_PERCENT) / 100);
	replay->demand = cpu_demand__mark(&replay->windows);
	replay->crowded_shares = windows__crowded_shares(&replay->windows);

	AUTO_SCENARIO as_recorded = replay__scenario(replay);

	vector__for_each(window, &replay->windows.list) {
		window__find_dependencies(window, execution);
		critical_path__add(&replay->path, window);

		struct replayed_window replayed = {
			step_graph__of(window, &replay->windows, &replay->demand),
			xcalloc(window->lanes.count + 1, sizeof(*replayed.as_recorded)),
			time_after_last_period(window)
		};

		step_graph__run(&replayed.graph, &as_recorded, replayed.as_recorded);
		vector__push(&replay->graphs, replayed);
	}
	replay->is_open_ended = outlasts_recording(execution) ||
				2 * replay->path.timed_ns > (double)execution__wall_ns(execution);
	replay->recorded_ns = replay__time(replay, &as_recorded);
}
