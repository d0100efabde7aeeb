// SPDX-License-Identifier: GPL-2.0-only
/* Counts a recording's records by type, and its samples by event. */
#pragma once

#include "session/session.h"
#include "ui/view.h"

struct record_count {
	const char *type;
	u64 count;
	double percent;
};

struct event_count {
	const char *name;
	u64 samples; /* with leader sampling, those in which the event's counter advanced */
	u64 lost_samples;
};

struct stats {
	u64 total; /* of records, also of types that we don't know */
	u64 samples;
	u64 lost;
	bool has_aux_trace;
	VECTOR(struct record_count) records; /* the types that occur */
	VECTOR(struct event_count) events;
};

/* The result refers to @session. */
MUST_CHECK struct error *stats__count(struct stats *stats, struct session *session);
void stats__exit(struct stats *stats);

void stats__add_to_view(const struct stats *stats, struct view *view);
