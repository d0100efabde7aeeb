// SPDX-License-Identifier: GPL-2.0-only
/*
 * An *evsel* (event selector, upstream's term) describes one recorded event: its name, its
 * attributes and the layout of its samples. An *evlist* holds all the evsels of a recording, and
 * finds the one that a record belongs to by its id.
 */
#pragma once

#include "base/map.h"
#include "data/format.h"

struct tep_event;

/* Where a sample's leading fields are, counted from its header's first byte; 0 if absent. */
struct sample_offsets {
	u16 id;
	u16 tid; /* the pid, then the tid */
	u16 time;
	u16 cpu;
	u16 ip, addr, stream_id, period;
	u16 end; /* of the leading fields: a sample that is shorter is damaged */
};

struct evsel {
	u32 index;		     /* in the evlist */
	char *name;		     /* as recorded, or else made from the attributes */
	struct perf_event_attr attr; /* in host order, cut or zero-filled to our size */
	struct sample_offsets offsets;
	u64 fixed_period;	      /* of a sample that gives none */
	const struct evsel *leader;   /* itself, unless it is a member of another's group */
	u32 group_size;		      /* of a leader, counting itself; its members follow it */
	char *group_name;	      /* of a leader, or NULL */
	struct tep_event *tracepoint; /* its format, or NULL: see tracepoint.h */
	const char *format_text; /* that format as recorded: `tracepoint` lacks its print fmt */
};

DEFINE_MAP(evsel_by_id, u64, const struct evsel *);

enum {
	EVLIST_QUICK_IDS = 1024
};

struct evlist {
	VECTOR(struct evsel *) evsels; /* never empty in a recording that opened */
	struct evsel_by_id by_id;
	struct evsel_by_id_entry by_low_bits[EVLIST_QUICK_IDS]; /* ids are mostly consecutive */
	u16 id_offset;	 /* where every sample has its id; 0 if all belong to the first event */
	u16 id_from_end; /* the same for other records, counted back from their end */
};

/* NULL if no event has that id. Id 0, which synthesized records carry, is the first event's. */
static inline const struct evsel *evlist__by_id(const struct evlist *evlist, u64 id)
{
	const struct evsel_by_id_entry *quick = &evlist->by_low_bits[id % EVLIST_QUICK_IDS];

	if (likely(quick->key == id && quick->value))
		return quick->value;

	const struct evsel *const *found = id ? evsel_by_id__find(&evlist->by_id, id) : NULL;

	if (found)
		return *found;
	return id && evlist->evsels.count > 1 ? NULL : evlist->evsels.items[0];
}

static inline bool evsel__samples(const struct evsel *evsel, u64 field)
{
	return evsel->attr.sample_type & field;
}

/* Whether its samples have call chains or copies of the stack. */
static inline bool evsel__has_stacks(const struct evsel *evsel)
{
	return evsel__samples(evsel, PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER);
}

/* Whether it is one of the kernel's timers, whose periods are nanoseconds. */
static inline bool evsel__counts_time(const struct evsel *evsel)
{
	return evsel->attr.type == PERF_TYPE_SOFTWARE &&
	       (evsel->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
		evsel->attr.config == PERF_COUNT_SW_TASK_CLOCK);
}

/* Whether it only carries mmap, comm and such records, and so has no place in a report. */
bool evsel__is_dummy(const struct evsel *evsel);

static inline bool evlist__has_stacks(const struct evlist *evlist)
{
	vector__for_each(evsel, &evlist->evsels) {
		if (evsel__has_stacks(*evsel))
			return true;
	}
	return false;
}
