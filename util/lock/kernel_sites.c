// SPDX-License-Identifier: GPL-2.0-only
/* Names the kernel's locks, and the code that used them, from its symbols. */
#include "base/str.h"
#include "lock/sites.h"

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
	"queued_spin_",
	"pv_queued_spin_",
	"__raw_callee_save_",
	"raw_spin_rq_",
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
	"trace_contended_",
	"lock_release",
	"up_read",
	"up_write",
	"__up_read",
	"__up_write",
	"downgrade_write",
	"percpu_up_",
	"mmap_read_unlock",
	"mmap_write_unlock",
	"mmap_write_downgrade",
};

static void look_at_kernel(struct sites *sites)
{
	struct dso *kernel = machine__kernel(sites->machine);

	sites->knows_kernel = true;
	if (dso__problem(kernel))
		notes__warn(sites->notes, "kernel locks and their callers have no names: %s",
			    dso__problem(kernel));
	for (size_t i = 0; i < ARRAY_SIZE(locking_sections); i++) {
		struct text_range range;

		if (dso__address_of(kernel, locking_sections[i][0], &range.start) &&
		    dso__address_of(kernel, locking_sections[i][1], &range.end))
			sites->locking_text[i] = range;
	}
}

static const struct mapping *mapping_at(struct sites *sites, u64 address)
{
	if (!sites->knows_kernel)
		look_at_kernel(sites);
	return address_space__search(machine__kernel_space(sites->machine), address, UINT64_MAX)
		.mapping;
}

const char *sites__kernel_variable(struct sites *sites, u64 address)
{
	const struct mapping *mapping = mapping_at(sites, address);
	struct dso *dso = mapping ? mapping->dso : machine__kernel(sites->machine);
	const struct symbol *variable = dso__variable_at(dso, dso__address(dso, address));

	return variable ? interner__string(&sites->texts, variable->raw_name) : NULL;
}

static bool is_locking_code(const struct sites *sites, const struct symbol *function)
{
	for (size_t i = 0; i < ARRAY_SIZE(sites->locking_text); i++) {
		if (sites->locking_text[i].start <= function->start &&
		    function->start < sites->locking_text[i].end)
			return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(locking_prefixes); i++) {
		if (str__starts_with(function->raw_name, locking_prefixes[i]))
			return true;
	}
	return false;
}

void site__read_kernel_stack(struct site *site, struct sites *sites, const struct interned *stack)
{
	const unaligned_u64 *frames = (const unaligned_u64 *)stack->bytes;
	bool has_symbols = false; /* without any, nothing tells the locking code apart */

	for (size_t i = 0; i < stack->size / sizeof(*frames); i++) {
		const struct mapping *mapping = mapping_at(sites, frames[i]);
		struct dso *dso = mapping ? mapping->dso : machine__kernel(sites->machine);
		u64 address = dso__address(dso, frames[i]);
		const struct symbol *function = dso__function_at(dso, address);
		const char *label =
			function ? interner__printf(&sites->texts, "%s+%#" PRIx64,
						    function->raw_name, address - function->start)
				 : interner__printf(&sites->texts, "%#" PRIx64, frames[i]);
		const char *name =
			function ? interner__string(&sites->texts, function->raw_name) : label;

		vector__push(&site->stack, label);
		if (site->label)
			vector__push(&site->callers, name);
		has_symbols |= function != NULL;
		if (site->label || i < sites->skipped_frames ||
		    (function ? is_locking_code(sites, function) : !has_symbols))
			continue;
		site->label = label;
		site->function = name;
		site->source = dso__line_at(dso, address - 1);
		machine__add_path(sites->machine, site->source.file);
		site->dso = dso;
		site->address = address - 1;
	}
}
