// SPDX-License-Identifier: GPL-2.0-only
#include "code/address_recovery.h"

#include <linux/perf_event.h>

#include "base/map.h"
#include "base/str.h"
#include "code/access_rules.h"

enum {
	LARGEST_FUNCTION = 1 << 20,
	STABLE_OBSERVATIONS = 2, /* of one content in a row; twice as many after each change */
	MOST_DOUBLINGS = 6,
};

/* The kernel's code lies in the last 2 GB, where an instruction can hold a whole address. */
#define LOWEST_KERNEL_ADDRESS 0xffffffff80000000
#define HIGHEST_KERNEL_ADDRESS 0xffffffffff000000

struct dso_position {
	struct dso *dso;
	u64 position;
};

/* What is known of an instruction at which samples fell. */
struct instruction_rules {
	struct access_rules rules;
	u64 address, path_shift;
	enum recovery_outcome outcome;
	u32 function; /* its position among the functions, plus one */
};

struct slot_key {
	u64 address, size; /* with a size of 0, the history is of the addresses of a store there */
	u32 task;
	u32 function; /* 0 for a static, which all functions share */
};

struct slot_history {
	u64 content, observations;
	u8 doublings;
};

DEFINE_MAP(rules_by_offset, struct dso_position, struct instruction_rules);
DEFINE_MAP(functions_by_address, struct dso_position, struct decoded_function);
DEFINE_MAP(slot_histories, struct slot_key, struct slot_history);

struct address_recovery {
	struct notes *notes;
	struct rules_by_offset instructions, calls;
	struct functions_by_address functions;
	struct slot_histories slots;
	struct arena formulas;
};

/* What the formulas of one sample are evaluated with. */
struct evaluation {
	struct slot_histories *slots;
	const struct sampled_instruction *sample;
	u64 bias;
	u32 function;
};

struct address_recovery *address_recovery__new(struct notes *notes)
{
	struct address_recovery *recovery = xcalloc(1, sizeof(*recovery));

	recovery->notes = notes;
	return recovery;
}

void address_recovery__delete(struct address_recovery *recovery)
{
	if (!recovery)
		return;
	map__for_each(entry, &recovery->instructions)
		access_rules__exit(&entry->value.rules);
	map__for_each(entry, &recovery->calls)
		access_rules__exit(&entry->value.rules);
	map__for_each(entry, &recovery->functions)
		decoded_function__exit(&entry->value);
	rules_by_offset__exit(&recovery->instructions);
	rules_by_offset__exit(&recovery->calls);
	functions_by_address__exit(&recovery->functions);
	slot_histories__exit(&recovery->slots);
	arena__exit(&recovery->formulas);
	free(recovery);
}

/* Returns the function's position among those that have been decoded. */
static u32 decode_once(struct address_recovery *recovery, struct dso *dso,
		       const struct symbol *bounds)
{
	size_t known = map__count(&recovery->functions);
	u32 at = functions_by_address__index(&recovery->functions,
					     (struct dso_position){ dso, bounds->start });
	AUTO_MACHINE_CODE code = { 0 };

	if (at < known)
		return at;

	struct decoded_function *function = &recovery->functions.entries.items[at].value;
	struct error *error = dso__read_code(dso, bounds, &code);

	if (error)
		notes__warn(recovery->notes, "%s", error->message);
	else
		decoded_function__init(function, &code);
	error__free(error);

	/* The kernel changes such addresses when it moves itself at boot. */
	vector__for_each(effect, &function->effects)
		effect->is_link_address |= dso->identity.kind == DSO_KERNEL &&
					   effect->displacement > LOWEST_KERNEL_ADDRESS &&
					   effect->displacement < HIGHEST_KERNEL_ADDRESS;
	return at;
}

/* Returns why the code of @dso can't be read, or RECOVERY_COMPLETE if it can. */
static enum recovery_outcome check_code(struct address_recovery *recovery, struct dso *dso)
{
	if (dso->identity.kind == DSO_KERNEL || dso->identity.kind == DSO_MODULE)
		return dso->identity.kind == DSO_KERNEL && dso__binary(dso)->segments.count
			       ? RECOVERY_COMPLETE
			       : RECOVERY_IN_KERNEL;
	if ((dso->identity.kind != DSO_FILE && dso->identity.kind != DSO_VDSO) ||
	    str__starts_with(dso->identity.path, "/memfd:"))
		return RECOVERY_GENERATED_CODE;
	if (dso__binary(dso)->segments.count)
		return RECOVERY_COMPLETE;
	if (dso__problem(dso))
		notes__warn(recovery->notes, "%s", dso__problem(dso));
	return RECOVERY_MISSING_BINARY;
}

static enum recovery_outcome compile_rules(struct address_recovery *recovery,
					   const struct sampled_instruction *sample,
					   struct instruction_rules *instruction)
{
	struct dso *dso = sample->dso;
	enum recovery_outcome problem = check_code(recovery, dso);
	struct symbol bounds;
	struct code_path path;

	if (problem != RECOVERY_COMPLETE)
		return problem;
	instruction->address = dso__address(dso, sample->offset);
	if (!binary__function_around(dso__binary(dso), instruction->address - sample->is_caller,
				     &bounds) ||
	    bounds.end - bounds.start > LARGEST_FUNCTION)
		return RECOVERY_UNDECODED_CODE;

	u32 function = decode_once(recovery, dso, &bounds);

	instruction->function = function + 1;
	if (!(sample->is_caller ? code_path__find_to_call : code_path__find)(
		    &path, &recovery->functions.entries.items[function].value,
		    instruction->address))
		return RECOVERY_UNDECODED_CODE;

	/* A path counts its offsets from the call, and the sample from the return address. */
	instruction->path_shift = path.effects[path.done]->address - instruction->address;

	/* The kernel returns with interrupts off, so a timer that was due there lands here. */
	if (path.follows_system_call)
		return RECOVERY_IN_KERNEL;
	access_rules__init(&instruction->rules, &path, &recovery->formulas);
	return instruction->rules.has_blamed ? RECOVERY_NO_ADDRESS : RECOVERY_COMPLETE;
}

static const struct instruction_rules *rules_at(struct address_recovery *recovery,
						const struct sampled_instruction *sample)
{
	bool is_new;
	struct instruction_rules *instruction = rules_by_offset__claim(
		sample->is_caller ? &recovery->calls : &recovery->instructions,
		(struct dso_position){ sample->dso, sample->offset }, &is_new);

	if (unlikely(is_new))
		instruction->outcome = compile_rules(recovery, sample, instruction);
	return instruction;
}

static struct slot_key slot_key(const struct evaluation *evaluation,
				const struct formula_term *slot, u64 address)
{
	return (struct slot_key){ address, slot->size, evaluation->sample->task,
				  slot->is_frame ? evaluation->function : 0 };
}

static bool recall(const struct evaluation *evaluation, struct slot_key key, u64 *content)
{
	const struct slot_history *history = slot_histories__find(evaluation->slots, key);

	if (!history || history->observations < (u64)STABLE_OBSERVATIONS << history->doublings)
		return false;
	*content = history->content;
	return true;
}

static void remember(const struct evaluation *evaluation, struct slot_key key, u64 content)
{
	struct slot_history *history = slot_histories__at(evaluation->slots, key);

	if (history->observations && history->content != content) {
		history->observations = 0;
		history->doublings += history->doublings < MOST_DOUBLINGS;
	}
	history->content = content;
	history->observations++;
}

static bool read_copy(const struct sampled_instruction *sample, u64 address, u8 size, u64 *content)
{
	struct cursor stack = sample->stack;

	cursor__bytes(&stack, address - sample->stack_address);
	*content = size == sizeof(u32) ? cursor__u32(&stack) : cursor__u64(&stack);
	return !stack.overrun && (u32)*content != (u32)REDACTED_WORD;
}

static bool known_content(const struct evaluation *evaluation, const struct formula_term *slot,
			  u64 address, u64 *content)
{
	return (slot->is_frame && !slot->is_overwritten &&
		read_copy(evaluation->sample, address, slot->size, content)) ||
	       recall(evaluation, slot_key(evaluation, slot, address), content);
}

static bool read_register(const struct evaluation *evaluation, unsigned int perf_number, u64 *value)
{
	return sample_registers__get(evaluation->sample->registers, perf_number, value) &&
	       *value != REDACTED_WORD;
}

static bool evaluate(const struct evaluation *evaluation, const struct formula *formula,
		     u64 *result);

static bool evaluate_variable(const struct evaluation *evaluation, const struct formula_term *term,
			      u64 *value)
{
	if (term->kind == VARIABLE_SAMPLED)
		return read_register(evaluation, term->perf_number, value);
	if (term->kind == VARIABLE_BIAS) {
		*value = evaluation->bias;
		return true;
	}
	if (!evaluate(evaluation, term->source, value))
		return false;
	if (term->kind == VARIABLE_SLOT)
		return known_content(evaluation, term, *value, value);
	*value = term->kind == VARIABLE_SIGN_EXTENDED ? (u64)(s32)*value : (u32)*value;
	return true;
}

static bool evaluate(const struct evaluation *evaluation, const struct formula *formula,
		     u64 *result)
{
	u64 sum = formula->constant, value;

	for (size_t i = 0; i < formula->count; i++) {
		if (!evaluate_variable(evaluation, &formula->terms[i], &value))
			return false;
		sum += value * formula->terms[i].factor;
	}
	*result = sum;
	return true;
}

static void observe_slot(const struct evaluation *evaluation, const struct slot_rule *rule)
{
	u64 address, content;

	if (evaluate(evaluation, rule->slot.source, &address) &&
	    evaluate(evaluation, rule->content, &content))
		remember(evaluation, slot_key(evaluation, &rule->slot, address), content);
}

/*
 * By the time that a barrier waits for a store, the store's registers may be gone. It then has the
 * address that the thread's other samples keep showing for it.
 */
static bool find_address(const struct evaluation *evaluation, const struct access_rule *rule,
			 struct access *access)
{
	const struct slot_key key = { access->code_offset, 0, evaluation->sample->task,
				      evaluation->function };

	if (!rule->address || !evaluate(evaluation, rule->address, &access->address))
		return access->is_pending && recall(evaluation, key, &access->address);
	if (access->writes && !access->is_atomic && !access->is_pending)
		remember(evaluation, key, access->address);
	return true;
}

/* A barrier changes the flags, so they may show that the branch around it can't have been taken. */
static bool may_have_taken(const struct address_recovery *recovery,
			   const struct evaluation *evaluation, const struct effect *bypass)
{
	const struct architecture *architecture =
		recovery->functions.entries.items[evaluation->function - 1].value.architecture;
	u64 flags;

	return !bypass->condition || !read_register(evaluation, architecture->perf_flags, &flags) ||
	       architecture->is_taken(bypass->condition, flags);
}

void address_recovery__run(struct address_recovery *recovery,
			   const struct sampled_instruction *sample,
			   struct recovered_accesses *accesses)
{
	accesses->count = 0;
	accesses->waits_for_caller = false;
	accesses->outcome = RECOVERY_UNDECODED_CODE;
	if (sample->registers->abi != PERF_SAMPLE_REGS_ABI_64)
		return;

	const struct instruction_rules *instruction = rules_at(recovery, sample);
	const struct evaluation evaluation = { &recovery->slots, sample,
					       sample->ip - instruction->address,
					       instruction->function };
	u64 value;

	accesses->outcome = instruction->outcome;
	if (instruction->rules.bypass &&
	    may_have_taken(recovery, &evaluation, instruction->rules.bypass))
		return;
	vector__for_each(check, &instruction->rules.checks)
		if (evaluate(&evaluation, *check, &value) && value)
			return;
	vector__for_each(rule, &instruction->rules.slots)
		observe_slot(&evaluation, rule);
	accesses->waits_for_caller = instruction->rules.waits_for_caller;
	vector__for_each(rule, &instruction->rules.accesses) {
		struct access *access = &accesses->items[accesses->count];

		*access = rule->access;
		access->code_offset += sample->offset + instruction->path_shift;
		if (!find_address(&evaluation, rule, access))
			continue;
		accesses->count++;
		if (access->is_blamed)
			accesses->outcome = RECOVERY_COMPLETE;
	}
}
