// SPDX-License-Identifier: GPL-2.0-only
/*
 * Builds a synthetic perf.data file in code. Most calls take designated initializers:
 *
 *	AUTO_RECORDING *recording = recording__new(.swapped = true);
 *	u32 clock = recording__event(recording, .name = "cpu-clock",
 *				     .attr.sample_type = USUAL_FIELDS | PERF_SAMPLE_CALLCHAIN);
 *
 *	recording__mmap(recording, .pid = 7, .start = 0x1000, .length = 0x1000, .path = "/bin/x");
 *	recording__sample(recording, .event = clock, .pid = 7, .time = 5, .ip = 0x1010,
 *			  .callchain = WORDS(0x1010, 0x1200));
 *	... open recording__write(recording) ...
 *
 * Add the events first. Records are written in the order of the calls. Everywhere, a tid that is
 * left out is the pid, and a cpumode that is left out is user space.
 */
#pragma once

#include "base/strbuf.h"
#include "data/format.h"

#define USUAL_FIELDS                                                                    \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

/* The id that the samples of an event carry. */
#define EVENT_ID(event) (100 + (u64)(event))

struct built_words {
	const u64 *words;
	size_t count;
};

/* They are written as they are, whatever the byte order. */
struct built_bytes {
	const void *bytes;
	size_t size;
};

#define WORDS(...)                                                                       \
	{                                                                                \
		(const u64[]){ __VA_ARGS__ }, ARRAY_SIZE(((const u64[]){ __VA_ARGS__ })) \
	}
#define BYTES_OF(object)                  \
	{                                 \
		&(object), sizeof(object) \
	}

struct built_recording {
	bool swapped;	/* big-endian */
	bool is_32_bit; /* as the recorder was */
	bool is_pipe;
	bool is_killed;	 /* no data size and no features */
	u32 compression; /* RECORD_COMPRESSED or RECORD_COMPRESSED2; inner records straddle them */
	u32 attr_size;	 /* else that of our struct */
};

struct built_event {
	const char *name; /* else none is recorded */
	struct perf_event_attr
		attr;	   /* sample_type: else USUAL_FIELDS, with RAW if it has `fields` */
	bool lacks_stamps; /* no sample_id_all */

	/*
	 * Makes it the tracepoint `name`, as in "lock:lock_acquire". These are the lines of its
	 * format after the common fields, which take the first 8 bytes: see FIELD().
	 */
	const char *fields;
};

#define FIELD(declaration, offset, size, is_signed) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:" #is_signed ";\n"

/* Only the fields that the event samples are written. */
struct built_sample {
	u32 event;
	u16 cpumode;
	u32 pid, tid, cpu;
	u64 time, ip, addr, stream_id;
	u64 period;		     /* else 1 */
	struct built_words counters; /* the values of this event and of those that follow it */
	struct built_words callchain;
	struct built_bytes raw;
	struct built_words branches; /* from, to and flags of each */
	struct built_words user_registers, interrupt_registers;
	struct built_words simd_registers; /* one vector, after either set of registers */
	struct built_bytes user_stack;	   /* padded to the event's sample_stack_user */
	u64 weight, data_source, transaction, physical_address, cgroup;
	u64 data_page_size, code_page_size;
	struct built_bytes aux;
};

struct built_mmap {
	u32 pid, tid, cpu;
	u64 time;
	u16 cpumode;
	u64 start, length, page_offset;
	const char *path;
	u32 major, minor;
	u64 inode;
	struct built_bytes build_id; /* in place of the device and inode */
	u32 protection;		     /* else PROT_READ | PROT_EXEC */
	u32 flags;		     /* else MAP_PRIVATE */
	bool is_old;		     /* MMAP, not MMAP2 */
};

struct built_comm {
	u32 pid, tid, cpu;
	u64 time;
	const char *name;
	bool is_exec;
};

struct built_task {
	u32 pid, tid, parent_pid, parent_tid, cpu;
	u64 time;
};

enum built_switch_kind {
	SWITCH_IN = 0,
	SWITCH_TO_SLEEP = PERF_RECORD_MISC_SWITCH_OUT,
	SWITCH_PREEMPTED = PERF_RECORD_MISC_SWITCH_OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT,
};

struct built_switch {
	enum built_switch_kind kind;
	u32 pid, tid, cpu;
	u64 time;
};

struct built_lost {
	u32 event, cpu;
	u64 time, count;
	bool is_samples; /* LOST_SAMPLES, not LOST */
};

struct built_node {
	u32 node;
	const char *cpus; /* "0-3,8" */
	u64 total_kb, free_kb;
	u64 memory_blocks; /* bit N: it has the Nth gigabyte of physical memory */
};

struct built_build_id {
	const char *path;
	struct built_bytes id;
	u16 cpumode;
};

struct recording;

struct recording *recording__create(const struct built_recording *options);

/* Removes the file too. */
void recording__delete(struct recording **deleting);

#define AUTO_RECORDING GUARD(recording__delete) struct recording

/* Returns the event's index. */
u32 recording__add_event(struct recording *recording, const struct built_event *event);

/* Groups @size events from @leader on. @name may be NULL. */
void recording__group(struct recording *recording, const char *name, u32 leader, u32 size);

void recording__add_sample(struct recording *recording, const struct built_sample *sample);
void recording__add_mmap(struct recording *recording, const struct built_mmap *mmap);
void recording__add_comm(struct recording *recording, const struct built_comm *comm);
void recording__add_task(struct recording *recording, u32 type, const struct built_task *task);
void recording__add_switch(struct recording *recording, const struct built_switch *change);
void recording__add_lost(struct recording *recording, const struct built_lost *lost);

/* A record of any type, with no stamp. */
void recording__record(struct recording *recording, u32 type, struct built_words body);

/* Bytes among the records: a payload, or damage. */
void recording__bytes(struct recording *recording, const void *bytes, size_t size);

/* A feature that is one string, such as FEATURE_ARCH. */
void recording__string(struct recording *recording, enum feature feature, const char *text);

/* Appends to any feature, in the recording's byte order, a number of 1 to 8 bytes. */
void recording__number(struct recording *recording, u32 feature, u64 number, size_t size);

void recording__cpus(struct recording *recording, u32 count);
void recording__add_node(struct recording *recording, const struct built_node *node);
void recording__add_build_id(struct recording *recording, const struct built_build_id *entry);

/* Writes all that was added so far to the recording's temporary file, and returns its path. */
const char *recording__write(struct recording *recording);

#define recording__new(...) recording__create(&(struct built_recording){ __VA_ARGS__ })
#define recording__event(to, ...) recording__add_event(to, &(struct built_event){ __VA_ARGS__ })
#define recording__sample(to, ...) recording__add_sample(to, &(struct built_sample){ __VA_ARGS__ })
#define recording__mmap(to, ...) recording__add_mmap(to, &(struct built_mmap){ __VA_ARGS__ })
#define recording__comm(to, ...) recording__add_comm(to, &(struct built_comm){ __VA_ARGS__ })
#define recording__fork(to, ...) \
	recording__add_task(to, PERF_RECORD_FORK, &(struct built_task){ __VA_ARGS__ })
#define recording__exit(to, ...) \
	recording__add_task(to, PERF_RECORD_EXIT, &(struct built_task){ __VA_ARGS__ })
#define recording__switch(to, ...) recording__add_switch(to, &(struct built_switch){ __VA_ARGS__ })
#define recording__lost(to, ...) recording__add_lost(to, &(struct built_lost){ __VA_ARGS__ })
#define recording__node(to, ...) recording__add_node(to, &(struct built_node){ __VA_ARGS__ })
#define recording__build_id(to, ...) \
	recording__add_build_id(to, &(struct built_build_id){ __VA_ARGS__ })
