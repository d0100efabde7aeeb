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

struct dso_position {
	struct dso *dso;
	u64 position;
};

/* What is known of an instruction at which samples fell. */
struct instruction_rules {
	struct access_rules rules;
	u64 address;
	enum recovery_outcome outcome;
	u32 function; /* its position among the functions, plus one */
};

struct slot_key {
	u64 address, size;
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
	struct rules_by_offset instructions;
	struct functions_by_address functions;
	struct slot_histories slots;
	struct arena formulas;
};

/* What the formulas of one sample are evaluated with. */
struct evaluation {
	struct slot_histories *slots;
	const struct sample_registers *registers;
	u64 bias;
	u32 task, function;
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
	map__for_each(entry, &recovery->functions)
		decoded_function__exit(&entry->value);
	rules_by_offset__exit(&recovery->instructions);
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

	struct error *error = dso__read_code(dso, bounds, &code);

	if (error)
		notes__warn(recovery->notes, "%s", error->message);
	else
		decoded_function__init(&recovery->functions.entries.items[at].value, &code);
	error__free(error);
	return at;
}

static enum recovery_outcome compile_rules(struct address_recovery *recovery, struct dso *dso,
					   u64 offset, struct instruction_rules *instruction)
{
	struct symbol bounds;
	struct code_path path;

	if ((dso->identity.kind != DSO_FILE && dso->identity.kind != DSO_VDSO) ||
	    str__starts_with(dso->identity.path, "/memfd:"))
		return RECOVERY_GENERATED_CODE;
	if (!dso__binary(dso)->segments.count) {
		if (dso__problem(dso))
			notes__warn(recovery->notes, "%s", dso__problem(dso));
		return RECOVERY_MISSING_BINARY;
	}
	instruction->address = dso__address(dso, offset);
	if (!binary__function_around(dso__binary(dso), instruction->address, &bounds) ||
	    bounds.end - bounds.start > LARGEST_FUNCTION)
		return RECOVERY_UNDECODED_CODE;

	u32 function = decode_once(recovery, dso, &bounds);

	instruction->function = function + 1;
	if (!code_path__find(&path, &recovery->functions.entries.items[function].value,
			     instruction->address))
		return RECOVERY_UNDECODED_CODE;

	/* The kernel returns with interrupts off, so a timer that was due there lands here. */
	if (path.follows_system_call)
		return RECOVERY_AFTER_SYSTEM_CALL;
	access_rules__init(&instruction->rules, &path, &recovery->formulas);
	return instruction->rules.has_blamed ? RECOVERY_NO_ADDRESS : RECOVERY_COMPLETE;
}

static const struct instruction_rules *rules_at(struct address_recovery *recovery, struct dso *dso,
						u64 offset)
{
	bool is_new;
	struct instruction_rules *instruction = rules_by_offset__claim(
		&recovery->instructions, (struct dso_position){ dso, offset }, &is_new);

	if (unlikely(is_new))
		instruction->outcome = compile_rules(recovery, dso, offset, instruction);
	return instruction;
}

static struct slot_key slot_key(const struct evaluation *evaluation,
				const struct formula_term *slot, u64 address)
{
	return (struct slot_key){ address, slot->size, evaluation->task,
				  slot->is_frame ? evaluation->function : 0 };
}

static bool known_content(const struct evaluation *evaluation, const struct formula_term *slot,
			  u64 address, u64 *content)
{
	const struct slot_history *history =
		slot_histories__find(evaluation->slots, slot_key(evaluation, slot, address));

	if (!history || history->observations < (u64)STABLE_OBSERVATIONS << history->doublings)
		return false;
	*content = history->content;
	return true;
}

static bool evaluate(const struct evaluation *evaluation, const struct formula *formula,
		     u64 *result);

static bool evaluate_variable(const struct evaluation *evaluation, const struct formula_term *term,
			      u64 *value)
{
	if (term->kind == VARIABLE_SAMPLED)
		return sample_registers__get(evaluation->registers, term->perf_number, value);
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

	if (!evaluate(evaluation, rule->slot.source, &address) ||
	    !evaluate(evaluation, rule->content, &content))
		return;

	struct slot_history *history =
		slot_histories__at(evaluation->slots, slot_key(evaluation, &rule->slot, address));

	if (history->observations && history->content != content) {
		history->observations = 0;
		history->doublings += history->doublings < MOST_DOUBLINGS;
	}
	history->content = content;
	history->observations++;
}

void address_recovery__run(struct address_recovery *recovery,
			   const struct sampled_instruction *sample,
			   struct recovered_accesses *accesses)
{
	accesses->count = 0;
	accesses->outcome = RECOVERY_UNDECODED_CODE;
	if (sample->registers->abi != PERF_SAMPLE_REGS_ABI_64)
		return;

	const struct instruction_rules *instruction =
		rules_at(recovery, sample->dso, sample->offset);
	const struct evaluation evaluation = { &recovery->slots, sample->registers,
					       sample->ip - instruction->address, sample->task,
					       instruction->function };
	u64 value;

	accesses->outcome = instruction->outcome;
	vector__for_each(check, &instruction->rules.checks)
		if (evaluate(&evaluation, *check, &value) && value)
			return;
	vector__for_each(rule, &instruction->rules.slots)
		observe_slot(&evaluation, rule);
	vector__for_each(rule, &instruction->rules.accesses) {
		if (!evaluate(&evaluation, rule->address, &value))
			continue;

		struct access *access = &accesses->items[accesses->count++];

		*access = rule->access;
		access->address = value;
		access->code_offset += sample->offset;
		if (access->is_blamed)
			accesses->outcome = RECOVERY_COMPLETE;
	}
}
