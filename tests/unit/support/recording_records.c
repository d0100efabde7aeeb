// SPDX-License-Identifier: GPL-2.0-only
/* The recording builder's records. */
#include <sys/mman.h>

#include "recording_parts.h"

struct built_stamp {
	u32 event, pid, tid, cpu;
	u64 time;
};

static void put_if(struct sink *out, u64 is_wanted, u64 word)
{
	if (is_wanted)
		sink__u64(out, word);
}

static void put_pair_if(struct sink *out, u64 is_wanted, u32 first, u32 second)
{
	if (!is_wanted)
		return;
	sink__u32(out, first);
	sink__u32(out, second);
}

static void put_task(struct sink *out, u32 pid, u32 tid)
{
	put_pair_if(out, true, pid, tid ?: pid);
}

static void put_words(struct sink *out, struct built_words words)
{
	for (size_t i = 0; i < words.count; i++)
		sink__u64(out, words.words[i]);
}

static void put_times(struct sink *out, u64 format, u64 time)
{
	put_if(out, format & PERF_FORMAT_TOTAL_TIME_ENABLED, time);
	put_if(out, format & PERF_FORMAT_TOTAL_TIME_RUNNING, time);
}

static void put_counters(struct sink *out, u64 format, const struct built_sample *sample)
{
	bool is_group = format & PERF_FORMAT_GROUP;

	put_if(out, is_group, sample->counters.count);
	put_times(out, is_group ? format : 0, sample->time);
	for (size_t i = 0; i < sample->counters.count; i++) {
		sink__u64(out, sample->counters.words[i]);
		put_times(out, is_group ? 0 : format, sample->time);
		put_if(out, format & PERF_FORMAT_ID, EVENT_ID(sample->event + i));
		put_if(out, format & READ_FORMAT_LOST, 0);
	}
}

static void put_raw(struct sink *out, struct built_bytes raw)
{
	size_t room = whole_words(sizeof(u32) + raw.size) - sizeof(u32);

	sink__u32(out, room);
	sink__padded(out, raw.bytes, raw.size, room);
}

static void put_branches(struct sink *out, u64 branch_type, struct built_words branches)
{
	sink__u64(out, branches.count / 3);
	put_if(out, branch_type & PERF_SAMPLE_BRANCH_HW_INDEX, UINT64_MAX);
	put_words(out, branches);
	for (size_t i = 0; i < branches.count / 3; i++)
		put_if(out, branch_type & BRANCH_HAS_COUNTERS, 1);
}

static void put_registers(struct sink *out, struct built_words values, struct built_words simd)
{
	if (!values.count) {
		sink__u64(out, PERF_SAMPLE_REGS_ABI_NONE);
		return;
	}
	sink__u64(out, PERF_SAMPLE_REGS_ABI_64 | (simd.count ? REGISTERS_ABI_SIMD : 0));
	put_words(out, values);
	if (simd.count)
		put_words(out, (struct built_words)WORDS(1, simd.count, 0, 0));
	put_words(out, simd);
}

static void put_stack(struct sink *out, size_t reserved, struct built_bytes stack)
{
	size_t room = stack.size ? whole_words(MAX(reserved, stack.size)) : 0;

	sink__u64(out, room);
	sink__padded(out, stack.bytes, stack.size, room);
	put_if(out, room, stack.size);
}

static void put_sample_tail(struct sink *out, const struct perf_event_attr *attr,
			    const struct built_sample *sample)
{
	u64 type = attr->sample_type;

	if (type & PERF_SAMPLE_BRANCH_STACK)
		put_branches(out, attr->branch_sample_type, sample->branches);
	if (type & PERF_SAMPLE_REGS_USER)
		put_registers(out, sample->user_registers, sample->simd_registers);
	if (type & PERF_SAMPLE_STACK_USER)
		put_stack(out, attr->sample_stack_user, sample->user_stack);
	put_if(out, type & PERF_SAMPLE_WEIGHT_TYPE, sample->weight);
	put_if(out, type & PERF_SAMPLE_DATA_SRC, sample->data_source);
	put_if(out, type & PERF_SAMPLE_TRANSACTION, sample->transaction);
	if (type & PERF_SAMPLE_REGS_INTR)
		put_registers(out, sample->interrupt_registers, sample->simd_registers);
	put_if(out, type & PERF_SAMPLE_PHYS_ADDR, sample->physical_address);
	put_if(out, type & PERF_SAMPLE_CGROUP, sample->cgroup);
	put_if(out, type & PERF_SAMPLE_DATA_PAGE_SIZE, sample->data_page_size);
	put_if(out, type & PERF_SAMPLE_CODE_PAGE_SIZE, sample->code_page_size);
	if (type & PERF_SAMPLE_AUX) {
		sink__u64(out, whole_words(sample->aux.size));
		sink__padded(out, sample->aux.bytes, sample->aux.size,
			     whole_words(sample->aux.size));
	}
}

void recording__add_sample(struct recording *recording, const struct built_sample *sample)
{
	const struct perf_event_attr *attr = &recording->events.items[sample->event].attr;
	struct sink *out = &recording->records;
	size_t start =
		sink__begin(out, PERF_RECORD_SAMPLE, sample->cpumode ?: PERF_RECORD_MISC_USER);
	u64 type = attr->sample_type;

	put_if(out, type & PERF_SAMPLE_IDENTIFIER, EVENT_ID(sample->event));
	put_if(out, type & PERF_SAMPLE_IP, sample->ip);
	put_pair_if(out, type & PERF_SAMPLE_TID, sample->pid, sample->tid ?: sample->pid);
	put_if(out, type & PERF_SAMPLE_TIME, sample->time);
	put_if(out, type & PERF_SAMPLE_ADDR, sample->addr);
	put_if(out, type & PERF_SAMPLE_ID, EVENT_ID(sample->event));
	put_if(out, type & PERF_SAMPLE_STREAM_ID, sample->stream_id);
	put_pair_if(out, type & PERF_SAMPLE_CPU, sample->cpu, 0);
	put_if(out, type & PERF_SAMPLE_PERIOD, sample->period ?: 1);
	if (type & PERF_SAMPLE_READ)
		put_counters(out, attr->read_format, sample);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		sink__u64(out, sample->callchain.count);
		put_words(out, sample->callchain);
	}
	if (type & PERF_SAMPLE_RAW)
		put_raw(out, sample->raw);
	put_sample_tail(out, attr, sample);
	sink__end(out, start);
}

static void end_with_stamp(struct recording *recording, size_t start, struct built_stamp stamp)
{
	const struct perf_event_attr *attr = &recording->events.items[stamp.event].attr;
	u64 type = attr->sample_id_all ? attr->sample_type : 0;
	struct sink *out = &recording->records;

	put_pair_if(out, type & PERF_SAMPLE_TID, stamp.pid, stamp.tid ?: stamp.pid);
	put_if(out, type & PERF_SAMPLE_TIME, stamp.time);
	put_if(out, type & PERF_SAMPLE_ID, EVENT_ID(stamp.event));
	put_if(out, type & PERF_SAMPLE_STREAM_ID, EVENT_ID(stamp.event));
	put_pair_if(out, type & PERF_SAMPLE_CPU, stamp.cpu, 0);
	put_if(out, type & PERF_SAMPLE_IDENTIFIER, EVENT_ID(stamp.event));
	sink__end(out, start);
}

#define STAMP_OF(record)                                                       \
	(struct built_stamp)                                                   \
	{                                                                      \
		0, (record)->pid, (record)->tid, (record)->cpu, (record)->time \
	}

static void put_file_identity(struct sink *out, const struct built_mmap *mmap)
{
	if (mmap->build_id.size) {
		sink__padded(out, &(u8){ (u8)mmap->build_id.size }, 1, sizeof(u32));
		sink__padded(out, mmap->build_id.bytes, mmap->build_id.size, BUILD_ID_MAX);
		return;
	}
	put_pair_if(out, true, mmap->major, mmap->minor);
	put_words(out, (struct built_words)WORDS(mmap->inode, 0));
}

void recording__add_mmap(struct recording *recording, const struct built_mmap *mmap)
{
	struct sink *out = &recording->records;
	u32 protection = mmap->protection ?: PROT_READ | PROT_EXEC;
	u16 misc = (mmap->cpumode ?: PERF_RECORD_MISC_USER) |
		   (protection & PROT_EXEC ? 0 : PERF_RECORD_MISC_MMAP_DATA) |
		   (mmap->build_id.size ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0);
	size_t start = sink__begin(out, mmap->is_old ? PERF_RECORD_MMAP : PERF_RECORD_MMAP2, misc);

	put_task(out, mmap->pid, mmap->tid);
	put_words(out, (struct built_words)WORDS(mmap->start, mmap->length, mmap->page_offset));
	if (!mmap->is_old)
		put_file_identity(out, mmap);
	put_pair_if(out, !mmap->is_old, protection, mmap->flags ?: MAP_PRIVATE);
	sink__text(out, mmap->path);
	end_with_stamp(recording, start, STAMP_OF(mmap));
}

void recording__add_comm(struct recording *recording, const struct built_comm *comm)
{
	struct sink *out = &recording->records;
	size_t start =
		sink__begin(out, PERF_RECORD_COMM, comm->is_exec ? PERF_RECORD_MISC_COMM_EXEC : 0);

	put_task(out, comm->pid, comm->tid);
	sink__text(out, comm->name);
	end_with_stamp(recording, start, STAMP_OF(comm));
}

void recording__add_task(struct recording *recording, u32 type, const struct built_task *task)
{
	struct sink *out = &recording->records;
	size_t start = sink__begin(out, type, 0);

	put_pair_if(out, true, task->pid, task->parent_pid);
	put_pair_if(out, true, task->tid ?: task->pid, task->parent_tid ?: task->parent_pid);
	sink__u64(out, task->time);
	end_with_stamp(recording, start, STAMP_OF(task));
}

void recording__add_switch(struct recording *recording, const struct built_switch *change)
{
	size_t start = sink__begin(&recording->records, PERF_RECORD_SWITCH, (u16)change->kind);

	end_with_stamp(recording, start, STAMP_OF(change));
}

void recording__add_lost(struct recording *recording, const struct built_lost *lost)
{
	struct sink *out = &recording->records;
	size_t start =
		sink__begin(out, lost->is_samples ? PERF_RECORD_LOST_SAMPLES : PERF_RECORD_LOST, 0);

	put_if(out, !lost->is_samples, EVENT_ID(lost->event));
	sink__u64(out, lost->count);
	end_with_stamp(
		recording, start,
		(struct built_stamp){ .event = lost->event, .cpu = lost->cpu, .time = lost->time });
}

void recording__record(struct recording *recording, u32 type, struct built_words body)
{
	size_t start = sink__begin(&recording->records, type, 0);

	put_words(&recording->records, body);
	sink__end(&recording->records, start);
}

void recording__bytes(struct recording *recording, const void *bytes, size_t size)
{
	strbuf__add(&recording->records.bytes, bytes, size);
}
