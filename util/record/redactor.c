// SPDX-License-Identifier: GPL-2.0-only
#include "record/redactor.h"

#include <string.h>

#include "data/c2c_events.h"
#include "record/registers.h"

#define SMALL_NUMBER 0x1000
#define LARGEST_LONE_INDEX 0x1000000
#define LOWEST_ADDRESS 0x400000
#define HIGHEST_ADDRESS (1ULL << 48)
#define LOWEST_KERNEL_ADDRESS (0xffULL << 56)

/* The values that are worth keeping in one sample. */
struct pointers {
	const struct program_ranges *mapped;
	u64 stack_start, stack_size;
	u64 largest_index;
};

/* A whole copy of the stack is the user's own choice, and comes with whole registers. */
static bool is_redacted(const struct event *event)
{
	return event->stacks.method == STACKS_REDACTED_SNAPSHOT ||
	       (event->keeps == KEEP_OPERANDS &&
		!(event->attr.sample_type & PERF_SAMPLE_STACK_USER));
}

static bool may_show_outsiders(const struct redactor *redactor, const struct event *event)
{
	return redactor->threads && event->system && !strcmp(event->system, "sched") &&
	       event->attr.sample_type & (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR |
					  PERF_SAMPLE_STACK_USER | PERF_SAMPLE_CALLCHAIN);
}

void redactor__init(struct redactor *redactor, const event_list *events,
		    const struct evlist *evlist, const struct recorded_threads *threads)
{
	redactor->evlist = evlist;
	redactor->threads = threads;
	vector__for_each(event, events) {
		if (is_redacted(event) || may_show_outsiders(redactor, event))
			redactor->events = events;
	}
}

void redactor__exit(struct redactor *redactor)
{
	mapped_ranges__exit(&redactor->mapped);
}

void redactor__note(struct redactor *redactor, const struct record *record, u64 time)
{
	if (redactor->events)
		mapped_ranges__note(&redactor->mapped, record, time);
}

static inline bool is_needed(const struct pointers *pointers, u64 word)
{
	const mapped_range_list *code = &pointers->mapped->code;
	u64 address = word & architecture__host()->address_mask;

	if (word - pointers->stack_start <= pointers->stack_size)
		return true;

	/* A call may be the last instruction of a mapping, so the byte before counts too. */
	return code->count && address >= code->items[0].start &&
	       address <= vector__last(code)->end &&
	       (mapped_range_list__has(code, address) || mapped_range_list__has(code, address - 1));
}

static void redact_words(const struct pointers *pointers, unaligned_u64 *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (words[i] && !is_needed(pointers, words[i]))
			words[i] = 0;
	}
}

static void redact_narrow_words(const struct pointers *pointers, u32 *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!is_needed(pointers, words[i]))
			words[i] = 0;
	}
}

static bool is_run_of_ones(u64 value)
{
	return !(value & (value + (value & -value)));
}

/*
 * Keys often come as 32-bit words. A value of that width is an address only in a program that lies
 * so low itself. It may also be the state of a lock, which a mask of bits is.
 */
static bool may_be_argument(const struct pointers *pointers, u64 value)
{
	const mapped_range_list *code = &pointers->mapped->code;

	if (value > UINT32_MAX)
		return value < HIGHEST_ADDRESS;
	return value < SMALL_NUMBER || is_run_of_ones(value) ||
	       (value >= LOWEST_ADDRESS && code->count && code->items[0].start <= UINT32_MAX);
}

/* The end of a string has zeros after it, and so is no larger than an address. */
static bool may_be_text(u64 value)
{
	bool is_text = value >= SMALL_NUMBER;

	for (; value; value >>= 8)
		is_text &= (u8)value >= ' ' && (u8)value <= '~';
	return is_text;
}

/*
 * An index or a distance is no larger than the mapping that it is for. So a large one is of use
 * only beside a pointer into such a mapping. Few words of a key are as small as an index without
 * one.
 */
static u64 find_largest_index(const struct program_ranges *mapped, const struct sample *sample)
{
	const struct evsel *evsel = sample->stamp.evsel;
	const unaligned_u64 *registers = sample->user_registers.values;
	u64 mask = evsel__samples(evsel, PERF_SAMPLE_REGS_USER) ? sample->user_registers.mask : 0;
	u64 largest = MIN(MAX(mapped->longest_data, (u64)SMALL_NUMBER), (u64)LARGEST_LONE_INDEX);
	struct cursor stack = evsel__samples(evsel, PERF_SAMPLE_STACK_USER) ? sample->user_stack
									    : (struct cursor){ 0 };

	if (mapped->longest_data <= largest)
		return largest;
	for (int i = 0; i < __builtin_popcountll(mask); i++)
		largest = MAX(largest, mapped_range_list__length_at(&mapped->data, registers[i]));
	while (cursor__left(&stack) >= sizeof(u64)) {
		u64 length = mapped_range_list__length_at(&mapped->data, cursor__u64(&stack));

		largest = MAX(largest, length);
	}
	return largest;
}

/*
 * Keys often come as 32-bit words, so a number of that width must be an index or lie in a mapping.
 * A wider one need not: mremap() has no record, and a compiler's base pointer may lie outside its
 * array.
 */
static bool may_be_operand(const struct pointers *pointers, u64 value)
{
	const struct program_ranges *mapped = pointers->mapped;
	u64 magnitude = (s64)value < 0 ? -value : value;

	if (magnitude <= pointers->largest_index ||
	    (magnitude > UINT32_MAX && magnitude < HIGHEST_ADDRESS && !may_be_text(value)))
		return true;
	return is_needed(pointers, value) ||
	       mapped_range_list__has(&mapped->data, value & architecture__host()->address_mask);
}

static void redact_operands(const struct pointers *pointers, unaligned_u64 *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!may_be_operand(pointers, words[i]))
			words[i] = REDACTED_WORD;
	}
}

static void redact_operand_registers(const struct pointers *pointers,
				     const struct sample_registers *registers, bool are_kernels)
{
	unaligned_u64 *values = (unaligned_u64 *)registers->values;

	for (int i = 0; i < __builtin_popcountll(registers->mask); i++) {
		if (!are_kernels || values[i] < LOWEST_KERNEL_ADDRESS)
			redact_operands(pointers, &values[i], 1);
	}
}

/* A timer's sample may hold the result of an attempt on a lock, in which 0 would mean success. */
static void redact_registers(const struct pointers *pointers,
			     const struct sample_registers *registers, const struct event *event)
{
	unaligned_u64 *values = (unaligned_u64 *)registers->values;
	bool keeps_arguments = event->keeps == KEEP_ARGUMENTS;
	u64 blank = keeps_arguments && event->attr.type == PERF_TYPE_SOFTWARE ? REDACTED_WORD : 0;

	for (int i = 0; i < __builtin_popcountll(registers->mask); i++) {
		if (!(keeps_arguments && may_be_argument(pointers, values[i])) &&
		    !is_needed(pointers, values[i]))
			values[i] = blank;
	}
}

/* Where a stack ends early, the kernel leaves what the ring held before: other stacks. */
static void drop_unfilled(struct record *record, u8 *copy, u64 filled)
{
	unaligned_u64 *reserved = (unaligned_u64 *)copy - 1;
	u8 *rest = copy + *reserved, *kept_end = copy + filled;

	/* The size that was filled follows the copy, unless the copy is empty. */
	if (*reserved)
		*(unaligned_u64 *)rest = filled;
	if (*reserved && !filled)
		rest += sizeof(u64);
	memmove(kept_end, rest, (size_t)(record->bytes + record->size - rest));
	*reserved = filled;
	record->size -= (u16)(rest - kept_end);
	memcpy(record->bytes + offsetof(struct perf_event_header, size), &record->size,
	       sizeof(record->size));
}

static void redact_stack(const struct pointers *pointers, const struct sample *sample,
			 enum kept_values keeps, struct record *record)
{
	u8 *copy = (u8 *)sample->user_stack.at;
	size_t filled = cursor__left(&sample->user_stack) & -sizeof(u64);

	if (sample->user_registers.abi == PERF_SAMPLE_REGS_ABI_32)
		redact_narrow_words(pointers, (u32 *)copy, filled / sizeof(u32));
	else
		(keeps == KEEP_OPERANDS ? redact_operands : redact_words)(
			pointers, (unaligned_u64 *)copy, filled / sizeof(u64));
	drop_unfilled(record, copy, filled);
}

static void redact_own_sample(struct redactor *redactor, const struct event *event,
			      const struct sample *sample, struct record *record)
{
	const struct sample_registers *registers = &sample->user_registers;
	bool has_stack = event->attr.sample_type & PERF_SAMPLE_STACK_USER;
	struct pointers pointers = {
		.mapped =
			mapped_ranges__at(&redactor->mapped, sample->stamp.pid, sample->stamp.time),
		.stack_size = has_stack ? cursor__left(&sample->user_stack) : 0,
	};

	sample_registers__get(registers, registers__stack_pointer(), &pointers.stack_start);
	if (event->keeps == KEEP_OPERANDS) {
		pointers.largest_index = find_largest_index(pointers.mapped, sample);
		redact_operand_registers(&pointers, registers, false);
	} else {
		redact_registers(&pointers, registers, event);
	}
	if (event->keeps == KEEP_OPERANDS && event->attr.sample_type & PERF_SAMPLE_REGS_INTR)
		redact_operand_registers(&pointers, &sample->interrupt_registers,
					 sample->stamp.cpumode == PERF_RECORD_MISC_KERNEL);
	if (event->redact_payload)
		event->redact_payload((u8 *)sample->raw.at, cursor__left(&sample->raw));
	if (has_stack)
		redact_stack(&pointers, sample, event->keeps, record);
}

static void clear_registers(const struct sample_registers *registers)
{
	for (int i = 0; i < __builtin_popcountll(registers->mask); i++)
		((unaligned_u64 *)registers->values)[i] = 0;
}

static void redact_outsider(const struct event *event, const struct sample *sample,
			    struct record *record)
{
	unaligned_u64 *chain = (unaligned_u64 *)sample->callchain.words;
	bool is_users = false;

	for (size_t i = 0; i < sample->callchain.count; i++) {
		is_users |= chain[i] == PERF_CONTEXT_USER;
		chain[i] = is_users ? PERF_CONTEXT_USER : chain[i];
	}
	if (event->attr.sample_type & PERF_SAMPLE_REGS_USER)
		clear_registers(&sample->user_registers);
	if (event->attr.sample_type & PERF_SAMPLE_REGS_INTR)
		clear_registers(&sample->interrupt_registers);
	if (event->attr.sample_type & PERF_SAMPLE_STACK_USER)
		drop_unfilled(record, (u8 *)sample->user_stack.at, 0);
}

void redactor__redact(struct redactor *redactor, struct record *record)
{
	struct sample sample;

	if (!redactor->events || record->type != PERF_RECORD_SAMPLE ||
	    !sample__decode(&sample, redactor->evlist, record))
		return;

	const struct stamp *stamp = &sample.stamp;
	const struct event *event = &redactor->events->items[stamp->evsel->index];

	if (may_show_outsiders(redactor, event) &&
	    !recorded_threads__have(redactor->threads, stamp->pid, stamp->tid, stamp->time))
		redact_outsider(event, &sample, record);
	else if (is_redacted(event))
		redact_own_sample(redactor, event, &sample, record);
}
