// SPDX-License-Identifier: GPL-2.0-only
#include "lock/kernel_names.h"

/* The linker gathers sleeping locks and spinlocks between these marks. */
static const char *const locking_sections[][2] = {
	{ "__sched_text_start", "__sched_text_end" },
	{ "__lock_text_start", "__lock_text_end" },
};

/* The functions outside those sections that stand between a lock's caller and the tracepoint. */
static const char *const locking_prefixes[] = {
	"perf_trace_",
	"trace_contention_",
	"trace_lock_",
	"__traceiter_",
	"lock_contended",
	"do_raw_spin_",
	"do_raw_read_",
	"do_raw_write_",
	"queued_spin_lock_slowpath",
	"native_queued_spin_lock_slowpath",
	"__pv_queued_spin_lock_slowpath",
	"queued_read_lock_slowpath",
	"queued_write_lock_slowpath",
	"rwsem_down_",
	"__down_read",
	"__down_write",
	"down_read",
	"down_write",
	"percpu_rwsem_wait",
	"mmap_read_lock",
	"mmap_write_lock",
};

void kernel_names__exit(struct kernel_names *names)
{
	caller_by_stack__exit(&names->callers);
}

static void look_at_kernel(struct kernel_names *names)
{
	struct dso *kernel = machine__kernel(names->machine);

	if (names->has_looked)
		return;
	names->has_looked = true;

	if (dso__problem(kernel))
		notes__warn(names->notes, "kernel locks and their callers have no names: %s",
			    dso__problem(kernel));
	for (size_t i = 0; i < ARRAY_SIZE(locking_sections); i++) {
		struct text_range range;

		if (dso__address_of(kernel, locking_sections[i][0], &range.start) &&
		    dso__address_of(kernel, locking_sections[i][1], &range.end))
			names->locking_text[i] = range;
	}
}

static struct dso *dso_at(struct kernel_names *names, u64 address)
{
	const struct mapping *mapping =
		address_space__search(machine__kernel_space(names->machine), address, UINT64_MAX)
			.mapping;

	look_at_kernel(names);
	return mapping ? mapping->dso : machine__kernel(names->machine);
}

const char *kernel_names__lock(struct kernel_names *names, u64 address)
{
	struct dso *dso = dso_at(names, address);
	const struct symbol *variable = dso__variable_at(dso, dso__address(dso, address));

	return variable ? variable->raw_name : NULL;
}

static bool is_locking_code(const struct kernel_names *names, const struct symbol *function)
{
	for (size_t i = 0; i < ARRAY_SIZE(names->locking_text); i++) {
		if (names->locking_text[i].start <= function->start &&
		    function->start < names->locking_text[i].end)
			return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(locking_prefixes); i++) {
		if (!strncmp(function->raw_name, locking_prefixes[i], strlen(locking_prefixes[i])))
			return true;
	}
	return false;
}

static struct kernel_frame find_caller(struct kernel_names *names, const struct interned *stack)
{
	const unaligned_u64 *frames = (const unaligned_u64 *)stack->bytes;

	for (size_t i = 0; i < stack->size / sizeof(*frames); i++) {
		struct dso *dso = dso_at(names, frames[i]);
		u64 address = dso__address(dso, frames[i]);
		const struct symbol *function = dso__function_at(dso, address);

		/* Without symbols even for the leaf, nothing tells the locking code apart. */
		if (!function)
			return (struct kernel_frame){ NULL, i ? frames[i] : 0 };
		if (!is_locking_code(names, function))
			return (struct kernel_frame){ function->raw_name,
						      address - function->start };
	}
	return (struct kernel_frame){ 0 };
}

struct kernel_frame kernel_names__caller(struct kernel_names *names, const struct interned *stack)
{
	if (!stack)
		return (struct kernel_frame){ 0 };

	const struct kernel_frame *known = caller_by_stack__find(&names->callers, stack->id);

	if (known)
		return *known;
	return *caller_by_stack__at(&names->callers, stack->id) = find_caller(names, stack);
}
