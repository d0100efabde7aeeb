// SPDX-License-Identifier: GPL-2.0-only
/* Names the kernel's locks, and the code that used them, from its symbols. */
#include "base/str.h"
#include "lock/sites.h"
#include "names/data.h"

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
		notes__warn(sites->notes, "kernel locks and tnext_owner callers have no names: %s",
			    dso__problem(kernel));
	for (size_t i = 0; i < ARRAY_SIZE(locking_sections); i++) {
		struct text_range range;

		if (dso__address_of(kernel, locking_sections[i][0], &range.start) &&
		    dso__address_of(kernel, locking_sections[i][1], &range.end))
			sites->locking_text[i] = range;
	}
}

const char *sites__kernel_variable(struct sites *sites, u64 address)
{
	if (!sites->knows_kernel)
		look_at_kernel(sites);
	return namer__kernel_variable(sites->namer, address);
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

void site__read_kernel_stack(struct lock_site *site, struct sites *sites, const struct stack *stack)
{
	struct namer *namer = sites->namer;
	bool has_symbols = false; /* without any, nothing tells the locking code apart */

	if (!sites->knows_kernel)
		look_at_kernel(sites);
	for (size_t i = 0; i < stack->depth; i++) {
		struct location location = stack->frames[i]->location;
		struct code_name code = namer__code(namer, location, CODE_FUNCTION);
		const struct symbol *function = code.symbol;
		const char *label = namer__symbol_and_offset(namer, &code);
		const char *name =
			function ? interner__string(&namer->texts, code.function) : label;

		vector__push(&site->stack, label);
		if (site->label)
			vector__push(&site->callers, name);
		has_symbols |= function != NULL;
		if (site->label || i < sites->skipped_frames ||
		    (function ? is_locking_code(sites, function) : !has_symbols))
			continue;
		site->label = label;
		site->function = name;
		location.offset--;
		site->source = namer__code(namer, location, CODE_LINE).source;
		site->dso = code.dso;
		site->address = code.address - 1;
	}
}
