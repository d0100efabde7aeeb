// SPDX-License-Identifier: GPL-2.0-only
#include "names/namer.h"

#include <assert.h>

#include "base/str.h"
#include "names/data_cache.h"
#include "names/kernel_locks.h"
#include "symbol/dwarf/cfi.h"

void namer__init(struct namer *namer, const struct machine *machine)
{
	*namer = (struct namer){ .machine = machine, .data = data_cache__new(machine) };
	namer->expander = stack_expander__new(machine, &namer->files);
}

void namer__exit(struct namer *namer)
{
	if (!namer->machine)
		return;
	data_cache__delete(namer->data);
	kernel_lock_cache__delete(namer->kernel_locks);
	stack_expander__delete(namer->expander);
	file_names__exit(&namer->files);
	interner__exit(&namer->texts);
}

/* A stripped C library has no symbol for the code that a signal handler returns to. */
static bool is_signal_return(const struct dso *dso, const struct frame *frame)
{
	if (!frame->is_return_address || !str__starts_with(dso->name, "libc.so"))
		return false;

	const struct cfi_rule *rule = cfi__rule(dso__cfi(dso), frame->location.offset - 1);

	return rule && rule->is_signal;
}

struct code_name namer__frame(struct namer *namer, const struct frame *frame, unsigned int details)
{
	struct dso *dso = machine__dso(namer->machine, (u32)frame->location.dso_id);
	struct code_name name = {
		.dso = dso,
		.address = details ? dso__address(dso, frame->location.offset) : 0,
		.is_in_kernel = frame->is_in_kernel,
	};
	u64 instruction = frame->is_return_address && details ? dso__call_before(dso, name.address)
							      : name.address;

	if (details & CODE_FUNCTION)
		name.symbol = dso__function_at(dso, instruction);
	if (name.symbol)
		name.function = dso__symbol_name(dso, name.symbol);
	else if (details & CODE_FUNCTION && is_signal_return(dso, frame))
		name.function = "__restore_rt";
	if (details & CODE_LINE) {
		name.source = dso__line_at(dso, instruction);
		file_names__add(&namer->files, name.source.file);
	}
	return name;
}

struct code_name namer__code(struct namer *namer, struct location location, unsigned int details)
{
	enum dso_kind kind = machine__dso(namer->machine, (u32)location.dso_id)->identity.kind;
	bool is_in_kernel = kind == DSO_KERNEL || kind == DSO_MODULE || location.offset >> 63;

	return namer__frame(namer, &(struct frame){ location, .is_in_kernel = is_in_kernel },
			    details);
}

struct code_name namer__variable(struct namer *namer, struct location location)
{
	struct code_name name = namer__code(namer, location, 0);

	name.address = dso__address(name.dso, location.offset);
	name.symbol = dso__variable_at(name.dso, name.address);
	name.function = name.symbol ? dso__symbol_name(name.dso, name.symbol) : NULL;
	return name;
}

void namer__expand_code(struct namer *namer, struct location location, source_stack *frames)
{
	struct dso *dso = machine__dso(namer->machine, (u32)location.dso_id);

	stack_expander__add_instruction(namer->expander, dso, dso__address(dso, location.offset),
					frames);
}

void namer__expand_stack(struct namer *namer, const struct stack *stack, source_stack *frames)
{
	if (stack)
		stack_expander__add_stack(namer->expander, stack, 0, frames);
}

void namer__expand_user_stack(struct namer *namer, const struct stack *stack, source_stack *frames)
{
	if (stack)
		stack_expander__add_stack(namer->expander, stack, stack->kernel_depth, frames);
}

const char *namer__file(struct namer *namer, const char *path)
{
	return file_names__short(&namer->files, path);
}

const char *namer__line(struct namer *namer, struct source_line source)
{
	if (!source.file)
		return NULL;
	return interner__printf(&namer->texts, "%s:%u", namer__file(namer, source.file),
				source.line);
}

const char *namer__address(struct namer *namer, const struct dso *dso, u64 address)
{
	if (dso->identity.kind == DSO_FILE || dso->identity.kind == DSO_VDSO)
		return interner__printf(&namer->texts, "%s+%#" PRIx64, dso->name, address);
	return interner__printf(&namer->texts, "%#" PRIx64, address);
}

const char *namer__symbol_and_offset(struct namer *namer, const struct code_name *code)
{
	if (!code->symbol)
		return namer__address(namer, code->dso, code->address);
	return interner__printf(&namer->texts, "%s+%#" PRIx64, code->function,
				code->address - code->symbol->start);
}

const char *namer__function(struct namer *namer, const struct stack_frame *frame)
{
	if (frame->function)
		return interner__string(&namer->texts, frame->function);
	return namer__address(namer, frame->dso, frame->address + frame->is_call);
}

const char *namer__function_and_line(struct namer *namer, const struct stack_frame *frame)
{
	if (!frame->source.file)
		return namer__function(namer, frame);
	return interner__printf(&namer->texts, "%s (%s)", namer__function(namer, frame),
				namer__line(namer, frame->source));
}

const char *namer__upstream_symbol(struct namer *namer, const char *function, u64 address,
				   bool is_in_kernel)
{
	char mode = is_in_kernel ? 'k' : '.';

	if (function)
		return interner__printf(&namer->texts, "[%c] %s", mode, function);
	return interner__printf(&namer->texts, "[%c] %#018" PRIx64, mode, address);
}

const char *namer__upstream_line(struct namer *namer, struct source_line source,
				 const struct dso *dso, u64 address)
{
	return namer__line(namer, source)
		       ?: interner__printf(&namer->texts, "%s[%" PRIx64 "]", dso->name, address);
}
