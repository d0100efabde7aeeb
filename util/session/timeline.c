// SPDX-License-Identifier: GPL-2.0-only
#include "session/timeline.h"

struct happening {
	u64 time;
	u32 sequence;
	u16 misc;
	u16 type; /* of its record */
	const union details {
		struct mmap_record mmap;
		struct ksymbol_record ksymbol;
		struct comm_record comm;
		struct task_record task;
	} * details;
};

void timeline__exit(struct timeline *timeline)
{
	vector__exit(&timeline->happenings);
	interner__exit(&timeline->names);
	arena__exit(&timeline->arena);
	thread_set__exit(&timeline->sighted);
}

static void keep(struct timeline *timeline, u64 time, u32 type, u16 misc,
		 const union details *details)
{
	vector__push(&timeline->happenings,
		     (struct happening){
			     .time = time,
			     .sequence = (u32)timeline->happenings.count,
			     .misc = misc,
			     .type = (u16)type,
			     .details = arena__copy(&timeline->arena, details, sizeof(*details)),
		     });
}

bool timeline__add(struct timeline *timeline, const struct evlist *evlist, struct record record)
{
	union details details;

	switch (record.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		if (!mmap_record__decode(&details.mmap, &record))
			return false;
		details.mmap.path = interner__string(&timeline->names, details.mmap.path);
		break;
	case PERF_RECORD_KSYMBOL:
		if (!ksymbol_record__decode(&details.ksymbol, &record))
			return false;
		details.ksymbol.name = interner__string(&timeline->names, details.ksymbol.name);
		break;
	case PERF_RECORD_COMM:
		if (!comm_record__decode(&details.comm, &record))
			return false;
		details.comm.name = interner__string(&timeline->names, details.comm.name);
		break;
	case PERF_RECORD_FORK:
		if (!task_record__decode(&details.task, &record))
			return false;
		break;
	default:
		return true;
	}

	u64 time = stamp__of_record(evlist, &record).time;

	/* Recorders stamp what existed before they started with 0, or with -1. */
	keep(timeline, time == UINT64_MAX ? 0 : time, record.type, record.misc, &details);
	return true;
}

void timeline__sight_slowly(struct timeline *timeline, u32 pid, u32 tid, u64 time)
{
	bool *sighted = thread_set__at(&timeline->sighted, (u64)pid << 32 | tid);

	if (!*sighted)
		keep(timeline, time ?: UINT64_MAX, PERF_RECORD_SAMPLE, 0,
		     &(union details){ .task = { .pid = pid, .tid = tid } });
	*sighted = true;
}

void timeline__append(struct timeline *timeline, const struct timeline *later)
{
	vector__for_each(happening, &later->happenings) {
		vector__push(&timeline->happenings, *happening);
		vector__last(&timeline->happenings)->sequence = (u32)timeline->happenings.count - 1;
	}
}

static int compare_happenings(const void *left, const void *right)
{
	const struct happening *a = left, *b = right;

	return ORDER_BY(COMPARE(a->time, b->time), COMPARE(a->sequence, b->sequence));
}

void timeline__replay(struct timeline *timeline, struct machine *machine)
{
	vector__sort(&timeline->happenings, compare_happenings);
	vector__for_each(happening, &timeline->happenings) {
		const union details *details = happening->details;
		u64 time = happening->time;

		switch (happening->type) {
		case PERF_RECORD_SAMPLE:
			machine__sight(machine, time, details->task.pid, details->task.tid);
			break;
		case PERF_RECORD_KSYMBOL:
			machine__ksymbol(machine, time, &details->ksymbol);
			break;
		case PERF_RECORD_COMM:
			machine__comm(machine, time, &details->comm);
			break;
		case PERF_RECORD_FORK:
			/* That bit marks a process whose mappings are all about to be listed. */
			machine__fork(machine, time, &details->task,
				      !(happening->misc & PERF_RECORD_MISC_FORK_EXEC));
			break;
		default:
			machine__mmap(machine, time,
				      happening->misc & PERF_RECORD_MISC_CPUMODE_MASK,
				      &details->mmap);
		}
	}
	machine__seal(machine);
}
