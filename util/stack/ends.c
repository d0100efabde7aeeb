// SPDX-License-Identifier: GPL-2.0-only
#include "stack/ends.h"

static bool is_notable(u64 count, double percent)
{
	return percent >= (count >= 10 ? 1 : 10);
}

static const char *const explanations[STACK_END_COUNT] = {
	[STACK_AT_END_OF_COPY] =
		"where the recorded copy of the stack ends; record with '--call-graph dwarf,65528', "
		"or build with -fno-omit-frame-pointer and record with -g",
	[STACK_BEYOND_ANY_COPY] =
		"at a frame that the kernel can't copy, as it is too large or has untouched pages; "
		"build with -fno-omit-frame-pointer, and record with -g",
	[STACK_IN_GENERATED_CODE] =
		"in JIT code without frame pointers; have the runtime keep them, as with Java's "
		"-XX:+PreserveFramePointer, and record with -g",
	[STACK_WITHOUT_UNWIND_TABLE] =
		"in code that has neither unwind tables nor frame pointers, or whose binary is "
		"missing; have it keep frame pointers, or give --symfs the binary",
	[STACK_WITHOUT_FRAME_POINTER] =
		"in code without frame pointers; record with '--call-graph dwarf', or build with "
		"-fno-omit-frame-pointer",
	[STACK_AT_KERNEL_LIMIT] =
		"at the kernel's limit on frames; run 'sudo sysctl kernel.perf_event_max_stack=1024', "
		"record again, and report with --max-stack 1024",
	[STACK_AT_REPORT_LIMIT] = "at the report's limit on frames; give a larger --max-stack",
};

void stack_ends__add(struct stack_ends *sum, const struct stack_ends *part)
{
	for (size_t end = 0; end < STACK_END_COUNT; end++)
		sum->counts[end] += part->counts[end];
}

u64 stack_ends__total(const struct stack_ends *ends)
{
	u64 all = 0;

	for (size_t end = 0; end < STACK_END_COUNT; end++)
		all += ends->counts[end];
	return all;
}

void stack_ends__warn(const struct stack_ends *ends, struct notes *notes)
{
	u64 all = stack_ends__total(ends);

	for (size_t end = STACK_AT_ROOT + 1; end < STACK_END_COUNT; end++) {
		double percent = percent_of(ends->counts[end], all);

		if (ends->counts[end])
			notes__add(notes,
				   is_notable(ends->counts[end], percent) ? NOTE_WARNING
									  : NOTE_DETAIL,
				   "%" PRIu64 " of %" PRIu64 " stacks (%.1f%%) are cut short %s",
				   ends->counts[end], all, percent, explanations[end]);
	}
}
