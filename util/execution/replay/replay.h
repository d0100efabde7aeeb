// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *replay* predicts how long the recorded work would take on other CPUs, or with one thing about
 * the program changed. It is a pass over the execution:
 *
 *	windows.h	keeps the periods of the run, or of a sample of it
 *	demand.h	marks when CPUs were short, and when they were spare
 *	dependencies.h	finds which thread each wait was for
 *	critical_path.h	follows those back from the end
 *	steps.h	leaves out the scheduler's decisions
 *	scheduler.h	makes them anew
 *
 * Most runs end when their work is done, and the prediction is the time at which the last thread
 * ends. A run is *open-ended* if the recording stops while it goes on, or if timers set its length.
 * There each thread is taken to do more of the same in the time that it gains, and the prediction
 * is the time in which all together would get the recorded work done.
 *
 * A replay knows only the waits that happened. It takes each burst of work to be as long on any
 * number of CPUs, so it misses locks, caches and memory that only more CPUs would strain.
 */
#pragma once

#include "execution/replay/critical_path.h"
#include "execution/replay/demand.h"
#include "execution/replay/scheduler.h"

struct replayed_window {
	struct step_graph graph;
	struct thread_outcome *as_recorded;
	double unseen_ns; /* The run went on for so long after the last thread that was recorded. */
};

/* All zeros is empty. */
struct replay {
	struct windows windows;

	/* These are set by replay__prepare(). */
	struct cpu_demand demand;
	struct critical_path path;
	float *crowded_shares; /* of each actor's time on a CPU */
	bool is_open_ended;
	float recording_share; /* of the work, which every scenario leaves out */
	VECTOR(struct replayed_window) graphs;
	double recorded_ns; /* It predicts this for the run as it was, but on a quiet machine. */
};

void replay__add_pass(struct replay *replay, struct execution *execution);
void replay__exit(struct replay *replay);

/*
 * Call this once the passes have finished. @recording_percent of the CPU time was the recorder's.
 */
void replay__prepare(struct replay *replay, double recording_percent);

/* Returns the scenario of the run as it was, for the caller to change and to release. */
struct scenario replay__scenario(const struct replay *replay);
void scenario__exit(struct scenario *scenario);

#define AUTO_SCENARIO GUARD(scenario__exit) struct scenario

/* Takes @ns of CPU time off the actor's work, evenly over its life. */
void scenario__remove_work(struct scenario *scenario, const struct replay *replay, u32 actor,
			   double ns);

/* Returns the time that the recorded work takes. */
double replay__time(const struct replay *replay, const struct scenario *scenario);
