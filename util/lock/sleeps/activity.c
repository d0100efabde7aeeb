// SPDX-License-Identifier: GPL-2.0-only
#include "lock/sleeps/activity.h"

enum {
	MOST_ENTRIES = 1024
};

void activity_log__add(activity_log *log, struct activity_entry entry)
{
	if (log->count == MOST_ENTRIES) {
		log->count /= 2;
		memmove(log->items, log->items + log->count, log->count * sizeof(entry));
	}
	if (log->count)
		entry.time = MAX(entry.time, vector__last(log)->time);
	vector__push(log, entry);
}

void activity_log__sum(const activity_log *log, u64 from, u64 until, const struct stack *release,
		       struct hists *sums)
{
	size_t after = PARTITION_POINT(i, log->count, log->items[i].time <= from);

	for (size_t at = after ? after - 1 : 0; at < log->count && log->items[at].time < until;
	     at++) {
		const struct activity_entry *entry = &log->items[at];
		u64 end = at + 1 < log->count ? MIN(entry[1].time, until) : until;
		bool is_running = entry->state == THREAD_RUNNING;
		struct hist_key key = { entry->state == THREAD_ASLEEP ? entry->stack : release,
					.tag = entry->state };

		hists__add(sums, key, (struct hist_count){ 0, end - MAX(entry->time, from) });
		key.stack = entry->stack;
		if (is_running && entry->stack && entry->time > from)
			hists__add(sums, key, (struct hist_count){ 1, 0 });
	}
}
