// SPDX-License-Identifier: GPL-2.0-only
#include "data/sample.h"

/* Each byte order gets a copy of the decoder, so that the host's never tests for the other. */
#define SPECIALIZED static inline __attribute__((always_inline))

/* The fields that may follow the raw data. Most events have none of them. */
#define TAIL_FIELDS                                                                  \
	(PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER | \
	 PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION |  \
	 PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP |        \
	 PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE | PERF_SAMPLE_AUX)

/* Steps over @count items of @width words, and leaves them in host order. */
SPECIALIZED struct sample_words take_words(struct cursor *fields, u64 count, size_t width)
{
	unaligned_u64 *words = (unaligned_u64 *)cursor__array(fields, count, width * sizeof(u64));
	size_t total = words ? count * width : 0;

	for (size_t i = 0; fields->swapped && i < total; i++)
		words[i] = bswap_64(words[i]);
	return (struct sample_words){ words, total };
}

SPECIALIZED u64 take_if(struct cursor *fields, u64 present)
{
	return present ? cursor__u64(fields) : 0;
}

SPECIALIZED struct sample_counters take_counters(struct cursor *fields, u64 format)
{
	u8 times = !!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) +
		   !!(format & PERF_FORMAT_TOTAL_TIME_RUNNING);
	bool has_id = format & PERF_FORMAT_ID;
	struct sample_counters counters = {
		.count = 1,
		.stride = 1 + has_id + !!(format & READ_FORMAT_LOST),
		.id_after = has_id,
	};

	/* A group's times precede its values; a lone counter's lie between its value and its id. */
	if (format & PERF_FORMAT_GROUP) {
		counters.count = cursor__u64(fields);
		cursor__array(fields, times, sizeof(u64));
	} else {
		counters.stride += times;
		counters.id_after += has_id ? times : 0;
	}
	counters.first_value = take_words(fields, counters.count, counters.stride).words;
	return counters;
}

/* A big-endian compiler deals bit-fields out from the other end of the word. */
static u64 mirror_branch_flags(u64 foreign)
{
	static const u8 widths[] = { 1, 1, 1, 1, 16, 4, 2, 4, 3, 31 };
	unsigned int used = 0;
	u64 flags = 0;

	for (size_t i = 0; i < ARRAY_SIZE(widths); used += widths[i++])
		flags |= foreign << used >> (64 - widths[i]) << used;
	return flags;
}

SPECIALIZED struct sample_words take_branches(struct cursor *fields, u64 branch_type)
{
	u64 count = cursor__u64(fields);

	take_if(fields, branch_type & PERF_SAMPLE_BRANCH_HW_INDEX);

	struct sample_words branches = take_words(fields, count, BRANCH_WORDS);
	unaligned_u64 *words = (unaligned_u64 *)branches.words;

	for (size_t i = BRANCH_WORDS - 1; fields->swapped && i < branches.count; i += BRANCH_WORDS)
		words[i] = mirror_branch_flags(words[i]);
	if (branch_type & BRANCH_HAS_COUNTERS)
		cursor__array(fields, count, sizeof(u64));
	return branches;
}

/* Vector registers, then predicate registers: the count and the width of each, then the values. */
SPECIALIZED void skip_simd_registers(struct cursor *fields)
{
	u64 vectors = cursor__u64(fields);
	u64 vector_words = cursor__u64(fields);
	u64 predicates = cursor__u64(fields);
	u64 predicate_words = cursor__u64(fields);

	/* No record holds more words than this, so a greater width overruns all the same. */
	cursor__array(fields, vectors, MIN(vector_words, UINT16_MAX) * sizeof(u64));
	cursor__array(fields, predicates, MIN(predicate_words, UINT16_MAX) * sizeof(u64));
}

SPECIALIZED struct sample_registers take_registers(struct cursor *fields, u64 mask)
{
	struct sample_registers registers = { .abi = cursor__u64(fields) };

	if (!registers.abi)
		return registers;
	registers.mask = mask;
	registers.values = take_words(fields, (u64)__builtin_popcountll(mask), 1).words;
	if (registers.abi & REGISTERS_ABI_SIMD)
		skip_simd_registers(fields);
	return registers;
}

/* Member by member: a whole cursor would be copied by way of the stack, which stalls. */
SPECIALIZED void take_raw(struct cursor *raw, struct cursor *fields, u32 size)
{
	raw->at = fields->at;
	cursor__bytes(fields, size);
	raw->end = fields->at;
	raw->swapped = fields->swapped;
	raw->overrun = false;
}

SPECIALIZED struct cursor take_stack(struct cursor *fields)
{
	u64 reserved = cursor__u64(fields);
	struct cursor stack = cursor__slice(fields, reserved);
	u64 copied = take_if(fields, reserved);

	return cursor__over(stack.at, MIN(copied, cursor__left(&stack)), fields->swapped);
}

SPECIALIZED void take_memory_fields(struct sample *sample, struct cursor *fields, u64 type)
{
	u64 weight = take_if(fields, type & PERF_SAMPLE_WEIGHT_TYPE);
	bool is_split = type & PERF_SAMPLE_WEIGHT_STRUCT;

	sample->weight = is_split ? (u32)weight : weight;
	sample->instruction_latency = is_split ? (u16)(weight >> 32) : 0;
	sample->third_weight = is_split ? (u16)(weight >> 48) : 0;
	sample->data_source = take_if(fields, type & PERF_SAMPLE_DATA_SRC);
}

SPECIALIZED void take_tail(struct sample *sample, struct cursor *fields,
			   const struct perf_event_attr *attr)
{
	u64 type = attr->sample_type;

	if (type & PERF_SAMPLE_BRANCH_STACK)
		sample->branches = take_branches(fields, attr->branch_sample_type);
	if (type & PERF_SAMPLE_REGS_USER)
		sample->user_registers = take_registers(fields, attr->sample_regs_user);
	if (type & PERF_SAMPLE_STACK_USER)
		sample->user_stack = take_stack(fields);
	take_memory_fields(sample, fields, type);
	sample->transaction = take_if(fields, type & PERF_SAMPLE_TRANSACTION);
	if (type & PERF_SAMPLE_REGS_INTR)
		sample->interrupt_registers = take_registers(fields, attr->sample_regs_intr);
	sample->physical_address = take_if(fields, type & PERF_SAMPLE_PHYS_ADDR);
	sample->cgroup = take_if(fields, type & PERF_SAMPLE_CGROUP);
	sample->data_page_size = take_if(fields, type & PERF_SAMPLE_DATA_PAGE_SIZE);
	sample->code_page_size = take_if(fields, type & PERF_SAMPLE_CODE_PAGE_SIZE);
	if (type & PERF_SAMPLE_AUX)
		cursor__bytes(fields, cursor__u64(fields));
}

/* The leading fields need no cursor: one test of the record's size has covered them all. */
SPECIALIZED u64 leading_u64(const struct record *record, size_t offset, u64 absent)
{
	if (!offset)
		return absent;

	const unaligned_u64 *word = (const unaligned_u64 *)(record->bytes + offset);

	return record->swapped ? bswap_64(*word) : *word;
}

SPECIALIZED u32 leading_id(const struct record *record, size_t offset, size_t half)
{
	u32 id;

	if (!offset)
		return ID_UNKNOWN;
	memcpy(&id, record->bytes + offset + half * sizeof(id), sizeof(id));
	return record->swapped ? bswap_32(id) : id;
}

SPECIALIZED void take_leading(struct sample *sample, const struct evsel *evsel,
			      const struct record *record)
{
	const struct sample_offsets *offsets = &evsel->offsets;

	sample->stamp.evsel = evsel;
	sample->stamp.pid = leading_id(record, offsets->tid, 0);
	sample->stamp.tid = leading_id(record, offsets->tid, 1);
	sample->stamp.time = leading_u64(record, offsets->time, 0);
	sample->stamp.cpu = leading_id(record, offsets->cpu, 0);
	sample->stamp.cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	sample->misc = record->misc;
	sample->ip = leading_u64(record, offsets->ip, 0);
	sample->addr = leading_u64(record, offsets->addr, 0);
	sample->stream_id = leading_u64(record, offsets->stream_id, 0);
	sample->period = leading_u64(record, offsets->period, evsel->fixed_period);
}

SPECIALIZED bool decode(struct sample *sample, const struct evlist *evlist,
			const struct record *source, bool swapped)
{
	const struct record record = { source->type, source->misc, source->size, source->bytes,
				       swapped };

	if (unlikely(record.size < evlist->id_offset + sizeof(u64)))
		return false;
	sample->stamp.id = leading_u64(&record, evlist->id_offset, 0);

	const struct evsel *evsel = evlist__by_id(evlist, sample->stamp.id);

	if (unlikely(!evsel || record.size < evsel->offsets.end))
		return false;

	struct cursor fields = record__from(&record, evsel->offsets.end);
	u64 type = evsel->attr.sample_type;

	take_leading(sample, evsel, &record);
	if (unlikely(type & PERF_SAMPLE_READ))
		sample->counters = take_counters(&fields, evsel->attr.read_format);
	sample->callchain = take_words(&fields, take_if(&fields, type & PERF_SAMPLE_CALLCHAIN), 1);
	take_raw(&sample->raw, &fields, type & PERF_SAMPLE_RAW ? cursor__u32(&fields) : 0);
	if (type & TAIL_FIELDS)
		take_tail(sample, &fields, &evsel->attr);
	return !fields.overrun;
}

static __attribute__((noinline, cold)) bool
decode_swapped(struct sample *sample, const struct evlist *evlist, struct record *record)
{
	return decode(sample, evlist, record, true);
}

bool sample__decode(struct sample *sample, const struct evlist *evlist, struct record *record)
{
	if (unlikely(record->swapped))
		return decode_swapped(sample, evlist, record);
	return decode(sample, evlist, record, false);
}

/* A cursor over the last @size bytes of the record's body, overrun if that is shorter. */
static struct cursor record_tail(const struct record *record, size_t size)
{
	struct cursor body = record__body(record);

	cursor__bytes(&body, size <= cursor__left(&body) ? cursor__left(&body) - size : UINT64_MAX);
	return body;
}

struct stamp stamp__of_record(const struct evlist *evlist, const struct record *record)
{
	const u64 stamp_fields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
				 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
	const struct stamp absent = {
		.evsel = evlist->evsels.items[0],
		.pid = ID_UNKNOWN,
		.tid = ID_UNKNOWN,
		.cpu = ID_UNKNOWN,
		.cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK,
	};
	struct cursor fields = record_tail(record, evlist->id_from_end);
	struct stamp stamp = absent;

	stamp.id = take_if(&fields, evlist->id_from_end);
	stamp.evsel = evlist__by_id(evlist, stamp.id);
	if (record->type >= RECORD_HEADER_ATTR || !stamp.evsel || !stamp.evsel->attr.sample_id_all)
		return absent;

	u64 type = stamp.evsel->attr.sample_type & stamp_fields;

	fields = record_tail(record, (size_t)__builtin_popcountll(type) * sizeof(u64));
	if (type & PERF_SAMPLE_TID) {
		stamp.pid = cursor__u32(&fields);
		stamp.tid = cursor__u32(&fields);
	}
	stamp.time = take_if(&fields, type & PERF_SAMPLE_TIME);
	take_if(&fields, type & PERF_SAMPLE_ID);
	take_if(&fields, type & PERF_SAMPLE_STREAM_ID);
	if (type & PERF_SAMPLE_CPU)
		stamp.cpu = cursor__u32(&fields);
	return fields.overrun ? absent : stamp;
}
