// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decodes sample records. The pointers in a struct sample point into its record, and are valid as
 * long as the record is. Numbers are in host byte order, but `raw` and `user_stack` stay in the
 * recording's.
 */
#pragma once

#include "data/record_reader.h"

/* The fields that all records share. A missing pid, tid or cpu is ID_UNKNOWN; others are 0. */
struct stamp {
	const struct evsel *evsel;
	u64 time;
	u64 id;
	u32 pid, tid;
	u32 cpu;
	u8 cpumode; /* PERF_RECORD_MISC_USER and so on */
};

enum {
	BRANCH_WORDS = 3 /* from, to and flags */
};

struct sample_words {
	const unaligned_u64 *words;
	size_t count;
};

struct sample_registers {
	u64 abi;  /* 0 where the task had none to give */
	u64 mask; /* a bit for each register in `values`; 0 if there are none */
	const unaligned_u64 *values;
};

/* The counters that PERF_SAMPLE_READ adds. Their values are cumulative. */
struct sample_counters {
	const unaligned_u64 *first_value;
	size_t count;
	u8 stride;   /* words from one value to the next */
	u8 id_after; /* words from a value to its id; 0 if there are no ids */
};

/* Only the fields that the event samples are valid, unless a comment gives a default. */
struct sample {
	struct stamp stamp;
	u16 misc;
	u64 ip;			       /* else 0 */
	u64 addr;		       /* else 0 */
	u64 period;		       /* else the event's fixed period, or 1 */
	struct sample_words callchain; /* else empty; with PERF_CONTEXT_* markers, leaf first */
	struct cursor raw;	       /* else empty */
	u64 stream_id;
	struct sample_counters counters;
	struct sample_words branches; /* from, to and flags of each */
	struct sample_registers user_registers, interrupt_registers;
	struct cursor user_stack; /* the part that was really copied */
	u64 weight;		  /* with WEIGHT_STRUCT, its first field */
	u16 instruction_latency, third_weight;
	u64 data_source;
	u64 transaction;
	u64 physical_address;
	u64 cgroup;
	u64 data_page_size, code_page_size;
};

/*
 * Decodes a PERF_RECORD_SAMPLE. Call it only once for a record, because it swaps a foreign byte
 * order in place. Returns false if the record is too short for its fields, or belongs to no event.
 */
MUST_CHECK bool sample__decode(struct sample *sample, const struct evlist *evlist,
			       struct record *record);

/* Decodes only a sample's stamp, which is much quicker, and leaves the record as it is. */
MUST_CHECK static inline bool stamp__of_sample(struct stamp *stamp, const struct evlist *evlist,
					       const struct record *record)
{
	struct cursor field = record__from(record, evlist->id_offset);

	stamp->id = evlist->id_offset ? cursor__u64(&field) : 0;
	stamp->evsel = evlist__by_id(evlist, stamp->id);
	if (unlikely(!stamp->evsel || record->size < stamp->evsel->offsets.end))
		return false;

	const struct sample_offsets *offsets = &stamp->evsel->offsets;

	field = record__from(record, offsets->tid);
	stamp->pid = offsets->tid ? cursor__u32(&field) : ID_UNKNOWN;
	stamp->tid = offsets->tid ? cursor__u32(&field) : ID_UNKNOWN;
	field = record__from(record, offsets->time);
	stamp->time = offsets->time ? cursor__u64(&field) : 0;
	field = record__from(record, offsets->cpu);
	stamp->cpu = offsets->cpu ? cursor__u32(&field) : ID_UNKNOWN;
	stamp->cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	return true;
}

/* The stamp at the end of any other kernel record. Where there is none, every field is absent. */
struct stamp stamp__of_record(const struct evlist *evlist, const struct record *record);

/* Fetches the register with perf's number @number, if it was sampled. */
static inline bool sample_registers__get(const struct sample_registers *registers,
					 unsigned int number, u64 *value)
{
	if (number >= 64 || !(registers->mask >> number & 1))
		return false;
	*value = registers->values[__builtin_popcountll(registers->mask & ((1ULL << number) - 1))];
	return true;
}
