// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes the records that the kernel would have sent for what existed before the recording began.
 * They are stamped with zeros, and executable files carry their build ids.
 */
#pragma once

#include <sys/types.h>

#include "base/build_id.h"
#include "base/map.h"
#include "base/strbuf.h"
#include "data/format.h"

struct file_key {
	u32 major, minor;
	u64 inode;
};

DEFINE_MAP(build_id_by_file, struct file_key, struct build_id);

struct synthesizer {
	const struct perf_event_attr
		*attr; /* of the first event, which owns all records without an id */
	bool with_data_mappings;
	struct strbuf records;		   /* for the caller to write and empty */
	struct build_id_by_file known_ids; /* private */
};

void synthesizer__exit(struct synthesizer *synthesizer);

/* The kernel and its modules, where their addresses can be read. */
void synthesizer__kernel(struct synthesizer *synthesizer);

/* The threads and mappings of the process that @tid is in. One that has gone adds nothing. */
void synthesizer__process(struct synthesizer *synthesizer, pid_t tid);

/* The names of all cgroups. */
void synthesizer__cgroups(struct synthesizer *synthesizer);

/* The event, time and CPU of a record. Fields that the attributes don't sample are omitted. */
struct made_stamp {
	const struct perf_event_attr *attr; /* of the event with that id */
	u64 id, time;
	u32 cpu;
};

/* Adds a LOST record, which says that a ring had no room for @count records. */
void synthesizer__lost(struct synthesizer *synthesizer, struct made_stamp stamp, u64 count);

/* Adds a LOST_SAMPLES record, which says that an event lost @count samples in all. */
void synthesizer__lost_samples(struct synthesizer *synthesizer, struct made_stamp stamp, u64 count);

/* Adds a record of @type THROTTLE or UNTHROTTLE, which says that an event paused or went on. */
void synthesizer__throttle(struct synthesizer *synthesizer, u32 type, struct made_stamp stamp);

/* A READ record. @reading is what read() gave for the event of @stamp. */
void synthesizer__reading(struct synthesizer *synthesizer, struct made_stamp stamp,
			  const struct strbuf *reading);

struct made_sample {
	const struct perf_event_attr *attr;
	u64 id, time, ip, address;
	u32 pid, tid;
	const void *payload;
	u32 payload_size;     /* with this field's own size, whole words */
	const u64 *registers; /* those that the event samples */
	const void *stack;    /* from the stack pointer on */
	size_t stack_size;    /* 0 for a sample without a stack or registers */
	bool is_32_bit;	      /* The sampled program has 32-bit registers. */
};

/* Adds a sample of an event that `is_synthesized`, with a payload, registers and a stack. */
void synthesizer__sample(struct synthesizer *synthesizer, const struct made_sample *sample);
