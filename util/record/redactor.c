// SPDX-License-Identifier: GPL-2.0-only
#include "record/redactor.h"

#include "data/c2c_events.h"
#include "record/registers.h"

#define SMALL_NUMBER 0x1000
#define LOWEST_ADDRESS 0x400000
#define HIGHEST_ADDRESS (1ULL << 48)

/* The values that are worth keeping in one sample. */
struct pointers {
	const code_range_list *code;
	u64 stack_start, stack_size;
};

void redactor__init(struct redactor *redactor, const event_list *events,
		    const struct evlist *evlist)
{
	redactor->evlist = evlist;
	vector__for_each(event, events) {
		if (event->stacks.method == STACKS_REDACTED_SNAPSHOT)
			redactor->events = events;
	}
}

void redactor__exit(struct redactor *redactor)
{
	code_ranges__exit(&redactor->code);
}

void redactor__note(struct redactor *redactor, const struct record *record, u64 time)
{
	if (redactor->events)
		code_ranges__note(&redactor->code, record, time);
}

static inline bool is_needed(const struct pointers *pointers, u64 word)
{
	const code_range_list *code = pointers->code;
	u64 address = word & architecture__host()->address_mask;

	if (word - pointers->stack_start <= pointers->stack_size)
		return true;

	/* A call may be the last instruction of a mapping, so the byte before counts too. */
	return code->count && address >= code->items[0].start &&
	       address <= vector__last(code)->end &&
	       (code_range_list__has(code, address) || code_range_list__has(code, address - 1));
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

static bool may_be_address_or_size(u64 value)
{
	return value < SMALL_NUMBER || (value >= LOWEST_ADDRESS && value < HIGHEST_ADDRESS);
}

/* The end of a string has zeros after it, and so is no larger than an address. */
static bool may_be_text(u64 value)
{
	bool is_text = value >= SMALL_NUMBER;

	for (; value; value >>= 8)
		is_text &= (u8)value >= ' ' && (u8)value <= '~';
	return is_text;
}

static void redact_operands(const struct pointers *pointers, unaligned_u64 *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if ((!may_be_address_or_size(words[i]) || may_be_text(words[i])) &&
		    !is_needed(pointers, words[i]))
			words[i] = REDACTED_WORD;
	}
}

static void redact_registers(const struct pointers *pointers,
			     const struct sample_registers *registers, bool keeps_addresses)
{
	unaligned_u64 *values = (unaligned_u64 *)registers->values;

	for (int i = 0; i < __builtin_popcountll(registers->mask); i++) {
		if (!(keeps_addresses && may_be_address_or_size(values[i])))
			redact_words(pointers, &values[i], 1);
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

void redactor__redact(struct redactor *redactor, struct record *record)
{
	struct sample sample;

	if (!redactor->events || record->type != PERF_RECORD_SAMPLE ||
	    !sample__decode(&sample, redactor->evlist, record))
		return;

	const struct event *event = &redactor->events->items[sample.stamp.evsel->index];
	const struct sample_registers *registers = &sample.user_registers;

	if (event->stacks.method != STACKS_REDACTED_SNAPSHOT)
		return;

	struct pointers pointers = {
		.code = code_ranges__at(&redactor->code, sample.stamp.pid, sample.stamp.time),
		.stack_size = cursor__left(&sample.user_stack),
	};

	sample_registers__get(registers, registers__stack_pointer(), &pointers.stack_start);
	if (event->keeps != KEEP_OPERANDS)
		redact_registers(&pointers, registers, event->keeps == KEEP_ARGUMENTS);
	redact_stack(&pointers, &sample, event->keeps, record);
	if (event->redact_payload)
		event->redact_payload((u8 *)sample.raw.at, cursor__left(&sample.raw));
}
