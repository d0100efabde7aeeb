// SPDX-License-Identifier: GPL-2.0-only
#include "script/side_band_text.h"

#include <sys/mman.h>

#include "base/text.h"
#include "data/side_band.h"

static bool add_mmap(struct strbuf *out, const struct record *record)
{
	struct mmap_record mmap;

	if (!mmap_record__decode(&mmap, record))
		return false;
	strbuf__printf(out, " %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64, (s32)mmap.pid,
		       (s32)mmap.tid, mmap.start, mmap.length, mmap.page_offset);
	if (record->type == PERF_RECORD_MMAP) {
		strbuf__puts(out, record->misc & PERF_RECORD_MISC_MMAP_DATA ? "]: r " : "]: x ");
		text__add(out, mmap.path);
		return true;
	}
	if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		strbuf__printf(out, " <%s>", build_id__text(&mmap.build_id).hex);
	} else {
		struct cursor generation = record__body(record);

		cursor__array(&generation, 6, sizeof(u64)); /* up to and with the inode */
		strbuf__printf(out, " %02x:%02x %" PRIu64 " %" PRIu64, mmap.major, mmap.minor,
			       mmap.inode, cursor__u64(&generation));
	}
	strbuf__printf(out, "]: %c%c%c%c ", mmap.protection & PROT_READ ? 'r' : '-',
		       mmap.protection & PROT_WRITE ? 'w' : '-',
		       mmap.protection & PROT_EXEC ? 'x' : '-',
		       mmap.flags & MAP_SHARED ? 's' : 'p');
	text__add(out, mmap.path);
	return true;
}

static bool add_comm(struct strbuf *out, const struct record *record)
{
	struct comm_record comm;

	if (!comm_record__decode(&comm, record))
		return false;
	strbuf__puts(out, comm.is_exec ? " exec: " : ": ");
	text__add(out, comm.name);
	strbuf__printf(out, ":%d/%d", (s32)comm.pid, (s32)comm.tid);
	return true;
}

static bool add_task(struct strbuf *out, const struct record *record)
{
	struct task_record task;

	if (!task_record__decode(&task, record))
		return false;
	strbuf__printf(out, "(%d:%d):(%d:%d)", (s32)task.pid, (s32)task.tid, (s32)task.parent_pid,
		       (s32)task.parent_tid);
	return true;
}

static bool add_lost(struct strbuf *out, const struct record *record)
{
	struct lost_record lost;

	if (!lost_record__decode(&lost, record))
		return false;
	if (record->type == PERF_RECORD_LOST)
		strbuf__printf(out, ": id:%" PRIu64 ": lost:%" PRIu64, lost.id, lost.count);
	else
		strbuf__printf(out, ": lost samples :%" PRIu64, lost.count);
	return true;
}

static bool add_switch(struct strbuf *out, const struct record *record)
{
	bool is_out = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
	struct cursor other = record__body(record);

	strbuf__printf(out, " %-11s",
		       !is_out						    ? "IN"
		       : record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? "OUT preempt"
									    : "OUT");
	if (record->type == PERF_RECORD_SWITCH)
		return true;

	s32 pid = (s32)cursor__u32(&other), tid = (s32)cursor__u32(&other);

	strbuf__printf(out, "  %s pid/tid: %5d/%-5d", is_out ? "next" : "prev", pid, tid);
	return !other.overrun;
}

static bool add_cgroup(struct strbuf *out, const struct record *record)
{
	struct cgroup_record cgroup;

	if (!cgroup_record__decode(&cgroup, record))
		return false;
	strbuf__printf(out, " cgroup: %" PRIu64 " ", cgroup.id);
	text__add(out, cgroup.path);
	return true;
}

/* Each returns false if the record is too short. */
static bool (*const decoders[])(struct strbuf *out, const struct record *record) = {
	[PERF_RECORD_MMAP] = add_mmap,	       [PERF_RECORD_MMAP2] = add_mmap,
	[PERF_RECORD_COMM] = add_comm,	       [PERF_RECORD_FORK] = add_task,
	[PERF_RECORD_EXIT] = add_task,	       [PERF_RECORD_LOST] = add_lost,
	[PERF_RECORD_LOST_SAMPLES] = add_lost, [PERF_RECORD_CGROUP] = add_cgroup,
	[PERF_RECORD_SWITCH] = add_switch,     [PERF_RECORD_SWITCH_CPU_WIDE] = add_switch,
};

bool side_band__describe(const struct record *record, struct strbuf *out)
{
	return record->type >= ARRAY_SIZE(decoders) || !decoders[record->type] ||
	       decoders[record->type](out, record);
}
