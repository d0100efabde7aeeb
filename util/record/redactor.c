// SPDX-License-Identifier: GPL-2.0-only
#include "record/redactor.h"

#include "record/registers.h"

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

static void redact_stack(const struct pointers *pointers, const struct sample *sample)
{
	u8 *copy = (u8 *)sample->user_stack.at;
	size_t filled = cursor__left(&sample->user_stack) & -sizeof(u64);
	u64 reserved = ((const unaligned_u64 *)copy)[-1]; /* it stands before the copy */

	if (sample->user_registers.abi == PERF_SAMPLE_REGS_ABI_32)
		redact_narrow_words(pointers, (u32 *)copy, filled / sizeof(u32));
	else
		redact_words(pointers, (unaligned_u64 *)copy, filled / sizeof(u64));

	/* Where a stack ends early, the kernel leaves what the ring held before: other stacks. */
	memset(copy + filled, 0, reserved - filled);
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
	redact_words(&pointers, (unaligned_u64 *)registers->values,
		     (size_t)__builtin_popcountll(registers->mask));
	redact_stack(&pointers, &sample);
	if (event->redact_payload)
		event->redact_payload((u8 *)sample.raw.at, cursor__left(&sample.raw));
}
