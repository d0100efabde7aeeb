// SPDX-License-Identifier: GPL-2.0-only
#include "session/unwinder.h"

#include <elf.h>
#include <sys/mman.h>

#include "base/map.h"
#include "symbol/cfi_frame.h"
#include "symbol/prologue.h"

enum {
	LARGEST_STACK = 8 << 20
};

struct architecture {
	u16 machine;
	u8 word_size;
	u8 pc, sp, fp;			/* by DWARF's numbers */
	u64 address_mask;		/* above it lies a return address's signature */
	u8 perf_numbers[CFI_REGISTERS]; /* by DWARF's numbers, of which `pc` is the last */
};

static const struct architecture x86_64 = {
	.machine = EM_X86_64,
	.word_size = 8,
	.pc = 16,
	.sp = 7,
	.fp = 6,
	.address_mask = UINT64_MAX,
	.perf_numbers = { 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8 },
};

static const struct architecture x86_32 = {
	.machine = EM_386,
	.word_size = 4,
	.pc = 8,
	.sp = 4,
	.fp = 5,
	.address_mask = UINT32_MAX,
	.perf_numbers = { 0, 2, 3, 1, 7, 6, 4, 5, 8 },
};

static const struct architecture arm64 = {
	.machine = EM_AARCH64,
	.word_size = 8,
	.pc = 32,
	.sp = 31,
	.fp = 29,
	.address_mask = (1ULL << 48) - 1,
	.perf_numbers = { 0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
			  17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32 },
};

static const struct family {
	const char *name; /* as uname gives it */
	const struct architecture *narrow, *wide;
} families[] = {
	{ "x86_64", &x86_32, &x86_64 }, { "i386", &x86_32, NULL },   { "i586", &x86_32, NULL },
	{ "i686", &x86_32, NULL },	{ "aarch64", NULL, &arm64 }, { "arm64", NULL, &arm64 },
};

DEFINE_MAP(rules_by_location, struct location, const struct cfi_rule *);
DEFINE_MAP(frame_sizes, struct location, u64); /* UINT64_MAX where it is not known */
DEFINE_MAP(binary_by_dso, u64, struct binary *);

struct unwinder {
	struct resolver *resolver;
	struct family family;
	struct rules_by_location rules;
	enum stack_end end;

	/* For samples that lack the frame pointer. A dso's own binary is for one thread only. */
	struct frame_sizes frame_sizes;
	struct binary_by_dso binaries;
};

struct unwinder *unwinder__new(struct resolver *resolver)
{
	struct unwinder *unwinder = xcalloc(1, sizeof(*unwinder));
	const char *name = machine__architecture(resolver->machine);

	unwinder->resolver = resolver;
	for (size_t i = 0; name && i < ARRAY_SIZE(families); i++)
		if (!strcmp(name, families[i].name))
			unwinder->family = families[i];
	return unwinder;
}

void unwinder__delete(struct unwinder *unwinder)
{
	if (!unwinder)
		return;
	rules_by_location__exit(&unwinder->rules);
	frame_sizes__exit(&unwinder->frame_sizes);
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

/* @location has a rule. */
static u64 frame_size_at(struct unwinder *unwinder, struct location location)
{
	bool is_new;
	u64 *size = frame_sizes__claim(&unwinder->frame_sizes, location, &is_new);

	if (!is_new)
		return *size;

	struct dso *dso = machine__dso(unwinder->resolver->machine, (u32)location.dso_id);
	struct binary **binary = binary_by_dso__at(&unwinder->binaries, location.dso_id);

	if (!*binary) {
		*binary = xmalloc(sizeof(**binary));
		error__free(binary__load(*binary, "", cfi__path(dso__cfi(dso)),
					 &dso->identity.build_id));
	}
	if (!prologue__frame_size(
		    *binary, segment_list__address(&(*binary)->segments, location.offset), size))
		*size = UINT64_MAX;
	return *size;
}

/* A stack that was read through /proc comes with no registers but sp and pc. */
static void supply_frame_pointer(struct unwinder *unwinder, const struct architecture *architecture,
				 const struct cfi_rule *rule, struct location location,
				 struct cfi_frame *frame)
{
	if (likely(frame->known >> architecture->fp & 1) || rule->cfa.source != CFI_FROM_REGISTER ||
	    rule->cfa.base != architecture->fp)
		return;

	u64 size = frame_size_at(unwinder, location);

	if (size != UINT64_MAX)
		cfi_frame__set(frame, architecture->fp, frame->registers[architecture->sp] + size);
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
	cfi_frame__set(frame, architecture->sp, frame->cfa);
	for (size_t i = 0; i < rule->saved_count; i++)
		cfi_frame__set(frame, rule->saved[i].target, values[i]);
	frame->known &= ~lost;
	cfi_frame__set(frame, architecture->pc, return_address & architecture->address_mask);
	return true;
}

static bool step_by_frame_pointer(struct cfi_frame *frame, const struct architecture *architecture)
{
	u64 word = architecture->word_size, record, previous, return_address;

	if (!cfi_frame__get(frame, architecture->fp, &record) || record % word ||
	    !cfi_frame__read(frame, record, &previous) ||
	    !cfi_frame__read(frame, record + word, &return_address))
		return false;
	cfi_frame__set(frame, architecture->fp, previous);
	cfi_frame__set(frame, architecture->sp, record + 2 * word);
	cfi_frame__set(frame, architecture->pc, return_address & architecture->address_mask);
	return true;
}

struct walk {
	struct unwinder *unwinder;
	const struct task *task;
	const struct sample *sample;
	struct location *frames;
	size_t most;
};

static struct location locate(const struct walk *walk, u64 address)
{
	return resolver__locate(walk->unwinder->resolver, walk->task, PERF_RECORD_MISC_USER,
				address, walk->sample->stamp.time);
}

static bool is_code(const struct walk *walk, u64 address)
{
	const struct mapping *mapping = resolver__mapping(
		walk->unwinder->resolver, walk->task->space, address, walk->sample->stamp.time);

	return mapping && mapping->protection & PROT_EXEC;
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
	if (!cfi_frame__get(frame, architecture->fp, &fp))
		return STACK_WITHOUT_UNWIND_TABLE;
	if (!fp && !is_innermost)
		return STACK_AT_ROOT;
	return fp - frame->stack_address < LARGEST_STACK ? STACK_AT_END_OF_COPY
							 : STACK_WITHOUT_UNWIND_TABLE;
}

static size_t walk_stack(const struct walk *walk, const struct architecture *architecture,
			 struct cfi_frame *frame)
{
	const u64 *pc = &frame->registers[architecture->pc];
	const u64 *sp = &frame->registers[architecture->sp];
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
			   : step_by_frame_pointer(frame, architecture))) {
			/* A fiber "returns" to the first byte of a function, which no call
			 * precedes. */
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
	frame->stack = evsel__samples(sample->stamp.evsel, PERF_SAMPLE_STACK_USER)
			       ? sample->user_stack
			       : (struct cursor){ 0 };
	frame->word_size = architecture->word_size;
	for (u8 number = 0; number <= architecture->pc; number++)
		if (sample_registers__get(&sample->user_registers,
					  architecture->perf_numbers[number], &value))
			cfi_frame__set(frame, number, value);
	return cfi_frame__get(frame, architecture->pc, &value) &&
	       cfi_frame__get(frame, architecture->sp, &frame->stack_address);
}

static size_t walk_chain(const struct walk *walk)
{
	const struct sample_words *chain = &walk->sample->callchain;
	bool is_user = false;
	size_t count = 0;

	for (size_t i = 0; i < chain->count && count < walk->most; i++) {
		u64 word = chain->words[i];

		if (word >= (u64)PERF_CONTEXT_MAX)
			is_user = word == (u64)PERF_CONTEXT_USER;
		else if (is_user && count && !is_code(walk, word))
			break;
		else if (is_user)
			walk->frames[count++] = locate(walk, word);
	}
	return count;
}

/* NULL if the sample has no registers, or those of a machine that we don't know. */
static const struct architecture *architecture_of(const struct unwinder *unwinder,
						  const struct sample *sample)
{
	if (!evsel__samples(sample->stamp.evsel, PERF_SAMPLE_REGS_USER))
		return NULL;
	return sample->user_registers.abi == PERF_SAMPLE_REGS_ABI_32 ? unwinder->family.narrow
								     : unwinder->family.wide;
}

size_t unwinder__user_stack(struct unwinder *unwinder, const struct task *task,
			    const struct sample *sample, struct location *frames, size_t most)
{
	const struct walk walk = { unwinder, task, sample, frames, most };
	const struct architecture *architecture = architecture_of(unwinder, sample);
	struct cfi_frame frame;

	unwinder->end = STACK_AT_ROOT;
	if (!most)
		return 0;

	bool has_registers = architecture && load_frame(&frame, architecture, sample);
	size_t count = has_registers && cursor__left(&frame.stack) ? 0 : walk_chain(&walk);

	if (count)
		return count;
	if (has_registers)
		return walk_stack(&walk, architecture, &frame);
	if (sample->stamp.cpumode != PERF_RECORD_MISC_USER || !sample->ip)
		return 0;
	frames[0] = locate(&walk, sample->ip);
	return 1;
}
