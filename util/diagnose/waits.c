// SPDX-License-Identifier: GPL-2.0-only
#include "diagnose/waits.h"

#include "base/str.h"

static void add_rows(struct wait_index *index, const lock_rows *rows)
{
	vector__for_each(row, rows) {
		for (size_t i = 0; i < row->tally_count; i++)
			*row_by_lock__at(&index->rows, row->tallies[i]->key.lock) = row;
	}
}

void wait_index__init(struct wait_index *index, struct lock_summary *summary)
{
	*index = (struct wait_index){ .summary = summary };
	add_rows(index, &summary->idle);
	add_rows(index, &summary->rows);
}

void wait_index__exit(struct wait_index *index)
{
	row_by_lock__exit(&index->rows);
}

struct wait_subject wait_index__subject(const struct wait_index *index,
					const struct thread_period *period)
{
	static const char *const transfers[] = { "*read*", "*write*", "open*", "splice",
						 "sendfile*" };
	static const char *const event_waits[] = { "*sigsuspend", "*sig*wait*", "pause", "msgrcv",
						   "mq_*receive" };
	const struct lock_row *const *row = row_by_lock__find(&index->rows, period->lock);
	struct wait_subject subject = { row ? *row : NULL, .state = SPAN_OTHER_WAIT };
	enum lock_type type = period->type;

	if (!lock_type__is_idle(type)) {
		subject.state = type == LOCK_TEAM_BARRIER ? SPAN_BARRIER : SPAN_LOCK;
		return subject;
	}

	const struct lock_site *site =
		sites__of(&index->summary->profile->sites, period->stack, true);

	/* A runtime's workers wait for their next task at a barrier of its own. */
	if (type == LOCK_BARRIER && !site->is_in_library)
		subject.state = SPAN_BARRIER;
	subject.is_transfer =
		type == LOCK_PIPE || type == LOCK_SOCKET ||
		(type == LOCK_OTHER_WAIT && STR_MATCHES_ANY(transfers, site->call.name));
	if (type == LOCK_DISK || subject.is_transfer)
		subject.state = SPAN_IO;
	subject.is_unseen = type == LOCK_NOT_SAMPLED;
	subject.is_unknown =
		subject.is_unseen || (type == LOCK_OTHER_WAIT && !subject.is_transfer &&
				      !STR_MATCHES_ANY(event_waits, site->call.name));
	return subject;
}
