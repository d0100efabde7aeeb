// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decodes the *side-band* records, which describe tasks, their mappings and lost events. Each
 * decoder returns false if the record is too short. Decoded strings point into the record.
 */
#pragma once

#include "data/record_reader.h"

/* MMAP and MMAP2. For MMAP, the fields that only MMAP2 has are zero, apart from PROT_EXEC. */
struct mmap_record {
	u32 pid, tid;
	u64 start, length, page_offset;
	u32 major, minor;
	u64 inode;
	struct build_id build_id; /* in place of the device and inode */
	u32 protection, flags;	  /* PROT_*, MAP_* */
	const char *path;
};

struct comm_record {
	u32 pid, tid;
	bool is_exec;
	const char *name;
};

/* FORK and EXIT. */
struct task_record {
	u32 pid, parent_pid, tid, parent_tid;
	u64 time;
};

/* LOST and LOST_SAMPLES, which has no id here. */
struct lost_record {
	u64 id;
	u64 count;
};

/* Code that the kernel made, or dropped, as it ran. */
struct ksymbol_record {
	u64 start;
	u32 length;
	bool is_dropped;
	const char *name;
};

struct cgroup_record {
	u64 id;
	const char *path;
};

MUST_CHECK bool cgroup_record__decode(struct cgroup_record *cgroup, const struct record *record);
MUST_CHECK bool ksymbol_record__decode(struct ksymbol_record *ksymbol, const struct record *record);
MUST_CHECK bool mmap_record__decode(struct mmap_record *mmap, const struct record *record);
MUST_CHECK bool comm_record__decode(struct comm_record *comm, const struct record *record);
MUST_CHECK bool task_record__decode(struct task_record *task, const struct record *record);
MUST_CHECK bool lost_record__decode(struct lost_record *lost, const struct record *record);
