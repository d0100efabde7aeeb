// SPDX-License-Identifier: GPL-2.0-only
#include "session/session.h"

#include "base/parallel.h"
#include "session/chunks.h"
#include "session/first_pass.h"
#include "session/machine.h"

struct error *session__open(const struct session_options *options, struct notes *notes,
			    struct session **opened)
{
	AUTO_SESSION *session = xcalloc(1, sizeof(*session));
	struct symbol_options symbols = options->symbols;

	TRY(perf_data__open(options->input ?: "perf.data", options->force, notes, &session->data));

	env__warn_of_omissions(&session->data->env, notes);
	session->notes = notes;
	session->progress = options->progress;
	session->needs_gaps = options->needs_gaps;
	session->sums_samples =
		options->sums_samples &&
		!(options->needs_stacks && evlist__has_stacks(&session->data->evlist));
	session->threads = options->threads ?: parallel__cpus();
	session->totals.by_event =
		xcalloc(session->data->evlist.evsels.count, sizeof(*session->totals.by_event));
	const struct perf_event_attr *attr = &session->data->evlist.evsels.items[0]->attr;

	symbols.has_monotonic_times = attr->use_clockid && attr->clockid == CLOCK_MONOTONIC;
	symbols.progress = options->progress;
	symbols.recording_owner = session->data->owner;
	symbols.recording_time = session->data->modified;
	session->machine = machine__new(&session->data->env, &symbols, notes);
	session->chunks = xcalloc(1, sizeof(*session->chunks));
	TRY(session__run_first_pass(session));

	*opened = MOVE(session);
	return NULL;
}

void session__close(struct session **opened)
{
	struct session *session = MOVE(*opened);

	if (!session)
		return;
	chunk_index__delete(session->chunks);
	machine__delete(session->machine);
	vector__exit(&session->gaps);
	free(session->totals.by_event);
	perf_data__close(session->data);
	free(session);
}

bool session__has_gap(const struct session *session, u64 from, u64 until)
{
	const struct gap *gaps = session->gaps.items;
	size_t past = PARTITION_POINT(i, session->gaps.count, gaps[i].until <= from);

	return past < session->gaps.count && gaps[past].from < until;
}
