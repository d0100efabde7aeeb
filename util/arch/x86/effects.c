// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/effects.h"

#include "arch/x86/decoder.h"

/* Carries an operand from memory to arithmetic. No variable is kept in this register of DWARF's. */
enum {
	SCRATCH = R15 + 1
};

/* Only a register of 32 or 64 bits is followed: to write a smaller one keeps the rest. */
static u8 operand_register(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->size >= 32
		       ? x86__register_number(operand->reg.value)
		       : REGISTER_OTHER;
}

/* A segment, a narrow address or the number of a bit can lead somewhere else. */
static bool is_plain_sum(const struct x86_instruction *decoded, const ZydisDecodedOperand *operand)
{
	switch (decoded->info.mnemonic) {
	case ZYDIS_MNEMONIC_BT:
	case ZYDIS_MNEMONIC_BTC:
	case ZYDIS_MNEMONIC_BTR:
	case ZYDIS_MNEMONIC_BTS:
		if (decoded->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER)
			return false;
		/* fall through */
	default:
		return decoded->info.address_width == 64 &&
		       operand->mem.segment != ZYDIS_REGISTER_FS &&
		       operand->mem.segment != ZYDIS_REGISTER_GS;
	}
}

static void read_memory(const struct x86_instruction *decoded, const ZydisDecodedOperand *operand,
			struct effect *effect)
{
	effect->base = x86__register_number(operand->mem.base);
	effect->index = x86__register_number(operand->mem.index);
	effect->scale = operand->mem.scale;
	effect->displacement = (u64)operand->mem.disp.value;
	if (operand->mem.base == ZYDIS_REGISTER_RIP) {
		effect->base = REGISTER_NONE;
		effect->displacement += decoded->address + decoded->info.length;
		effect->is_link_address = true;
	}
	if (!is_plain_sum(decoded, operand))
		effect->base = REGISTER_OTHER;
	effect->size = operand->size / 8;
	effect->loads = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
	effect->stores = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
	effect->is_atomic = (decoded->info.attributes & ZYDIS_ATTRIB_HAS_LOCK) ||
			    decoded->info.mnemonic == ZYDIS_MNEMONIC_XCHG;
}

/* What holds of any instruction: the memory that it names, and the registers that it writes. */
static struct effect read_operands(const struct x86_instruction *decoded)
{
	struct effect effect = effect__blank(decoded->address);
	bool is_string = decoded->info.meta.category == ZYDIS_CATEGORY_STRINGOP;

	if (decoded->info.mnemonic == ZYDIS_MNEMONIC_NOP ||
	    decoded->info.meta.category == ZYDIS_CATEGORY_PREFETCH)
		return effect;
	effect.operands = 0;
	for (size_t i = 0; i < decoded->info.operand_count; i++) {
		const ZydisDecodedOperand *operand = &decoded->operands[i];

		if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
		    (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ))
			effect.operands |= register__bit(x86__register_number(operand->reg.value))
						   ?: UINT32_MAX;
		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
		    (i < decoded->info.operand_count_visible || (is_string && !effect.stores)))
			read_memory(decoded, operand, &effect);
		else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
			 (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
			effect.clobbered |= register__bit(x86__register_number(operand->reg.value));
	}
	return effect;
}

static void add_term(struct effect *effect, const ZydisDecodedOperand *operand, u64 scale)
{
	if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		effect->displacement = operand->imm.value.u * scale;
	} else {
		effect->index = operand_register(operand);
		effect->scale = scale;
	}
}

/* For an instruction that writes a register, and touches no memory. */
static bool read_sum(const struct x86_instruction *decoded, struct effect *effect)
{
	const ZydisDecodedOperand *operands = decoded->operands;

	switch (decoded->info.mnemonic) {
	case ZYDIS_MNEMONIC_LEA:
		return true;
	case ZYDIS_MNEMONIC_MOVSXD:
	case ZYDIS_MNEMONIC_CDQE:
		effect->index_extension = EXTENSION_SIGN;
		/* fall through */
	case ZYDIS_MNEMONIC_MOV:
		add_term(effect, &operands[1], 1);
		return true;
	case ZYDIS_MNEMONIC_INC:
	case ZYDIS_MNEMONIC_DEC:
		effect->base = operand_register(&operands[0]);
		effect->displacement = decoded->info.mnemonic == ZYDIS_MNEMONIC_INC ? 1 : -1ULL;
		return true;
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_SUB:
		effect->base = operand_register(&operands[0]);
		add_term(effect, &operands[1],
			 decoded->info.mnemonic == ZYDIS_MNEMONIC_ADD ? 1 : -1ULL);
		return true;
	case ZYDIS_MNEMONIC_SHL:
		if (operands[1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
			return false;
		add_term(effect, &operands[0], 1ULL << (operands[1].imm.value.u % 64));
		return true;
	case ZYDIS_MNEMONIC_IMUL:
		if (decoded->info.operand_count_visible != 3)
			return false;
		add_term(effect, &operands[1], operands[2].imm.value.u);
		return true;
	default:
		return false;
	}
}

static void read_data_flow(const struct x86_instruction *decoded, struct effect *effect)
{
	u8 first = operand_register(&decoded->operands[0]);
	bool is_signed = decoded->info.mnemonic == ZYDIS_MNEMONIC_MOVSXD;

	if (decoded->info.mnemonic == ZYDIS_MNEMONIC_MOV && effect->stores) {
		effect->kind = EFFECT_STORE;
		effect->data = operand_register(&decoded->operands[1]);
	} else if ((decoded->info.mnemonic == ZYDIS_MNEMONIC_MOV || is_signed) && effect->loads) {
		effect->is_signed = is_signed;
		effect->kind = EFFECT_LOAD;
		effect->data = first;
	} else if (first < REGISTER_COUNT && !effect->loads && read_sum(decoded, effect)) {
		effect->kind = EFFECT_SUM;
		effect->data = first;
		effect->size = decoded->operands[0].size / 8;
	}
}

static u8 control_kind(const ZydisDecodedInstruction *info)
{
	switch (info->meta.category) {
	case ZYDIS_CATEGORY_CALL:
		return EFFECT_CALL;
	case ZYDIS_CATEGORY_COND_BR:
		return EFFECT_BRANCH;
	case ZYDIS_CATEGORY_UNCOND_BR:
		return EFFECT_JUMP;
	case ZYDIS_CATEGORY_RET:
		return EFFECT_STOP;
	default:
		return info->mnemonic == ZYDIS_MNEMONIC_UD2 ? EFFECT_STOP : EFFECT_OTHER;
	}
}

/* It restores the stack pointer from the frame pointer, and then pops that. */
static void add_leave(const struct x86_instruction *decoded, effect_list *effects)
{
	struct effect restore = effect__advance(decoded->address, RSP, 8);
	struct effect load = effect__blank(decoded->address);

	restore.base = RBP;
	load.kind = EFFECT_LOAD;
	load.loads = true;
	load.data = RBP;
	load.base = RSP;
	load.displacement = -8ULL;
	vector__push(effects, restore);
	vector__push(effects, load);
}

static void add_push_or_pop(const struct x86_instruction *decoded, effect_list *effects)
{
	bool is_push = decoded->info.mnemonic == ZYDIS_MNEMONIC_PUSH;
	struct effect access = effect__blank(decoded->address);

	access.kind = is_push ? EFFECT_STORE : EFFECT_LOAD;
	access.stores = is_push;
	access.loads = !is_push;
	access.data = operand_register(&decoded->operands[0]);
	access.base = RSP;
	access.displacement = is_push ? -8ULL : 0;
	vector__push(effects, access);
	vector__push(effects, effect__advance(decoded->address, RSP, is_push ? -8ULL : 8));
}

/* Splits `add 8(%rdi),%rax` into a load and a sum. */
static void add_load_and_sum(const struct x86_instruction *decoded, struct effect load,
			     effect_list *effects)
{
	struct effect sum = effect__blank(decoded->address);

	sum.kind = EFFECT_SUM;
	sum.clobbered = load.clobbered;
	sum.size = load.size;
	sum.data = operand_register(&decoded->operands[0]);
	read_sum(decoded, &sum);
	sum.index = SCRATCH;
	load.kind = EFFECT_LOAD;
	load.data = SCRATCH;
	load.clobbered = 0;
	vector__push(effects, load);
	vector__push(effects, sum);
}

static bool computes_from_memory(const struct x86_instruction *decoded)
{
	return decoded->operands[1].type == ZYDIS_OPERAND_TYPE_MEMORY &&
	       (decoded->info.mnemonic == ZYDIS_MNEMONIC_ADD ||
		(decoded->info.mnemonic == ZYDIS_MNEMONIC_IMUL &&
		 decoded->info.operand_count_visible == 3));
}

static void add_instruction(const struct x86_instruction *decoded, effect_list *effects)
{
	const ZydisDecodedOperand *first = &decoded->operands[0];
	ZydisMnemonic mnemonic = decoded->info.mnemonic;
	struct effect effect = read_operands(decoded);

	if (mnemonic == ZYDIS_MNEMONIC_PUSH || mnemonic == ZYDIS_MNEMONIC_POP) {
		add_push_or_pop(decoded, effects);
		return;
	}
	if (mnemonic == ZYDIS_MNEMONIC_LEAVE) {
		add_leave(decoded, effects);
		return;
	}
	if (computes_from_memory(decoded)) {
		add_load_and_sum(decoded, effect, effects);
		return;
	}
	effect.is_return = mnemonic == ZYDIS_MNEMONIC_RET;
	effect.is_spin_hint = mnemonic == ZYDIS_MNEMONIC_PAUSE ||
			      mnemonic == ZYDIS_MNEMONIC_TPAUSE ||
			      mnemonic == ZYDIS_MNEMONIC_UMWAIT;
	effect.is_fence = mnemonic == ZYDIS_MNEMONIC_MFENCE;
	effect.is_system_call = mnemonic == ZYDIS_MNEMONIC_SYSCALL;
	if (effect.is_system_call)
		effect.clobbered |= register__bit(RAX);
	effect.kind = control_kind(&decoded->info);
	if (effect.kind == EFFECT_OTHER)
		read_data_flow(decoded, &effect);
	else if (effect.kind != EFFECT_STOP && first->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		effect.target = decoded->address + decoded->info.length + first->imm.value.u;
	if (effect.kind == EFFECT_BRANCH)
		effect.condition = x86_instruction__condition(decoded);
	if (effect.kind == EFFECT_CALL)
		effect.clobbered = 0; /* the stack pointer comes back */
	vector__push(effects, effect);
}

void x86__decode_effects(const struct machine_code *code, effect_list *effects)
{
	for (size_t at = 0; at < code->bytes.length;) {
		struct x86_instruction decoded = { 0 };

		if (x86_instruction__decode(&decoded, code, at)) {
			add_instruction(&decoded, effects);
			at += decoded.info.length;
		} else {
			vector__push(effects, effect__blank(decoded.address));
			vector__last(effects)->kind = EFFECT_STOP;
			at++;
		}
	}
}

/* The opcode's lowest bit negates the test that its next three choose. */
bool x86__is_taken(u8 condition, u64 flags)
{
	bool carry = flags & ZYDIS_CPUFLAG_CF, zero = flags & ZYDIS_CPUFLAG_ZF;
	bool sign = flags & ZYDIS_CPUFLAG_SF, overflow = flags & ZYDIS_CPUFLAG_OF;
	const bool tests[] = { overflow,
			       carry,
			       zero,
			       carry || zero,
			       sign,
			       flags & ZYDIS_CPUFLAG_PF,
			       sign != overflow,
			       zero || sign != overflow };

	return tests[(condition - 1) / 2] != (condition - 1) % 2;
}
