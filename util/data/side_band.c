// SPDX-License-Identifier: GPL-2.0-only
#include "data/side_band.h"

#include <sys/mman.h>

static void take_file_identity(struct mmap_record *mmap, struct cursor *body, u16 misc)
{
	if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		u8 size = cursor__u8(body);
		u8 bytes[BUILD_ID_MAX];

		cursor__bytes(body, 3);
		cursor__copy(body, bytes, sizeof(bytes));
		mmap->build_id = build_id__from(bytes, size);
		return;
	}
	mmap->major = cursor__u32(body);
	mmap->minor = cursor__u32(body);
	mmap->inode = cursor__u64(body);
	cursor__u64(body); /* the inode's generation */
}

bool mmap_record__decode(struct mmap_record *mmap, const struct record *record)
{
	struct cursor body = record__body(record);

	*mmap = (struct mmap_record){ 0 };
	mmap->pid = cursor__u32(&body);
	mmap->tid = cursor__u32(&body);
	mmap->start = cursor__u64(&body);
	mmap->length = cursor__u64(&body);
	mmap->page_offset = cursor__u64(&body);
	if (record->type == PERF_RECORD_MMAP2) {
		take_file_identity(mmap, &body, record->misc);
		mmap->protection = cursor__u32(&body);
		mmap->flags = cursor__u32(&body);
	} else if (!(record->misc & PERF_RECORD_MISC_MMAP_DATA)) {
		mmap->protection = PROT_EXEC;
	}
	mmap->path = cursor__string(&body);
	return !body.overrun;
}

bool comm_record__decode(struct comm_record *comm, const struct record *record)
{
	struct cursor body = record__body(record);

	comm->pid = cursor__u32(&body);
	comm->tid = cursor__u32(&body);
	comm->is_exec = record->misc & PERF_RECORD_MISC_COMM_EXEC;
	comm->name = cursor__string(&body);
	return !body.overrun;
}

bool task_record__decode(struct task_record *task, const struct record *record)
{
	struct cursor body = record__body(record);

	task->pid = cursor__u32(&body);
	task->parent_pid = cursor__u32(&body);
	task->tid = cursor__u32(&body);
	task->parent_tid = cursor__u32(&body);
	task->time = cursor__u64(&body);
	return !body.overrun;
}

bool lost_record__decode(struct lost_record *lost, const struct record *record)
{
	struct cursor body = record__body(record);

	lost->id = record->type == PERF_RECORD_LOST ? cursor__u64(&body) : 0;
	lost->count = cursor__u64(&body);
	return !body.overrun;
}

bool ksymbol_record__decode(struct ksymbol_record *ksymbol, const struct record *record)
{
	struct cursor body = record__body(record);

	ksymbol->start = cursor__u64(&body);
	ksymbol->length = cursor__u32(&body);
	cursor__u16(&body); /* its type */
	ksymbol->is_dropped = cursor__u16(&body) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
	ksymbol->name = cursor__string(&body);
	return !body.overrun;
}

bool cgroup_record__decode(struct cgroup_record *cgroup, const struct record *record)
{
	struct cursor body = record__body(record);

	cgroup->id = cursor__u64(&body);
	cgroup->path = cursor__string(&body);
	return !body.overrun;
}
