// SPDX-License-Identifier: GPL-2.0-only
#include "stack/unwinder.h"

#include <assert.h>
#include <sys/mman.h>

#include "arch/architecture.h"
#include "base/map.h"
#include "code/epilogue.h"
#include "code/prologue.h"
#include "symbol/dwarf/cfi_frame.h"

enum {
	LARGEST_STACK = 8 << 20
};

DEFINE_MAP(rules_by_location, struct location, const struct cfi_rule *);
DEFINE_MAP(frame_sizes, struct location, u64); /* UINT64_MAX where it is not known */
DEFINE_MAP(frame_layouts, struct location, struct frame_layout);
DEFINE_MAP(binary_by_dso, u64, struct binary *);

struct unwinder {
	struct resolver *resolver;
	const struct architecture *narrow, *wide; /* of 32-bit and 64-bit programs; may be NULL */
	struct rules_by_location rules;
	enum stack_end end;

	/*
	 * For frames that the unwind tables don't settle. A dso's own binary is for one thread
	 * only.
	 */
	struct frame_sizes frame_sizes;
	struct frame_layouts layouts;
	struct binary_by_dso binaries;
};

struct unwinder *unwinder__new(struct resolver *resolver)
{
	struct unwinder *unwinder = xcalloc(1, sizeof(*unwinder));
	const char *name = machine__architecture(resolver->machine);

	unwinder->resolver = resolver;
	unwinder->narrow = architecture__named(name, false);
	unwinder->wide = architecture__named(name, true);
	return unwinder;
}

void unwinder__delete(struct unwinder *unwinder)
{
	if (!unwinder)
		return;
	rules_by_location__exit(&unwinder->rules);
	frame_sizes__exit(&unwinder->frame_sizes);
	frame_layouts__exit(&unwinder->layouts);
	map__for_each(entry, &unwinder->binaries) {
		binary__exit(entry->value);
		free(entry->value);
	}
	binary_by_dso__exit(&unwinder->binaries);
	free(unwinder);
}

enum stack_end unwinder__end(const struct unwinder *unwinder)
{
	return unwinder->end;
}

static const struct cfi_rule *rule_at(struct unwinder *unwinder, struct location location)
{
	bool is_new;
	const struct cfi_rule **rule =
		rules_by_location__claim(&unwinder->rules, location, &is_new);

	if (unlikely(is_new)) {
		struct dso *dso = machine__dso(unwinder->resolver->machine, (u32)location.dso_id);

		*rule = cfi__rule(dso__cfi(dso), location.offset);
	}
	return *rule;
}

/* A rule must have been looked for at @location. A binary that is missing knows nothing. */
/* Symbols take long to load, and are seldom needed, so a binary may be kept with and without. */
static struct binary *binary_at(struct unwinder *unwinder, struct location location,
				bool needs_symbols)
{
	struct dso *dso = machine__dso(unwinder->resolver->machine, (u32)location.dso_id);
	struct binary **binary =
		binary_by_dso__at(&unwinder->binaries, 2 * location.dso_id + needs_symbols);

	if (!*binary) {
		const char *path = cfi__path(dso__cfi(dso));

		*binary = xcalloc(1, sizeof(**binary));
		if (path)
			error__free((needs_symbols ? binary__load : binary__load_code)(
				*binary, "", path, &dso->identity.build_id));
	}
	return *binary;
}

static u64 frame_size_at(struct unwinder *unwinder, struct location location)
{
	bool is_new;
	u64 *size = frame_sizes__claim(&unwinder->frame_sizes, location, &is_new);

	if (!is_new)
		return *size;

	struct binary *binary = binary_at(unwinder, location, true);

	if (!prologue__frame_size(binary, segment_list__address(&binary->segments, location.offset),
				  size))
		*size = UINT64_MAX;
	return *size;
}

/* A stack that was read through /proc comes with no registers but sp and pc. */
static void supply_frame_pointer(struct unwinder *unwinder, const struct architecture *architecture,
				 const struct cfi_rule *rule, struct location location,
				 struct cfi_frame *frame)
{
	if (likely(frame->known >> architecture->frame_pointer & 1) ||
	    rule->cfa.source != CFI_FROM_REGISTER || rule->cfa.base != architecture->frame_pointer)
		return;

	u64 size = frame_size_at(unwinder, location);

	if (size != UINT64_MAX)
		cfi_frame__set(frame, architecture->frame_pointer,
			       frame->registers[architecture->stack_pointer] + size);
}

static bool recover(const struct cfi_frame *frame, const struct cfi_value *value, u64 *result)
{
	if (!cfi_frame__locate(frame, value, result))
		return false;
	if (!value->is_in_memory)
		return true;
	/* Tables go on naming a register's slot after an epilogue has popped it. */
	if (*result < frame->stack_address)
		return cfi_frame__get(frame, value->target, result);
	return cfi_frame__read(frame, *result, result);
}

static bool step_by_rule(struct cfi_frame *frame, const struct architecture *architecture,
			 const struct cfi_rule *rule)
{
	u64 values[CFI_REGISTERS], return_address, lost = 0;

	if (!cfi_frame__locate(frame, &rule->cfa, &frame->cfa) ||
	    !recover(frame, &rule->return_address, &return_address))
		return false;
	for (size_t i = 0; i < rule->saved_count; i++) {
		values[i] = 0;
		if (!recover(frame, &rule->saved[i], &values[i]))
			lost |= 1ULL << rule->saved[i].target;
	}
	cfi_frame__set(frame, architecture->stack_pointer, frame->cfa);
	for (size_t i = 0; i < rule->saved_count; i++)
		cfi_frame__set(frame, rule->saved[i].target, values[i]);
	frame->known &= ~lost;
	cfi_frame__set(frame, architecture->program_counter,
		       return_address & architecture->address_mask);
	return true;
}

static bool step_by_frame_pointer(struct cfi_frame *frame, const struct architecture *architecture)
{
	u64 word = architecture->word_size, record, previous, return_address;

	if (!cfi_frame__get(frame, architecture->frame_pointer, &record) || record % word ||
	    !cfi_frame__read(frame, record, &previous) ||
	    !cfi_frame__read(frame, record + word, &return_address))
		return false;
	cfi_frame__set(frame, architecture->frame_pointer, previous);
	cfi_frame__set(frame, architecture->stack_pointer, record + 2 * word);
	cfi_frame__set(frame, architecture->program_counter,
		       return_address & architecture->address_mask);
	return true;
}

struct unwinding {
	struct unwinder *unwinder;
	const struct task *task;
	const struct sample *sample;
	struct location *frames;
	size_t most;
};

static struct location locate(const struct unwinding *walk, u64 address)
{
	return resolver__locate(walk->unwinder->resolver, walk->task, PERF_RECORD_MISC_USER,
				address, walk->sample->stamp.time);
}

static bool is_code(const struct unwinding *walk, u64 address)
{
	const struct mapping *mapping = resolver__mapping(
		walk->unwinder->resolver, walk->task->space, address, walk->sample->stamp.time);

	return mapping && mapping->protection & PROT_EXEC;
}

static const struct frame_layout *layout_at(struct unwinder *unwinder, struct location location)
{
	bool is_new;
	struct frame_layout *layout = frame_layouts__claim(&unwinder->layouts, location, &is_new);

	if (is_new) {
		struct binary *binary = binary_at(unwinder, location, false);

		layout->caller_stack.is_known = epilogue__find_layout(
			binary, segment_list__address(&binary->segments, location.offset), layout);
	}
	return layout;
}

static bool read_slot(const struct cfi_frame *frame, struct frame_position position, u64 *word)
{
	u64 base;

	return cfi_frame__get(frame, position.base, &base) &&
	       cfi_frame__read(frame, base + position.offset, word);
}

/* The code may run on into another function after a call that never returns, so this checks. */
static bool step_by_epilogue(const struct unwinding *walk, struct cfi_frame *frame,
			     const struct architecture *architecture, struct location pc)
{
	const struct frame_layout *layout = layout_at(walk->unwinder, pc);
	u64 sp, fp, return_address;

	if (!layout->caller_stack.is_known ||
	    !cfi_frame__get(frame, layout->caller_stack.base, &sp) ||
	    !(layout->return_address.is_known
		      ? read_slot(frame, layout->return_address, &return_address)
		      : cfi_frame__get(frame, architecture->link_register, &return_address)))
		return false;
	return_address &= architecture->address_mask;
	if (!is_code(walk, return_address - 1))
		return false;
	if (layout->saved_frame_pointer.is_known &&
	    read_slot(frame, layout->saved_frame_pointer, &fp))
		cfi_frame__set(frame, architecture->frame_pointer, fp);
	cfi_frame__set(frame, architecture->stack_pointer, sp + layout->caller_stack.offset);
	cfi_frame__set(frame, architecture->program_counter, return_address);
	return true;
}

/*
 * A 64-bit recorder has no copy of the 32-bit vDSO, and so none of its unwind tables. But the frame
 * from which that makes system calls is fixed by the kernel's ABI, with the frame pointer on top.
 */
static bool step_out_of_vdso_entry(const struct unwinding *walk, struct cfi_frame *frame,
				   const struct architecture *architecture, struct location pc)
{
	const struct stamp *stamp = &walk->sample->stamp;
	u64 size = (u64)architecture->vdso_entry_words * architecture->word_size;
	u64 sp = frame->stack_address, fp, return_address;
	bool is_in_kernel =
		stamp->cpumode == PERF_RECORD_MISC_KERNEL || evsel__is_dummy(stamp->evsel);

	if (!size || !is_in_kernel || frame->registers[architecture->stack_pointer] != sp ||
	    machine__dso(walk->unwinder->resolver->machine, (u32)pc.dso_id)->identity.kind !=
		    DSO_VDSO ||
	    !cfi_frame__read(frame, sp, &fp) ||
	    !cfi_frame__read(frame, sp + size, &return_address) ||
	    !is_code(walk, return_address - 1))
		return false;
	cfi_frame__set(frame, architecture->frame_pointer, fp);
	cfi_frame__set(frame, architecture->stack_pointer, sp + size + architecture->word_size);
	cfi_frame__set(frame, architecture->program_counter, return_address);
	return true;
}

/*
 * Every step must climb the stack, which rules out loops. Only code that was interrupted may have
 * no frame yet, and a handler may run on another stack, which ends the walk.
 */
static bool has_advanced(const struct cfi_frame *frame, u64 from, u64 to, bool was_interrupted,
			 bool is_signal)
{
	return to > from || (is_signal ? to < frame->stack_address : to == from && was_interrupted);
}

/* Why no step could be made from a frame. By convention, the outermost has a frame pointer of 0. */
static enum stack_end end_of(const struct cfi_frame *frame, const struct architecture *architecture,
			     const struct cfi_rule *rule, bool is_innermost)
{
	u64 fp;

	if (rule)
		return rule->return_address.source == CFI_UNDEFINED ? STACK_AT_ROOT
								    : STACK_AT_END_OF_COPY;
	if (!cfi_frame__get(frame, architecture->frame_pointer, &fp))
		return STACK_WITHOUT_UNWIND_TABLE;
	if (!fp && !is_innermost)
		return STACK_AT_ROOT;
	return fp - frame->stack_address < LARGEST_STACK ? STACK_AT_END_OF_COPY
							 : STACK_WITHOUT_UNWIND_TABLE;
}

static size_t walk_stack(const struct unwinding *walk, const struct architecture *architecture,
			 struct cfi_frame *frame)
{
	const u64 *pc = &frame->registers[architecture->program_counter];
	const u64 *sp = &frame->registers[architecture->stack_pointer];
	struct location here = walk->frames[0] = locate(walk, *pc);
	enum stack_end *end = &walk->unwinder->end;
	bool was_interrupted = true;
	size_t count = 1;

	for (*end = STACK_AT_END_OF_COPY;
	     count < walk->most && *sp - frame->stack_address <= cursor__left(&frame->stack);) {
		const struct cfi_rule *rule = rule_at(walk->unwinder, here);
		u64 from = *sp;

		if (rule && rule->machine != architecture->machine)
			rule = NULL;
		if (rule)
			supply_frame_pointer(walk->unwinder, architecture, rule, here, frame);
		if (!(rule ? step_by_rule(frame, architecture, rule)
			   : step_out_of_vdso_entry(walk, frame, architecture, here) ||
				      step_by_epilogue(walk, frame, architecture,
						       walk->frames[count - 1]) ||
				      step_by_frame_pointer(frame, architecture))) {
			/* A fiber "returns" to a function's first byte, after no call. */
			bool starts_fiber = !rule && count > 1 &&
					    rule_at(walk->unwinder, walk->frames[count - 1]);

			*end = starts_fiber ? STACK_AT_ROOT
					    : end_of(frame, architecture, rule, count == 1);
			break;
		}

		/* A call may be its function's last instruction, so the byte before counts. */
		bool is_signal = rule && rule->is_signal;
		u64 address = is_signal ? *pc : *pc - 1;

		/* Goroutines and fibers start from a frame that has a rule, but no caller. */
		if (!has_advanced(frame, from, *sp, was_interrupted, is_signal) ||
		    !is_code(walk, address)) {
			*end = rule || !*pc ? STACK_AT_ROOT : STACK_WITHOUT_UNWIND_TABLE;
			break;
		}
		here = locate(walk, address);
		walk->frames[count++] = (struct location){ here.offset + 1, here.dso_id };
		was_interrupted = is_signal;
	}
	return count;
}

static bool load_frame(struct cfi_frame *frame, const struct architecture *architecture,
		       const struct sample *sample)
{
	u64 value;

	frame->known = frame->cfa = 0;
	frame->stack = sample->user_stack;
	frame->word_size = architecture->word_size;
	for (u8 number = 0; number <= architecture->program_counter; number++)
		if (sample_registers__get(&sample->user_registers,
					  architecture->perf_numbers[number], &value))
			cfi_frame__set(frame, number, value);
	return cfi_frame__get(frame, architecture->program_counter, &value) &&
	       cfi_frame__get(frame, architecture->stack_pointer, &frame->stack_address);
}

static const struct architecture *architecture_of(const struct unwinder *unwinder,
						  const struct sample *sample)
{
	return sample->user_registers.abi == PERF_SAMPLE_REGS_ABI_32 ? unwinder->narrow
								     : unwinder->wide;
}

size_t unwinder__user_stack(struct unwinder *unwinder, const struct task *task,
			    const struct sample *sample, struct location *frames, size_t most)
{
	const struct unwinding walk = { unwinder, task, sample, frames, most };
	const struct architecture *architecture = architecture_of(unwinder, sample);
	struct cfi_frame frame;

	unwinder->end = STACK_AT_ROOT;
	if (!most || !architecture || !load_frame(&frame, architecture, sample))
		return 0;
	return walk_stack(&walk, architecture, &frame);
}

bool unwinder__caller(struct unwinder *unwinder, const struct task *task,
		      const struct sample *sample, size_t depth, struct unwound_caller *caller)
{
	struct location frames[DEEPEST_CALLER + 1];
	const struct unwinding walk = { unwinder, task, sample, frames, depth + 1 };
	const struct architecture *architecture = architecture_of(unwinder, sample);
	struct cfi_frame frame;
	u64 mask = 0;

	assert(depth && depth <= DEEPEST_CALLER);
	if (!architecture || !load_frame(&frame, architecture, sample) ||
	    walk_stack(&walk, architecture, &frame) <= depth)
		return false;

	u64 kept = frame.known & ~(u64)architecture->call_clobbered;

	for (u8 number = 0; number < architecture->register_count; number++)
		mask |= (kept >> number & 1) << architecture->perf_numbers[number];
	for (u8 number = 0; number < architecture->register_count; number++) {
		u64 below = (1ULL << architecture->perf_numbers[number]) - 1;

		if (kept >> number & 1)
			caller->values[__builtin_popcountll(mask & below)] =
				frame.registers[number];
	}
	caller->return_address = frames[depth];
	caller->ip = frame.registers[architecture->program_counter];
	caller->registers =
		(struct sample_registers){ sample->user_registers.abi, mask, caller->values };
	return true;
}
