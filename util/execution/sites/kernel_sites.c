// SPDX-License-Identifier: GPL-2.0-only
/* Reads the kernel's part of a stack: which of its functions wanted the lock. */
#include "execution/sites/sites.h"
#include "names/kernel_locks.h"

static void look_at_kernel(struct sites *sites)
{
	struct dso *kernel = machine__kernel(sites->namer->machine);

	if (!sites->knows_kernel && dso__problem(kernel))
		notes__warn(sites->notes, "kernel locks and their callers have no names: %s",
			    dso__problem(kernel));
	sites->knows_kernel = true;
}

const char *sites__kernel_lock(struct sites *sites, u64 address, enum lock_type type,
			       const struct stack *stack)
{
	look_at_kernel(sites);
	return namer__kernel_lock(sites->namer, address, lock_type__family(type), stack);
}

void site__read_kernel_stack(struct lock_site *site, struct sites *sites, const struct stack *stack)
{
	struct namer *namer = sites->namer;
	size_t caller = namer__kernel_lock_caller(namer, stack, sites->skipped_frames);

	look_at_kernel(sites);
	for (size_t i = 0; i < stack->kernel_depth; i++) {
		struct location location = stack->frames[i]->location;
		struct code_name code = namer__code(namer, location, CODE_FUNCTION);
		const char *label = namer__symbol_and_offset(namer, &code);
		const char *name =
			code.symbol ? interner__string(&namer->texts, code.function) : label;

		vector__push(&site->stack, label);
		if (i >= caller)
			vector__push(&site->callers, (struct stack_entry){ name, FRAME_KERNEL });
		if (i != caller)
			continue;
		site->label = label;
		site->function = site->kernel_function = name;
		location.offset--;
		site->source = namer__code(namer, location, CODE_LINE).source;
		site->dso = code.dso;
		site->address = code.address - 1;
	}
}
