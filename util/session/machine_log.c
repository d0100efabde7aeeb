// SPDX-License-Identifier: GPL-2.0-only
#include "session/machine_log.h"

struct logged_event {
	u64 time;
	u32 sequence;
	u16 misc;
	u16 type; /* of its record */
	const union logged_details {
		struct mmap_record mmap;
		struct ksymbol_record ksymbol;
		struct comm_record comm;
		struct task_record task;
	} * details;
};

void machine_log__exit(struct machine_log *log)
{
	vector__exit(&log->events);
	interner__exit(&log->names);
	arena__exit(&log->arena);
	seen_threads__exit(&log->seen);
}

static void keep(struct machine_log *log, u64 time, u32 type, u16 misc,
		 const union logged_details *details)
{
	vector__push(&log->events,
		     (struct logged_event){
			     .time = time,
			     .sequence = (u32)log->events.count,
			     .misc = misc,
			     .type = (u16)type,
			     .details = arena__copy(&log->arena, details, sizeof(*details)),
		     });
}

bool machine_log__add(struct machine_log *log, struct record record, u64 time)
{
	union logged_details details;

	switch (record.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		if (!mmap_record__decode(&details.mmap, &record))
			return false;
		details.mmap.path = interner__string(&log->names, details.mmap.path);
		break;
	case PERF_RECORD_KSYMBOL:
		if (!ksymbol_record__decode(&details.ksymbol, &record))
			return false;
		details.ksymbol.name = interner__string(&log->names, details.ksymbol.name);
		break;
	case PERF_RECORD_COMM:
		if (!comm_record__decode(&details.comm, &record))
			return false;
		details.comm.name = interner__string(&log->names, details.comm.name);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		if (!task_record__decode(&details.task, &record))
			return false;
		break;
	default:
		return true;
	}
	keep(log, time, record.type, record.misc, &details);
	return true;
}

void machine_log__see_thread_slowly(struct machine_log *log, u32 pid, u32 tid, u64 time)
{
	bool *seen = seen_threads__at(&log->seen, (u64)pid << 32 | tid);

	if (!*seen)
		keep(log, time ?: UINT64_MAX, PERF_RECORD_SAMPLE, 0,
		     &(union logged_details){ .task = { .pid = pid, .tid = tid } });
	*seen = true;
}

void machine_log__append(struct machine_log *log, const struct machine_log *later)
{
	vector__for_each(event, &later->events) {
		vector__push(&log->events, *event);
		vector__last(&log->events)->sequence = (u32)log->events.count - 1;
	}
}

static int compare_events(const void *left, const void *right)
{
	const struct logged_event *a = left, *b = right;

	return ORDER_BY(COMPARE(a->time, b->time), COMPARE(a->sequence, b->sequence));
}

void machine_log__replay(struct machine_log *log, struct machine *machine)
{
	vector__sort(&log->events, compare_events);
	vector__for_each(event, &log->events) {
		const union logged_details *details = event->details;
		u64 time = event->time;

		switch (event->type) {
		case PERF_RECORD_SAMPLE:
			machine__see_thread(machine, time, details->task.pid, details->task.tid);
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
				      !(event->misc & PERF_RECORD_MISC_FORK_EXEC));
			break;
		case PERF_RECORD_EXIT:
			machine__exit_thread(machine, details->task.tid);
			break;
		default:
			machine__mmap(machine, time, event->misc & PERF_RECORD_MISC_CPUMODE_MASK,
				      &details->mmap);
		}
	}
	machine__seal(machine);
}
